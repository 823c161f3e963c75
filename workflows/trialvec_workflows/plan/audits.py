"""Planning an audit, and the store's list of earlier ones, which a scheduled audit is compared with."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, digest
from trialvec.settings.experiment import Experiment

if TYPE_CHECKING:
    from trialvec_workflows.plan.inputs import Inputs


class Earlier(NamedTuple):
    run: str
    audit: str  # a task's id


def remember(store: Store, run: str, plan: Plan) -> None:
    """In names alone, so that one listing reads them all."""
    for report in (plan.tasks[task] for task in plan.reports.values()):
        experiment, parts = report.settings["experiment"], report.settings["parts"]
        if not experiment["outcomes"]:
            entry = (
                f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}_{parts['audit'].partition('/')[2]}_{report.key}_{run}"
            )
            store.create(f"{_folder(experiment['name'], experiment['group'])}/{entry}", b"")


def history(store: Store, experiment: Experiment) -> list[Earlier]:
    """The runs that got as far as a report, the latest first. A study's report depends on no other run."""
    names = () if experiment.outcomes else store.names(_folder(experiment.name, experiment.group))
    entries = [name.split("_", 3) for name in sorted(names, reverse=True) if name.count("_") >= 3]
    finished = store.finished() if entries else set()
    return [
        Earlier(run, f"audit/{audit}")
        for _, audit, report, run in entries
        if {f"audit/{audit}", f"report/{report}"} <= finished
    ]


def add(tasks: "Inputs", earlier: list[Earlier]) -> tuple[dict[str, Any], dict[str, Any]]:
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
    audit = graph.add("audit", "", inputs, settings, weight=5)
    other = next((run._asdict() for run in earlier if run.audit != audit), None)
    notes = {"unchanged_since": earlier[0].run} if earlier and earlier[0].audit == audit else {}
    return parts | {"audit": audit, "earlier": other}, notes


def _folder(name: str, group: str) -> str:
    return f"audits/{digest([name, group])}"
