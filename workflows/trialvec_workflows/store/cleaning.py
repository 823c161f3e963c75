"""What a store holds, and removing what no kept run needs.

Only names of the shapes below are ever removed, so that a user's own files beside a store are safe.
Remembered hashes, pins, audits and snapshots' days are a few bytes each, and stay.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from trialvec.runtime.errors import UserError, suggestion
from trialvec.runtime.lineage import Lineage, offer_name, parsed
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import SCRATCH_PREFIX, Store, record_name
from trialvec.runtime.task import Record
from trialvec_workflows.store import runs

FINISHED, STOPPED, OPEN = "finished", "stopped", "may be running"

_TASK = r"(?P<task>[a-z][\w-]*/[0-9a-f]{32})"
# A piece is what is removed as one. They are in the order of removal: nothing is left that points at
# what has gone, so a cleaning that is cut short leaves a sound store.
PIECES = {
    "plans": re.compile(r"(?P<piece>runs/(?P<run>[^/]+)/(plan\.json|ended|workflow|shards))(/|$)"),
    "completion records": re.compile(rf"(?P<piece>done/{_TASK}\.json)$"),
    "lineage": re.compile(rf"(?P<piece>lineage/{_TASK})/[0-9a-f]{{32}}-[0-9a-f]*$"),
    "second keys": re.compile(rf"(?P<piece>keys/{_TASK}\.json)$"),
    "artifacts": re.compile(rf"(?P<piece>artifacts/{_TASK}/[0-9a-f]{{32}})/"),
    "checkpoints": re.compile(rf"(?P<piece>checkpoints/{_TASK})/"),
    "scratch": re.compile(rf"(?P<piece>scratch/{SCRATCH_PREFIX}[a-z0-9_]{{8}})/"),
    "start times": re.compile(r"(?P<piece>started/\d{8}T\d{12}_(?P<run>[^/]+))$"),
}


class RunState(NamedTuple):
    name: str
    experiment: str
    state: str
    tasks: set[str]
    left: set[str]  # those of its tasks that it has yet to do
    records: dict[str, Record]  # of its costly tasks, which may point at the artifacts of others

    @property
    def owners(self) -> set[str]:
        """Of the pieces that it needs."""
        makers = {
            record.prefix.removeprefix("artifacts/").rpartition("/")[0] for record in self.records.values()
        }
        return {self.name, *self.tasks, *makers}


class Piece(NamedTuple):
    kind: str  # a key of PIECES, or "other"
    name: str
    owner: str  # a task's id, a second key or a run's name
    size: int


def check_is_store(store: Store) -> None:
    if not runs.starts(store):
        raise UserError(f"{store.location} is no trialvec store, or holds no run; set --store")


def read_runs(store: Store, stopped: Collection[str] = ()) -> list[RunState]:
    """The latest first. An unfinished run may be running, unless it says otherwise or is in `stopped`."""
    lineage, found = Lineage(store), []
    record_of = cache(lambda task: parsed(store.read(record_name(task))))
    for name in reversed(runs.starts(store)):
        if plan := runs.plan_of(store, name):
            ended = name in stopped or store.read(runs.ended_name(name)) is not None
            left = {task.id for task in lineage.left(plan)}
            state = FINISHED if not left else STOPPED if ended else OPEN
            tasks = set(plan.tasks).union(*(task.waits_for for task in plan.tasks.values()))
            costly = list(filter(_costly, plan.tasks))
            with ThreadPoolExecutor(32) as pool:
                read = zip(costly, pool.map(record_of, costly), strict=True)
            records = {task: record for task, record in read if record}
            found.append(RunState(name, plan.name, state, tasks, left, records))
    return found


def read_pieces(store: Store) -> list[Piece]:
    sizes = Counter[tuple[str, str, str]]()
    for name, size in store.sizes("").items():
        for kind, shape in PIECES.items():
            if found := shape.match(name):
                owners = found.groupdict()
                sizes[kind, found["piece"], owners.get("task") or owners.get("run") or ""] += size
                break
        else:
            sizes["other", "", ""] += size
    return [Piece(*piece, size) for piece, size in sizes.items()]


def dropped(found: list[RunState], keep: int | None, drop: Collection[str]) -> set[str]:
    """The runs that are named, and those before the `keep` latest finished ones of their experiment."""
    names, later = set(drop), Counter[str]()
    for run in found:
        if run.name in drop and run.state == OPEN:
            raise UserError(f"run {run.name} may be running; if it is not, add --stopped {run.name}")
        if keep and later[run.experiment] >= keep and run.state != OPEN:
            names.add(run.name)
        later[run.experiment] += run.state == FINISHED and run.name not in drop
    return names


def unneeded(store: Store, pieces: list[Piece], found: list[RunState], gone: set[str]) -> list[Piece]:
    """`found` must have been read before `pieces`: a run that had ended by then has written no more."""
    needed = {task for run in found if run.name not in gone for task in run.tasks} | _latest_snapshots(store)
    busy = {task for run in found if run.state == OPEN for task in run.tasks}
    pointed_at = _pointed_at(store, pieces, [run for run in found if run.name not in gone])
    finished = {piece.owner for piece in pieces if piece.kind == "completion records"}
    known = {task for run in found for task in run.records}
    attempts = defaultdict(list)
    for piece in pieces:
        if piece.kind == "artifacts":
            attempts[piece.owner].append(piece.name)

    def is_unneeded(piece: Piece) -> bool:
        if piece.kind in ("plans", "start times", "other"):
            return piece.owner in gone
        if piece.kind == "scratch":
            return not busy
        if piece.name in pointed_at:
            return False
        if piece.owner in busy or piece.owner not in needed:
            return piece.owner not in busy
        if piece.kind == "checkpoints":
            return piece.owner in finished
        if piece.kind == "artifacts":
            if piece.owner in known or piece.owner not in finished:  # and no record points at this attempt
                return True
            return len(attempts[piece.owner]) > 1 and _lost(store, piece)
        return False

    return [piece for piece in pieces if is_unneeded(piece)]


@contextmanager
def alone(store: Store) -> Iterator[None]:
    """No run starts meanwhile, since it would count on finished work that is about to go."""
    if store.names(runs.CLEANING):
        raise UserError(f"{store.location}/{runs.CLEANING} is yours, and cleaning needs that name; move it")
    store.create(runs.CLEANING, b"")
    try:
        yield
    finally:
        store.delete(runs.CLEANING)


def remove(store: Store, pieces: list[Piece]) -> None:
    with ThreadPoolExecutor(16) as pool:
        for kind in PIECES:
            list(pool.map(store.delete, [piece.name for piece in pieces if piece.kind == kind]))
    for folder in {f"runs/{piece.owner}" for piece in pieces if piece.kind == "plans"}:
        if not store.names(folder):
            store.delete(folder)


def _pointed_at(store: Store, pieces: list[Piece], kept: list[RunState]) -> set[str]:
    """The artifacts that these runs use or may yet reuse, and the second keys that lead to them."""
    # A run that is under way may at any moment reuse any result of a stage that it has yet to finish.
    stages = {_stage(task) for run in kept if run.state == OPEN for task in run.left}
    offers = [piece.name for piece in pieces if piece.kind == "second keys" and _stage(piece.owner) in stages]
    with ThreadPoolExecutor(32) as pool:
        records = list(filter(None, map(parsed, pool.map(store.read, offers))))
    records += [record for run in kept for record in run.records.values()]
    return {record.prefix for record in records} | {
        offer_name(record.second_key) for record in records if record.second_key
    }


def _latest_snapshots(store: Store) -> set[str]:
    """The downloads that the next run will read. A live source cannot give that day's records again."""
    latest = {name.partition("/")[0]: name for name in sorted(store.names("snapshots"))}
    return {(store.read(f"snapshots/{name}") or b"").decode() for name in latest.values()}


def _lost(store: Store, attempt: Piece) -> bool:
    """Whether its task's completion record names another attempt."""
    record = parsed(store.read(record_name(attempt.owner)))
    return record is not None and record.prefix != attempt.name


def _stage(task: str) -> str:
    return task.partition("/")[0]


def _costly(task: str) -> bool:
    """A stage that is not known here is another release's, and may be."""
    return _stage(task) not in STAGES or STAGES[_stage(task)].costly


def check_known(names: Collection[str], found: list[RunState]) -> None:
    known = [run.name for run in found]
    for name in names:
        if name not in known:
            raise UserError(f"the store holds no run '{name}'; {suggestion(name, known[:10])}")
