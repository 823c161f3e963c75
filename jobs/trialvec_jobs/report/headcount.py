"""Who a study is about, before anything is trained: its patients, events and documents."""

from collections.abc import Callable

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import RunManifest
from trialvec.study.summaries import CorpusSummary, RecordsSummary, ReportSummary
from trialvec.study.tables import ATTRITION, BINS, EXAMPLES
from trialvec_jobs.report import people
from trialvec_jobs.report.disclosure.counts import rounded
from trialvec_jobs.report.disclosure.samples import guard_of
from trialvec_jobs.report.prospect import lacking_text, prospect, unfit

COLUMNS = ["outcome", "group", "patients", "examples", "events"]
EXACT = "These counts are exact, however small. They are for whoever holds the records: do not pass them on."


def headcount(
    artifact: Callable[[str], Artifact],
    experiment: Experiment,
    manifest: RunManifest,
    failure: str = "",
    exact: bool = False,
) -> ReportSummary:
    """`failure` is what would stop a run."""
    if exact:
        experiment = experiment.model_copy(update={"smallest_count": 1})
    rows, notes, smallest = [], [], experiment.smallest_count
    losses = _losses(artifact(manifest.records)) if exact else []
    for outcome, task in manifest.cohorts.items():
        if reason := artifact(task).record.skipped:
            notes.append(f"Skipped: {reason}.")
            continue
        paired = experiment.outcome(outcome).paired
        columns = ["cluster", "fold", "validation", "label", "died", f"group_{experiment.attribute}"]
        examples = artifact(task).table(EXAMPLES, None if paired else columns)
        if paired:
            read = artifact(task).table(ATTRITION).set_index("subject")["left"]
            patients = _cell(rounded(read[f"{outcome}: patients of the group"], smallest), smallest)
            events = f"{examples['label'].sum() / 2:,.0f} comorbid"
            pairs_of = f"{len(examples) // 2:,} pairs of {examples['cluster'].nunique():,} diseases"
            rows.append([outcome, experiment.group, patients, pairs_of, events])
        else:
            rows += counts(outcome, examples, experiment)
        hindrance = failure or unfit(outcome, examples, experiment, manifest)
        hindrance = hindrance or lacking_text(artifact, experiment, manifest, outcome, examples)
        notes.append(f"{outcome}: {prospect(outcome, examples, experiment, hindrance)}.")
        losses += _losses(artifact(task)) if exact else []
    notes += artifact(manifest.records).summary(RecordsSummary).warnings if exact else []
    for group, task in manifest.weighted.items():
        corpus, known = artifact(task).summary(CorpusSummary), artifact(task).table(BINS)["documents"].sum()
        notes.append(
            f"Corpus: {known:,} documents have a known enrolment for {group}. The policy keeps "
            f"{corpus.documents:,}, and repeats them to {corpus.tokens:,} tokens."
        )
    caveat = f"Counts of patients are rounded to multiples of {smallest}; `trialvec count` gives exact ones."
    notes += [*losses, caveat if smallest > 1 else EXACT]
    return ReportSummary(title=f"{experiment.name}, before training", columns=COLUMNS, rows=rows, notes=notes)


def counts(outcome: str, examples: pd.DataFrame, experiment: Experiment) -> list[list[str]]:
    """The report's own rows, so that the two together tell no more than one."""
    guard, rows = guard_of(outcome, examples, experiment), []
    found = {row["group"]: row for row in people.groups(outcome, examples, experiment, guard)}
    for group in (experiment.group, experiment.reference, "all"):
        row, events = found[group], ""
        if experiment.outcome(outcome).kind != "regression":
            events = f"{row['events']:,}" if row["events"] or guard.smallest == 1 else "hidden"
        size = f"{row['examples']:,}" if row["examples"] or guard.smallest == 1 else "hidden"
        rows.append([outcome, group, _cell(row["patients"], guard.smallest), size, events])
    return rows


def _cell(count: int, smallest: int) -> str:
    return f"{count:,}" if count or smallest == 1 else f"< {smallest}"


def _losses(stage: Artifact) -> list[str]:
    """The exact attrition, which the report has only in rounded form."""
    lines = []
    for subject, rows in stage.table(ATTRITION).groupby("subject", sort=False):
        if lost := [f"{row.removed:,} {row.rule}" for row in rows.itertuples() if row.removed]:
            lines.append(f"Left out of {subject} ({rows['left'].iloc[0]:,} read): {'; '.join(lost)}.")
    return lines
