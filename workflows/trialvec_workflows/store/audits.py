"""The store's list of earlier audits, which a scheduled audit is compared with."""

from datetime import UTC, datetime

from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, digest
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import EarlierAudit, RunManifest


def remember(store: Store, run: str, plan: Plan) -> None:
    """In names alone, so that one listing reads them all."""
    for report in (plan.tasks[task] for task in plan.reports.values()):
        experiment = report.settings["experiment"]
        if not experiment["outcomes"] and (audit := RunManifest.of(report).audit):
            entry = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}_{audit.partition('/')[2]}_{report.key}_{run}"
            store.create(f"{_folder(experiment['name'], experiment['group'])}/{entry}", b"")


def history(store: Store, experiment: Experiment) -> list[EarlierAudit]:
    """The runs that got as far as a report, the latest first. A study's report depends on no other run."""
    names = () if experiment.outcomes else store.names(_folder(experiment.name, experiment.group))
    entries = [name.split("_", 3) for name in sorted(names, reverse=True) if name.count("_") >= 3]
    finished = store.finished() if entries else set()
    return [
        EarlierAudit(run=run, audit=f"audit/{audit}")
        for _, audit, report, run in entries
        if {f"audit/{audit}", f"report/{report}"} <= finished
    ]


def _folder(name: str, group: str) -> str:
    return f"audits/{digest([name, group])}"
