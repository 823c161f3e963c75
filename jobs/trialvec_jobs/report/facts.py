"""The stages' summaries and attrition, with every count that comes from the records rounded."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.groups import parts_of
from trialvec.study.manifest import RunManifest
from trialvec.study.summaries import (
    CodesSummary,
    CohortSummary,
    ConceptsSummary,
    LiteratureSummary,
    RecordsSummary,
    Summary,
    TrialsSummary,
)
from trialvec.study.tables import ATTRITION
from trialvec_jobs.report.disclosure.attrition import rounded_attrition
from trialvec_jobs.report.disclosure.counts import in_summary, in_text, total

PUBLIC = ("trials", "literature", "concepts", "corpus")  # the stages that never see the records
AnySummary = TypeVar("AnySummary", bound=Summary)


class Facts(NamedTuple):
    trials: TrialsSummary
    literature: LiteratureSummary
    concepts: ConceptsSummary | None
    records: RecordsSummary
    codes: CodesSummary | None
    cohorts: dict[str, CohortSummary]  # by outcome, of those that were not skipped


def summaries(
    artifact: Callable[[str], Artifact],
    experiment: Experiment,
    manifest: RunManifest,
    examples: dict[str, int],
) -> Facts:
    """`examples` has the rounded totals of the table of groups."""
    smallest, cohorts = experiment.smallest_count, {}
    for outcome, task in manifest.cohorts.items():
        if not artifact(task).record.skipped:
            exact = artifact(task).summary(CohortSummary)
            shown = exact if experiment.outcome(outcome).paired else _rounded(exact, smallest)
            cohorts[outcome] = shown.model_copy(update={"examples": examples.get(outcome, shown.examples)})
    return Facts(
        trials=artifact(manifest.trials).summary(TrialsSummary),
        literature=artifact(manifest.literature).summary(LiteratureSummary),
        concepts=artifact(manifest.concepts).summary(ConceptsSummary) if manifest.concepts else None,
        records=_records(artifact(manifest.records).summary(RecordsSummary), experiment),
        codes=_rounded(artifact(manifest.codes).summary(CodesSummary), smallest) if manifest.codes else None,
        cohorts=cohorts,
    )


def _records(exact: RecordsSummary, experiment: Experiment) -> RecordsSummary:
    smallest, by_group = experiment.smallest_count, exact.groups[parts_of(experiment.attribute)[0]]
    patients, notes = total(by_group.values(), smallest), [in_text(note, smallest) for note in exact.notes]
    return _rounded(exact, smallest).model_copy(update={"patients": patients, "notes": notes})


def _rounded(exact: AnySummary, smallest: int) -> AnySummary:
    return exact.model_validate(in_summary(exact.model_dump(), smallest))


def attrition(stages: Iterable[Artifact], smallest: int, examples: dict[str, int]) -> pd.DataFrame:
    tables = [(stage.table(ATTRITION), stage.id.partition("/")[0] in PUBLIC) for stage in stages]
    return pd.concat(
        table if public else rounded_attrition(table, smallest, examples) for table, public in tables
    )
