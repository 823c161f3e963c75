"""`run`, `count`, `plan` and `results`."""

from pathlib import Path
from typing import TYPE_CHECKING

from trialvec.runtime.errors import Failure, UserError
from trialvec_workflows.commands.finding import find_run
from trialvec_workflows.commands.options import (
    DEFAULT_STORE,
    Exp,
    Namespace,
    Out,
    Refresh,
    ReleaseName,
    RunName,
    Sets,
    StoreAt,
    StoreOfRun,
    Workers,
)

if TYPE_CHECKING:
    from trialvec.runtime.store import Store
    from trialvec.runtime.task import Plan


def run(
    exp: Exp,
    sets: Sets = None,
    store_at: StoreAt = DEFAULT_STORE,
    out: Out = None,
    workers: Workers = None,
    refresh: Refresh = False,
) -> None:
    """Run an experiment on this machine. Finished work is never done again."""
    from trialvec_workflows.commands import headcount, terminal
    from trialvec_workflows.local import runner
    from trialvec_workflows.store import runs
    from trialvec_workflows.store.out import download, set_aside

    store, planned = _plan(exp, sets, store_at, refresh)
    runner.check_installed(planned)
    out = out or Path("out", planned.name)
    name, earlier = runs.new_name(planned.name), set_aside(planned, out)
    with runs.marking_end(store, name):
        todo = runs.start(store, name, planned)
        print(f"Run {name}: {len(planned.tasks)} tasks, {len(todo)} to run", flush=True)
        if todo:
            for folder in earlier:
                print(f"An earlier run's report is in {folder} until this one's is ready", flush=True)
            with terminal.progress(todo) as advance:
                on_done = headcount.shown_when_known(planned, store, todo, advance)
                reused = runner.run(planned, store, todo, workers, on_done)
            terminal.show_reused(reused)
            if runs.todo(planned, store):
                raise Failure("another run has meanwhile made some of this run's inputs again; run again")
    for folder in download(store, planned, out):
        terminal.show_results(folder)


def count(exp: Exp, sets: Sets = None, store_at: StoreAt = DEFAULT_STORE, workers: Workers = None) -> None:
    """Show the target group's patients, events and documents. Trains nothing; a later run reuses the work.

    The counts are exact, however small, and are for whoever holds the records.
    """
    from trialvec_workflows.commands import headcount, terminal
    from trialvec_workflows.local import runner
    from trialvec_workflows.store import runs

    store, planned = _plan(exp, sets, store_at)
    if not headcount.studies(planned):
        raise UserError(f"{planned.name} has no outcomes, and so no patients to count; use `trialvec run`")
    # A run with no report, so that `store clean` knows of its work.
    tasks = {task.id: task for task in headcount.needed(planned, list(planned.tasks.values()))}
    part = planned.model_copy(update={"name": f"count of {planned.name}", "tasks": tasks, "reports": {}})
    runner.check_installed(part)
    name = runs.new_name(part.name)
    with runs.marking_end(store, name):
        if todo := runs.start(store, name, part):
            with terminal.progress(todo) as advance:
                runner.run(part, store, todo, workers, advance)
    headcount.show(planned, store, exact=True)


def plan(exp: Exp, sets: Sets = None, store_at: StoreAt = DEFAULT_STORE) -> None:
    """Show an experiment's tasks per stage. Says how many are done, and the pods that the rest take."""
    from trialvec.runtime.code import installed_version
    from trialvec.runtime.locations import open_store
    from trialvec_workflows.cluster.packing import pack
    from trialvec_workflows.cluster.planning import locked_version
    from trialvec_workflows.commands import terminal
    from trialvec_workflows.plan import experiments, planner, resolve
    from trialvec_workflows.store import runs

    # A library that is not installed here is in the images, or would be installed, at its locked version.
    def version_of(name: str) -> str | None:
        return installed_version(name) or locked_version(name)

    study, store, lacking = experiments.load(exp, sets or ()), open_store(store_at), list[UserError]()
    planned = planner.plan(study, resolve.resolve(study, store, version_of, lacking=lacking.append))
    todo = runs.todo(planned, store)
    terminal.show_plan(planned, todo, {stage: len(shards) for stage, shards in pack(todo).items()})
    for error in lacking:
        print(f"Not ready to run: {error}")


def results(
    run: RunName = None,
    store_at: StoreOfRun = None,
    out: Out = None,
    namespace: Namespace = None,
    release_name: ReleaseName = None,
) -> None:
    """Copy a run's report and tables from the store. Shows its results too."""
    from trialvec_workflows.commands import terminal
    from trialvec_workflows.store import runs
    from trialvec_workflows.store.out import download

    store, (name, _, planned) = find_run(run, store_at, namespace, release_name)
    print(f"Run {name}, in {store.location}")
    if todo := runs.todo(planned, store):
        raise UserError(f"run {name} has no results yet: {len(todo)} of its tasks are not done")
    for folder in download(store, planned, out or Path("out", planned.name)):
        terminal.show_results(folder)


def _plan(exp: str, sets: list[str] | None, store_at: str, refresh: bool = False) -> tuple["Store", "Plan"]:
    from trialvec.runtime.locations import open_store
    from trialvec_workflows.plan import experiments, planner, resolve

    study, store = experiments.load(exp, sets or ()), open_store(store_at)
    return store, planner.plan(study, resolve.resolve(study, store, refresh=refresh))
