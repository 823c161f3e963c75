"""Plans the tasks of an audit."""

from typing import Any

from trialvec_workflows.plan.inputs import Inputs
from trialvec_workflows.store.audits import Earlier


def add(tasks: Inputs, earlier: list[Earlier]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Adds the audit's tasks, and returns what the report gains: its parts, and its notes.

    The comparison is with the last run on other data, so that a rerun has the same report, and no work.
    """
    graph, settings, parts = tasks.graph, {"group": tasks.experiment.group}, dict[str, Any]()
    if tasks.experiment.prevalence.path:
        table = tasks.files("vocabulary", "prevalence")
        parts["prevalence"] = graph.add(
            "prevalence-table", "", {**table, "concepts": tasks.documents}, settings
        )
    elif tasks.records:
        records = {"records": tasks.records, "codes": tasks.texts, "concepts": tasks.documents}
        parts["prevalence"] = graph.add("prevalence", "", records, settings)
    inputs = {"enrolment": tasks.trials, "documents": tasks.documents} | parts
    shown = {"smallest_count": tasks.experiment.smallest_count}
    audit = graph.add("audit", "", inputs, settings | shown, weight=5)
    other = next((run._asdict() for run in earlier if run.audit != audit), None)
    notes = {"unchanged_since": earlier[0].run} if earlier and earlier[0].audit == audit else {}
    return parts | {"audit": audit, "earlier": other}, notes
