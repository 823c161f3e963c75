"""Every later pod of a run: it takes one shard through the same workers as a local run."""

import os
import time

from trialvec.runtime.code import Code, code_of
from trialvec.runtime.errors import Failure, OutOfMemory, ServiceDown, TaskFailed, UserError
from trialvec.runtime.stages import GPU_PROMISED
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task
from trialvec_workflows.local import pools, runner


class TaskRefused(TaskFailed):
    """A user's error in one task, such as a bad value in a grid, which must not stop the shard's others."""

    status = UserError.status


class Killed(Failure):
    """Ends the pod as the kernel does one that runs out of memory, which makes its retry ask for more."""

    status = 137


def shard_name(run: str, stage: str, number: int) -> str:
    return f"runs/{run}/shards/{stage}/{number}.json"


def run_shard(store: Store, run: str, stage: str, number: int, cores: int, retries: int = 0) -> None:
    found = store.read(shard_name(run, stage, number))
    if found is None:
        raise UserError(f"{store.location} has no shard {number} of {stage} for run {run}; submit again")
    shard = Plan.model_validate_json(found)
    for job, planned in shard.code.items():
        _check_image(stage, planned, code_of(job))
    workers = 1 if os.environ.get(GPU_PROMISED) == "1" else cores  # a pod has one GPU
    tasks = list(shard.tasks.values())
    if retries:
        # The tasks that were running may be what killed the pod, so they go last and hold up no other.
        finished = store.finished()
        left, suspects = [task for task in tasks if task.id not in finished], retries * workers
        # One with a record stays in, since its inputs may have been made again.
        tasks = [task for task in tasks if task.id in finished] + left[suspects:] + left[:suspects]
    with (
        store.scratch() as scratch,
        pools.started(workers, [], store.location, shard.code, scratch) as (pool,),
    ):
        try:
            failed = runner.dispatch(tasks, _work, workers, pool, [], lambda task: None)
        except OutOfMemory as error:
            raise Killed(str(error)) from None
    if failed:
        raise type(failed[0])(f"{len(failed)} of {len(shard.tasks)} tasks failed. The first: {failed[0]}")


def _check_image(stage: str, planned: Code, here: Code) -> None:
    differences = [
        f"{library} is {here.libraries.get(library) or 'missing'}, not {version}"
        for library, version in planned.libraries.items()
        if here.libraries.get(library) != version
    ]
    if here != planned:
        raise UserError(
            f"the image of {stage} does not match the plan ({'; '.join(differences[:3]) or 'other code'}); "
            "build and push all images under one new tag, and set image.tag"
        )


def _work(task: Task) -> bool:
    pools.log.info("%s: started", task.label)  # all that names it, if the pod is killed for memory
    started = time.monotonic()
    try:
        reused = pools.work(task)
        ending = "an earlier result is reused" if reused else f"done in {time.monotonic() - started:.1f} s"
        pools.log.info("%s: %s", task.label, ending)
        return reused
    except ServiceDown as error:
        raise Failure(f"{task.label}: {error}") from None
    except UserError as error:
        pools.log.error("%s: %s", task.label, error)
        raise TaskRefused(f"{task.label}: {error}") from None
