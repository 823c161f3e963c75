"""Runs a plan on this machine: one single-threaded process per core, each taking the next ready task."""

import heapq
import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from graphlib import TopologicalSorter

from trialvec.runtime.code import WITH_TORCH
from trialvec.runtime.errors import OutOfMemory, TaskFailed
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task
from trialvec_workflows.local import gpus, memory, pools


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(
    plan: Plan, store: Store, todo: list[Task], workers: int | None, on_done: Callable[[Task], None]
) -> list[Task]:
    """A user's error stops the run at once. After any other, the tasks that do not need that one go on.

    Unless `workers` says how many, the sources are read first, since the memory that a fit takes follows
    from the size of the records. Returns the tasks that an earlier result served for.
    """
    usable = gpus.usable() if any(STAGES[task.stage].gpu for task in todo) else []
    parts, free = [todo] if workers else memory.sources_first(todo), memory.available()
    failed, reused, size = [], list[Task](), 0
    with store.scratch() as scratch, ExitStack() as running:
        for part in parts:
            if size != (wanted := workers or memory.workers(plan, store, size or cores(), free)):
                running.close()  # an idle process keeps its last feature matrix
                size = wanted
                cpu, *per_gpu = running.enter_context(
                    pools.started(size, usable, store.location, plan.code, scratch)
                )
            if failed := dispatch(part, pools.work, size, cpu, per_gpu, on_done, reused.append):
                break
    if failed:
        raise TaskFailed(f"{len(failed)} of the tasks failed, so there is no report. The first: {failed[0]}")
    return reused


def dispatch(
    todo: list[Task],
    work: Callable[[Task], bool],
    workers: int,
    cpu: Executor,
    per_gpu: Sequence[Executor],
    on_done: Callable[[Task], None],
    on_reused: Callable[[Task], None] = lambda task: None,
) -> list[TaskFailed]:
    """GPU tasks take turns on the GPUs while the others go on. With no GPU they are tasks like any other."""
    backlog, failed = Backlog(todo, bool(per_gpu)), []
    running: dict[Future[bool], tuple[Task, Executor]] = {}
    try:
        while backlog.ready or backlog.ready_for_gpu or running:
            busy = [pool for _, pool in running.values()]
            idle = [pool for pool in per_gpu if pool not in busy]
            while len(running) < workers:
                on_gpu = bool(idle and backlog.ready_for_gpu)
                if not (on_gpu or backlog.ready):
                    break
                task, pool = backlog.take(on_gpu), idle.pop(0) if on_gpu else cpu
                running[pool.submit(work, task)] = task, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, _ = running[future]
                try:
                    if future.result():
                        on_reused(task)
                except TaskFailed as failure:
                    failed.append(failure)
                else:
                    backlog.finish(task)
                    on_done(task)
                del running[future]
    except BrokenProcessPool:
        names = "; ".join(task.label for task, _ in running.values())
        raise OutOfMemory(
            f"a worker was killed, probably for memory, during: {names}. {pools.MORE_MEMORY}"
        ) from None
    return failed


class Backlog:
    """Hands out the tasks whose inputs are finished, in the plan's order."""

    def __init__(self, todo: list[Task], has_gpu: bool = False) -> None:
        self._todo, self._has_gpu = todo, has_gpu
        self.ready: list[int] = []
        self.ready_for_gpu: list[int] = []
        self._places = {task.id: place for place, task in enumerate(todo)}
        self._order = TopologicalSorter({task.id: self._places.keys() & task.waits_for for task in todo})
        self._order.prepare()
        self._offer()

    def take(self, for_gpu: bool = False) -> Task:
        return self._todo[heapq.heappop(self.ready_for_gpu if for_gpu else self.ready)]

    def finish(self, task: Task) -> None:
        self._order.done(task.id)
        self._offer()

    def _offer(self) -> None:
        for place in map(self._places.__getitem__, self._order.get_ready()):
            for_gpu = self._has_gpu and STAGES[self._todo[place].stage].gpu
            heapq.heappush(self.ready_for_gpu if for_gpu else self.ready, place)


def check_installed(plan: Plan) -> None:
    # Few records are long enough for the LSTM, and where it is needed it starts before any training.
    jobs = {STAGES[task.stage].job for task in plan.tasks.values()} - {"sequence"}
    for job in sorted(
        jobs, key=lambda job: (job not in WITH_TORCH, job)
    ):  # whose advice covers the others too
        plan.code[job].check_installed(job)
