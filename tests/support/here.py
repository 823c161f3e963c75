"""Whole runs in the test's own process, which spares each the seconds that a worker's libraries take to load.

The tasks are done here first, and then the command finds 0 to run and delivers the results. A test of
workers, signals or exit statuses needs `product.trialvec` instead.
"""

import io
from contextlib import chdir, redirect_stdout
from pathlib import Path

from typer.main import get_command

from tests.support.product import in_process
from trialvec.runtime.locations import open_store
from trialvec.runtime.worker import Worker
from trialvec_workflows.cli import app
from trialvec_workflows.commands import headcount
from trialvec_workflows.plan import experiments, planner, resolve
from trialvec_workflows.store import runs


def run_here(*arguments, cwd="."):
    """What `trialvec run` prints, but for its progress."""
    with chdir(cwd), redirect_stdout(io.StringIO()) as counts:
        plan, store, todo = _planned(arguments)
        _work(plan, store, todo, headcount.shown_when_known(plan, store, todo, lambda task: None))
        return counts.getvalue() + in_process("run", *arguments)


def count_here(*arguments, cwd="."):
    with chdir(cwd):
        plan, store, todo = _planned(arguments)
        _work(plan, store, headcount.needed(plan, todo))
        return in_process("count", *arguments)


def _planned(arguments):
    given = get_command(app).commands["run"].make_context("run", list(map(str, arguments))).params
    study, store = experiments.load(given["exp"], given["sets"] or ()), open_store(given["store_at"])
    plan = planner.plan(study, resolve.resolve(study, store, refresh=given["refresh"]))
    return plan, store, runs.todo(plan, store)


def _work(plan, store, tasks, on_done=lambda task: None):
    with store.scratch() as scratch:
        worker = Worker(store, plan.code, Path(scratch))
        for task in tasks:
            worker.run(task)
            on_done(task)
