"""Plans the tasks of an audit."""

from typing import NamedTuple

from trialvec.study.manifest import EarlierAudit, TaskId
from trialvec_workflows.plan.inputs import InputTasks


class PlannedAudit(NamedTuple):
    task: TaskId | None
    prevalence: TaskId | None
    earlier: EarlierAudit | None
    notes: dict[str, str]  # for the provenance


NONE = PlannedAudit(None, None, None, {})


def add(tasks: InputTasks, earlier: list[EarlierAudit]) -> PlannedAudit:
    """The comparison is with the last run on other data, so that a rerun has the same report, and no work."""
    graph, settings = tasks.graph, {"group": tasks.experiment.group}
    inputs = {"enrolment": tasks.trials, "documents": tasks.documents}
    if tasks.experiment.prevalence.path:
        table = tasks.files("vocabulary", "prevalence")
        inputs["prevalence"] = graph.add(
            "prevalence-table", "", {**table, "concepts": tasks.documents}, settings
        )
    elif tasks.records:
        records = {"records": tasks.records, "codes": tasks.texts, "concepts": tasks.documents}
        inputs["prevalence"] = graph.add("prevalence", "", records, settings)
    shown = {"smallest_count": tasks.experiment.smallest_count}
    audit = graph.add("audit", "", inputs, settings | shown, weight=5)
    other = next((run for run in earlier if run.audit != audit), None)
    notes = {"unchanged_since": earlier[0].run} if earlier and earlier[0].audit == audit else {}
    return PlannedAudit(audit, inputs.get("prevalence"), other, notes)
