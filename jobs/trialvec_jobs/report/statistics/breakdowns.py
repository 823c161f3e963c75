"""The primary estimator's scores taken apart: by group and age band, and by disease. All exploratory."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from trialvec.settings.experiment import Experiment
from trialvec.study.arms import ARMS, RIVALS, TREATMENT
from trialvec.study.embeddings import NO_EMBEDDING
from trialvec_jobs.report.disclosure.counts import rounded
from trialvec_jobs.report.disclosure.samples import shown_bands, shown_groups
from trialvec_jobs.report.statistics.analysis import Fitted
from trialvec_jobs.report.statistics.difference import level
from trialvec_jobs.report.statistics.metrics import auroc
from trialvec_jobs.report.statistics.scores import FEWEST_OF_A_LABEL, Runs, sample_of, score

LEVELS = ["outcome", "embedding", "arm", "group", "age", "patients", "value", "ci_low", "ci_high"]
FEWEST_PAIRS = 5  # of each label, for a disease to have an AUROC


def levels(fitted: Fitted, experiment: Experiment) -> list[dict]:
    """Each arm's primary metric in everyone and in the two groups, and in the age bands of those two."""
    shown = shown_groups(fitted.test, experiment.group, fitted.guard)
    cells = {
        (group, "all"): shown[group]
        for group in ("all", experiment.group, experiment.reference)
        if group in shown
    }
    for group in (experiment.group, experiment.reference) if "band_age" in fitted.test else ():
        if group in shown:
            bands = shown_bands(fitted.test, f"group_{experiment.attribute}", group, fitted.guard)
            cells |= {(group, band): rows for band, rows in bands.items()}
    found = []
    for (group, band), rows in cells.items():
        sample = sample_of(fitted.test, rows)
        for (embedding, arm), runs in fitted.arms.items():
            result = level(score(runs, sample, experiment.primary[fitted.outcome].metric))
            values = (
                fitted.outcome,
                embedding,
                arm,
                group,
                band,
                rounded(sample.patients, fitted.guard.smallest),
                result.estimate,
                *result.interval,
            )
            found += [] if np.isnan(result.estimate) else [dict(zip(LEVELS, values, strict=True))]
    return found


def by_disease(fitted: Fitted, experiment: Experiment, embedding: str) -> pd.DataFrame:
    """In the target group: each disease's AUROC by arm, and DeLong's test of weighted against each rival.

    That test compares two sets of scores, so an example's scores are first averaged over seeds and deals.
    """
    paired = experiment.outcome(fitted.outcome).paired
    runs = {arm: runs for (kind, arm), runs in fitted.arms.items() if kind in (embedding, NO_EMBEDDING)}
    arms = {arm: _mean_scores(runs[arm]) for arm in ARMS if arm in runs}
    rows = fitted.test[["label"]].assign(disease=fitted.test["cluster" if paired else "target"], **arms)
    rows = rows[fitted.test[f"group_{experiment.attribute}"] == experiment.group].groupby(level=0).mean()
    found, fewest = [], FEWEST_PAIRS if paired else max(FEWEST_OF_A_LABEL, fitted.guard.smallest)
    for disease, of_disease in rows.groupby("disease"):
        labels = of_disease["label"].to_numpy()
        if min(labels.sum(), (1 - labels).sum()) >= fewest:
            scores = {arm: of_disease[arm].to_numpy() for arm in arms}
            row: dict[str, float] = {
                "text": int(disease),
                "examples": len(labels),
                "events": int(labels.sum()),
            }
            row |= {f"{arm}_AUROC": auroc(labels, scores[arm])[0] for arm in arms}
            for arm in (rival for rival in RIVALS if {TREATMENT, rival} <= arms.keys()):
                row[f"p_{arm}"] = delong(labels, scores[TREATMENT], scores[arm])
            found.append(row)
    return pd.DataFrame(found)


def delong(labels: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    """The two-sided p-value for equal AUROCs of two scores of the same examples."""
    (area, influence), (other_area, other_influence) = auroc(labels, one), auroc(labels, other)
    moves = [(influence - other_influence)[labels == label] for label in (0, 1)]
    error = np.sqrt(sum(len(each) * each.var(ddof=1) for each in moves))
    if error < 1e-12:  # both rank alike, or each ranks perfectly one way
        return 1.0 if np.isclose(area, other_area) else np.nan
    return 2 * NormalDist().cdf(-abs(area - other_area) / error)


def _mean_scores(runs: Runs) -> np.ndarray:
    return np.mean([predictions["score"].to_numpy() for refits in runs for predictions in refits], axis=0)
