"""A run is a plan kept in the store under a name."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import ValidationError

from trialvec.runtime.errors import Failure, Outage, UserError, suggestion
from trialvec.runtime.lineage import Lineage
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task
from trialvec_workflows.store import audits

CLEANING = "runs/cleaning"  # is there while `store clean` deletes
TIME = "%Y%m%dT%H%M%S%f"
STARTED = re.compile(r"(\d{8}T\d{12})_(\w[\w.-]*)")


class SavedRun(NamedTuple):
    name: str
    started: datetime
    plan: Plan


def new_name(experiment: str) -> str:
    """Fit to be a Kubernetes name too."""
    slug = re.sub("[^a-z0-9]+", "-", experiment.lower())[:36].strip("-") or "run"
    return f"{slug}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def ended_name(run: str) -> str:
    return f"runs/{run}/ended"


def start(store: Store, run: str, plan: Plan) -> list[Task]:
    """Saves the plan, and returns the tasks that are left.

    A cleaning raises its flag and then reads the plans, so either it sees this run or this run sees it.
    """
    store.create(f"runs/{run}/plan.json", plan.model_dump_json().encode())
    store.create(f"started/{datetime.now(UTC):{TIME}}_{run}", b"")
    audits.remember(store, run, plan)
    if store.read(CLEANING) is not None:
        raise Failure(
            f"{store.location} is being cleaned; run again when that has ended, "
            "or if it was cut short, finish it with `trialvec store clean --delete`"
        )
    return todo(plan, store)


@contextmanager
def marking_end(store: Store, run: str) -> Iterator[None]:
    """Says afterwards that nothing works on the run any more, so that its leavings may be cleaned."""
    reachable = True
    try:
        yield
    except Outage:
        reachable = False
        raise
    finally:
        if reachable:
            with suppress(Failure, OSError):  # the run's own cause matters more
                store.create(ended_name(run), b"")


def todo(plan: Plan, store: Store) -> list[Task]:
    return Lineage(store).left(plan)


def starts(store: Store) -> dict[str, datetime]:
    """When each run started, by its name, the earliest first."""
    found = filter(None, map(STARTED.fullmatch, sorted(store.names("started"))))
    return {entry[2]: datetime.strptime(entry[1], TIME).replace(tzinfo=UTC) for entry in found}


def plan_of(store: Store, run: str) -> Plan | None:
    """None while the run is being planned again, or removed."""
    found = store.read(f"runs/{run}/plan.json")
    try:
        return None if found is None else Plan.model_validate_json(found)
    except ValidationError:
        raise UserError(
            f"the plan of run {run} is damaged; delete {store.location}/runs/{run}, and run it again"
        ) from None


def latest(store: Store, run: str | None) -> SavedRun | None:
    """The run of this name, or else the latest of this experiment, or the latest of all."""
    started = starts(store)
    for name in [run] if run and run in started else reversed(started):
        if (plan := plan_of(store, name)) and plan.reports and run in (None, name, plan.name):
            return SavedRun(name, started[name], plan)
    return None


def find(store: Store, run: str | None) -> SavedRun:
    if found := latest(store, run):
        return found
    if run and (names := list(starts(store))):
        raise UserError(f"{store.location} holds no run '{run}'; {suggestion(run, names[:-11:-1])}")
    raise UserError(f"{store.location} holds no run; run an experiment first, or set --store")
