"""Who a study is about, before anything is trained: its patients, events and documents."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.groups import FEWEST_PATIENTS_SHOWN
from trialvec.study.outcomes import OF_STAYS, OUTCOMES, PAIRED
from trialvec.study.tables import ATTRITION, BINS, EXAMPLES
from trialvec_jobs.report.parts import Parts
from trialvec_jobs.report.statistics.disclosure import shown_groups
from trialvec_jobs.report.statistics.scores import size
from trialvec_jobs.report.statistics.verdict import RIVALS, too_few

COLUMNS = ["outcome", "group", "patients", "examples", "events"]


def headcount(artifact: Callable[[str], Artifact], experiment: Experiment, parts: Parts) -> dict[str, Any]:
    """A summary for the terminal, in the form of a report's."""
    rows, notes = [], []
    for outcome, task in parts.cohorts.items():
        if reason := artifact(task).record.skipped:
            notes.append(f"Skipped: {reason}.")
            continue
        columns = ["cluster", "fold", "label", f"group_{experiment.attribute}"]
        examples = artifact(task).table(EXAMPLES, columns)
        if outcome in PAIRED:
            read = artifact(task).table(ATTRITION).set_index("subject")["left"]
            patients, pairs = read[f"{outcome}: patients of the group"], len(examples) // 2
            events = f"{examples['label'].sum() / 2:,.0f} comorbid"
            pairs_of = f"{pairs:,} pairs of {examples['cluster'].nunique():,} diseases"
            rows.append([outcome, experiment.group, f"{patients:,}", pairs_of, events])
        else:
            rows += counts(outcome, examples, experiment)
        notes.append(f"{outcome}: {prospect(outcome, examples, experiment)}.")
    for group, task in parts.weighted.items():
        corpus, known = artifact(task).summary(), artifact(task).table(BINS)["documents"].sum()
        notes.append(
            f"Corpus: {known:,} documents have a known enrolment for {group}. The policy keeps "
            f"{corpus['documents']:,}, and repeats them to {corpus['tokens']:,} tokens."
        )
    return {"title": f"{experiment.name}, before training", "columns": COLUMNS, "rows": rows, "notes": notes}


def counts(outcome: str, examples: pd.DataFrame, experiment: Experiment) -> list[list[str]]:
    shown, rows = shown_groups(examples, experiment.group), []
    for group in (experiment.group, experiment.reference, "all"):
        if group in shown:
            found = examples.take(shown[group])
            events = f"{found['label'].sum():,.0f}" if OUTCOMES[outcome].kind != "regression" else ""
            rows.append([outcome, group, f"{found['cluster'].nunique():,}", f"{len(found):,}", events])
        else:  # any but the target may be hidden for another group's sake
            few = f"< {FEWEST_PATIENTS_SHOWN}" if group == experiment.group else "hidden"
            rows.append([outcome, group, few, "", ""])
    return rows


def prospect(outcome: str, examples: pd.DataFrame, experiment: Experiment) -> str:
    """By the verdict's own counts: every patient is a test patient once, unless some are held out."""
    if experiment.protocol != "strict":
        return "the published protocol gives no verdict"
    if experiment.cohort.held_out and outcome in OF_STAYS:
        examples = examples[examples["fold"] == 0]
    target = examples[examples[f"group_{experiment.attribute}"] == experiment.group]
    patients, rarer, unit = size(target, outcome)
    lacks = [too_few(patients, rarer, experiment.seeds.embedding, unit)]
    lacks += [f"no arm {arm}" for arm in ("weighted", *RIVALS) if arm not in experiment.arms]
    if any(lacks):
        return f"the verdict will be inconclusive: {'; '.join(filter(None, lacks))}"
    return "enough for a verdict, though a small effect may need many more patients to be seen"
