"""Shows a study's patients, events and documents as soon as they are known, which is before training."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import RunManifest
from trialvec_workflows.commands import terminal
from trialvec_workflows.commands.foresight import failure


def needed(plan: Plan, todo: list[Task]) -> list[Task]:
    """Those of `todo` that the counts wait for."""
    wanted: set[str] = set()
    for report in studies(plan):
        manifest = RunManifest.of(report)
        wanted.update(manifest.cohorts.values(), manifest.weighted.values())
    for task in reversed(plan.tasks.values()):
        if task.id in wanted:
            wanted |= task.waits_for
    return [task for task in todo if task.id in wanted]


def show(plan: Plan, store: Store, exact: bool = False) -> None:
    """`exact` is for `count`, which also looks for what would stop a run. A run finds that out itself."""
    from trialvec_jobs.report.headcount import headcount  # pandas is slow to import

    with store.scratch() as scratch:
        artifact = partial(Artifact, store, scratch=Path(scratch))
        for report in studies(plan):
            experiment, manifest = Experiment(**report.settings["experiment"]), RunManifest.of(report)
            foreseen = failure(plan, manifest, Path(scratch)) if exact else ""
            terminal.show_summary(headcount(artifact, experiment, manifest, foreseen, exact))


def shown_when_known(
    plan: Plan, store: Store, todo: list[Task], on_done: Callable[[Task], None]
) -> Callable[[Task], None]:
    """`on_done`, which also shows the counts after the last task that they need, if any is left to run."""
    waiting = {task.id for task in needed(plan, todo)}

    def also_show(task: Task) -> None:
        on_done(task)
        if waiting == {task.id}:
            show(plan, store)
        waiting.discard(task.id)

    return also_show


def studies(plan: Plan) -> list[Task]:
    reports = [plan.tasks[report] for report in plan.reports.values()]
    return [report for report in reports if report.settings["experiment"]["outcomes"]]
