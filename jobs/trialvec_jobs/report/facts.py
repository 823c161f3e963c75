"""The stages' summaries and attrition, with every count that comes from the records rounded."""

from typing import Any

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.groups import parts_of
from trialvec.study.outcomes import PAIRED
from trialvec.study.tables import ATTRITION
from trialvec_jobs.report.disclosure.attrition import rounded_attrition
from trialvec_jobs.report.disclosure.counts import in_summary, in_text, total

PUBLIC = ("trials", "literature", "concepts", "corpus")  # the stages that never see the records


def summaries(
    stages: dict[str, Artifact], experiment: Experiment, examples: dict[str, int]
) -> dict[str, dict[str, Any]]:
    """`examples` has the rounded totals of the table of groups."""
    smallest, exact = experiment.smallest_count, {name: stage.summary() for name, stage in stages.items()}
    found = {
        name: summary if _public(stages[name]) or name in PAIRED else in_summary(summary, smallest)
        for name, summary in exact.items()
    }
    by_group = exact["records"]["groups"][parts_of(experiment.attribute)[0]]
    found["records"]["patients"] = total(by_group.values(), smallest)
    found["records"]["notes"] = [in_text(note, smallest) for note in exact["records"]["notes"]]
    for outcome, count in examples.items():
        found[outcome]["examples"] = count
    return found


def attrition(stages: dict[str, Artifact], smallest: int, examples: dict[str, int]) -> pd.DataFrame:
    tables = [(stage.table(ATTRITION), _public(stage)) for stage in stages.values()]
    return pd.concat(
        table if public else rounded_attrition(table, smallest, examples) for table, public in tables
    )


def _public(stage: Artifact) -> bool:
    return stage.id.partition("/")[0] in PUBLIC
