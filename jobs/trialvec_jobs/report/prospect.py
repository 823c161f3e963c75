"""Whether a run could give a verdict, as far as can be told before training."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import Skip
from trialvec.settings.experiment import Experiment
from trialvec.study.arms import RIVALS, TREATMENT
from trialvec.study.embeddings import EMBEDDINGS
from trialvec.study.manifest import RunManifest
from trialvec.study.split import split
from trialvec.study.tables import DOCUMENTS, ITEMS, REPEATS, TEXTS
from trialvec.study.text import tokenise
from trialvec_jobs.report.statistics.scores import size
from trialvec_jobs.report.statistics.verdict import too_few


def prospect(outcome: str, examples: pd.DataFrame, experiment: Experiment, hindrance: str = "") -> str:
    """By the verdict's own counts. `hindrance` is whatever else is known to be in its way."""
    if experiment.protocol != "strict":
        return "; ".join(filter(None, ["the published protocol gives no verdict", hindrance]))
    patients, rarer, unit = size(
        examples[_judged(outcome, examples, experiment)], experiment.outcome(outcome)
    )
    lacks = [hindrance, too_few(patients, rarer, experiment.seeds.embedding, unit)]
    lacks += [f"no arm {arm}" for arm in (TREATMENT, *RIVALS) if arm not in experiment.arms]
    if any(lacks):
        end = "expect no verdict" if hindrance else "the verdict will be inconclusive"
        return f"{end}: {'; '.join(filter(None, lacks))}"
    return "enough for a verdict, though a small effect may need many more patients to be seen"


def unfit(outcome: str, examples: pd.DataFrame, experiment: Experiment, manifest: RunManifest) -> str:
    """Why the primary estimator would be skipped in one of its folds. Empty if it would not."""
    estimator, kind = experiment.primary[outcome].estimator, experiment.outcome(outcome).kind
    folds = {fit.fold for fit in manifest.fits if (fit.outcome, fit.estimator) == (outcome, estimator)}
    try:
        for fold in sorted(folds):
            split(examples, fold, experiment.protocol == "strict", kind)
    except Skip as reason:
        return f"{estimator} would be skipped ({reason})"
    return ""


def lacking_text(
    artifact: Callable[[str], Artifact],
    experiment: Experiment,
    manifest: RunManifest,
    outcome: str,
    examples: pd.DataFrame,
) -> str:
    """Why an embedding could not be trained, or would have nothing to embed. Empty if neither."""
    cohort = artifact(manifest.cohorts[outcome])
    items = cohort.table(ITEMS, ["example", "text"])
    if not (judged := _judged(outcome, examples, experiment)).any():
        return ""
    joined = f"{TEXTS.name}.parquet" in cohort.record.files
    texts = (cohort if joined else artifact(manifest.codes or manifest.records)).table(TEXTS)["text"]
    used = texts.take(pd.unique(items["text"].to_numpy()[judged[items["example"]]]))
    wanted = {word for text in used.tolist() for word in tokenise(text)}
    if not wanted:
        return "no example of the group has a titled code, or any other text, that is known at its prediction"

    documents = artifact(manifest.concepts or manifest.literature).table(DOCUMENTS, ["doc_id", "text"])
    corpora = [
        artifact(task).table(REPEATS).merge(documents, on="doc_id") for task in manifest.weighted.values()
    ]
    for embedding in experiment.embeddings:
        if reason := _untrainable(embedding, experiment, corpora, wanted):
            return reason
    return ""


def _judged(outcome: str, examples: pd.DataFrame, experiment: Experiment) -> np.ndarray:
    """Every patient of the group is a test patient once, unless some are held out."""
    rows = examples[f"group_{experiment.attribute}"] == experiment.group
    if experiment.cohort.held_out and experiment.outcome(outcome).of_stays:
        rows &= examples["fold"] == 0
    return rows.to_numpy()


def _untrainable(
    embedding: str, experiment: Experiment, corpora: list[pd.DataFrame], wanted: set[str]
) -> str:
    if not (row := EMBEDDINGS[embedding]).of_words:
        few = any(corpus["text"].nunique() < 2 for corpus in corpora)
        return f"{row.title} needs a document to train on and another to hold out" if few else ""
    times = getattr(experiment, embedding).min_count
    if not all(_occurs(corpus["text"], np.ones(len(corpus), int), times) for corpus in corpora):
        return f"no word occurs {times} times in the documents; lower {embedding}.min_count"
    if not any(_occurs(corpus["text"], corpus["repeats"], times, wanted) for corpus in corpora):
        often = f" {times} times ({embedding}.min_count)" if times > 1 else ""
        return f"no word of the group's code titles and other texts occurs{often} in the weighted corpus"
    return ""


def _occurs(texts: Iterable[str], repeats: Iterable[int], times: int, wanted: set[str] | None = None) -> bool:
    """Stops at the first word that does, which is nearly always in the first document."""
    seen = Counter[str]()
    for text, repeated in zip(texts, repeats, strict=True):
        for word in tokenise(text) if repeated else ():
            if wanted is None or word in wanted:
                seen[word] += int(repeated)
                if seen[word] >= times:
                    return True
    return False
