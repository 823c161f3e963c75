"""Packs the tasks that are left into shards, one for each pod: a pure function."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from trialvec.runtime.stages import STAGES
from trialvec.runtime.task import Task

Shard = list[Task]

SHARD_WEIGHT = 600  # minutes of work, since a pod costs tens of seconds
MOST_SHARDS = 1000  # a Workflow's status grows with every pod, and the whole object must fit in 1 MiB
WIDE = 32  # shards, from which on a stage takes several turns of a cluster's cores


def pack(todo: Iterable[Task]) -> dict[str, list[Shard]]:
    """Every stage's shards, the longest first."""
    tasks: dict[str, list[Task]] = {stage: [] for stage in STAGES}
    for task in todo:
        tasks[task.stage].append(task)
    wanted = {stage: min(len(own), math.ceil(weight(own) / SHARD_WEIGHT)) for stage, own in tasks.items()}
    shards, left = {}, MOST_SHARDS
    # The modest stages choose first, so that a huge sweep does not put all training in one pod.
    for place, stage in enumerate(sorted(wanted, key=wanted.__getitem__)):
        count = min(wanted[stage], left // (len(wanted) - place))
        shards[stage] = _dealt(tasks[stage], count) if tasks[stage] else []
        left -= len(shards[stage])
    for stage, own in shards.items():
        # The last quarter is dealt again three times as finely, so that all cores end at about one time.
        if len(own) >= WIDE and (last := min(len(own) // 4, left // 2)):
            finer = _dealt([task for shard in own[-last:] for task in shard], 3 * last)
            shards[stage] = sorted(own[:-last] + finer, key=weight, reverse=True)
            left -= len(finer) - last
    return {stage: shards[stage] for stage in STAGES}


def weight(tasks: Iterable[Task]) -> float:
    return sum(task.weight for task in tasks)


def _dealt(tasks: list[Task], count: int) -> list[Shard]:
    """Each batch, from the longest on, goes to the shard that has the least so far."""
    batches = sorted(_batches(tasks, weight(tasks) / count / 4), key=weight, reverse=True)
    shards: list[Shard] = [[] for _ in batches[:count]]
    loads = [(0.0, number) for number in range(len(shards))]
    for batch in batches:
        load, number = loads[0]
        shards[number] += batch
        heapq.heapreplace(loads, (load + weight(batch), number))
    return sorted(shards, key=weight, reverse=True)


def _batches(tasks: list[Task], most: float) -> Iterator[list[Task]]:
    """Runs of tasks with one feature matrix, which a process then builds once. Short runs deal evenly."""
    sharing = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.weight, reverse=True):
        sharing[*task.inputs.values(), task.settings.get("fold")].append(task)
    for group in sharing.values():
        batch: list[Task] = []
        load = 0.0
        for task in group:
            if batch and load + task.weight > most:
                yield batch
                batch, load = [], 0.0
            batch.append(task)
            load += task.weight
        yield batch
