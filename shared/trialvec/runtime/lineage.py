"""Publishing completion records, and telling which of them still stand.

A task that is done again, after damage, may leave other bytes, and what was made from the old ones is then
stale. Each record says what it was made from. So does the name of an empty file under `lineage/`, so that
one listing tells it for every task.
"""

from collections import defaultdict
from typing import NamedTuple

from pydantic import ValidationError

from trialvec.runtime.store import Store, record_name
from trialvec.runtime.task import Plan, Record, Task, digest


class Origin(NamedTuple):
    version: str
    made_from: str


def made_from(versions: dict[str, str]) -> str:
    """Of the inputs' versions, by role."""
    return digest(versions)


def lineage_name(task_id: str) -> str:
    return f"lineage/{task_id}"


def offer_name(second_key: str) -> str:
    return f"keys/{second_key}.json"


def parsed(found: bytes | None) -> Record | None:
    """None for a record that is absent or damaged."""
    try:
        return Record.model_validate_json(found or b"")
    except ValidationError:
        return None


def publish(store: Store, task_id: str, record: Record) -> bool:
    """Says whether this record is the task's first. If so, later tasks of its second key may reuse it."""
    _enter(store, task_id, record)
    written = record.model_dump_json().encode()
    first = store.create(record_name(task_id), written)
    if first and record.second_key and not record.reused:
        store.create(offer_name(record.second_key), written)
    return first


def stands(store: Store, task_id: str, inputs: str) -> bool:
    """Whether the task is finished, and made from these inputs. Any other record of it is removed."""
    if (found := store.read(record_name(task_id))) is None:
        return False
    if (record := parsed(found)) and record.made_from in (inputs, ""):
        _enter(store, task_id, record)  # or an entry that was lost could keep it in doubt for ever
        return True
    forget(store, task_id)
    return False


def _enter(store: Store, task_id: str, record: Record) -> None:
    store.create(f"{lineage_name(task_id)}/{record.version}-{record.made_from}", b"")


def offered(store: Store, second_key: str) -> Record | None:
    """The record of an earlier task with this second key, if all of its files are still there."""
    if (found := store.read(offer_name(second_key))) is None:
        return None
    if (record := parsed(found)) and record.files.keys() <= set(store.names(record.prefix)):
        return record
    store.delete(offer_name(second_key))
    return None


def withdraw(store: Store, damaged: Record) -> None:
    """No further task will reuse this artifact."""
    if damaged.second_key:
        offer = parsed(store.read(offer_name(damaged.second_key)))
        if offer and offer.prefix == damaged.prefix:
            store.delete(offer_name(damaged.second_key))


def forget(store: Store, task_id: str) -> None:
    """Makes a task unfinished."""
    store.delete(lineage_name(task_id))
    store.delete(record_name(task_id))


class Lineage:
    """A store's finished tasks, from two listings."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._finished = store.finished()  # first, since a record is written after its entry
        self._origins: dict[str, list[Origin]] = defaultdict(list)
        for name in store.names("lineage"):
            task_id, _, entry = name.rpartition("/")
            version, _, inputs = entry.partition("-")
            self._origins[task_id].append(Origin(version, inputs))

    def left(self, plan: Plan) -> list[Task]:
        """The tasks that are unfinished or stale, and those that read them, which may turn out to be."""
        left: dict[str, Task] = {}
        for task in plan.tasks.values():
            if (
                task.id not in self._finished
                or not left.keys().isdisjoint(task.inputs.values())
                or (plan.format > 1 and self._stale(task))
            ):
                left[task.id] = task
        return list(left.values())

    def _stale(self, task: Task) -> bool:
        if not task.inputs:
            return False
        versions = {role: self._origin(earlier).version for role, earlier in task.inputs.items()}
        return self._origin(task.id).made_from not in (made_from(versions), "")

    def _origin(self, task_id: str) -> Origin:
        """Only the record can tell where attempts that raced have left several entries, or there is none."""
        if len(self._origins[task_id]) != 1:
            record = parsed(self._store.read(record_name(task_id)))
            self._origins[task_id] = [Origin(record.version, record.made_from) if record else Origin("", "")]
        return self._origins[task_id][0]
