"""The processes that run tasks on this machine: a pool for the cores, and one process for each GPU."""

import logging
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from logging.handlers import QueueHandler, QueueListener
from multiprocessing.process import BaseProcess
from multiprocessing.queues import Queue
from pathlib import Path
from typing import TYPE_CHECKING, cast

from trialvec.runtime.code import Code
from trialvec.runtime.errors import Failure, OutOfMemory, TaskFailed, system_cause
from trialvec.runtime.locations import open_store
from trialvec.runtime.stages import GPU_PROMISED
from trialvec.runtime.task import Task

if TYPE_CHECKING:
    from trialvec.runtime.worker import Worker

log = logging.getLogger("trialvec_jobs")

MORE_MEMORY = "Set fewer --workers, or on a cluster raise the stage's leastMemoryGi"

# One thread each also keeps sums in one order, so that results do not depend on the number of workers.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
)


@contextmanager
def started(
    workers: int, gpus: list[str], store: str, code: dict[str, Code], scratch: str
) -> Iterator[list[ProcessPoolExecutor]]:
    """The cores' pool, and then each GPU's. A process keeps its GPU, since CUDA chooses only once."""
    context = multiprocessing.get_context("spawn")
    logs = context.Queue()
    listener = QueueListener(logs, *log.handlers)
    listener.start()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    sizes = [(workers, {}), *((1, {"CUDA_VISIBLE_DEVICES": gpu, GPU_PROMISED: "1"}) for gpu in gpus)]
    pools = [
        ProcessPoolExecutor(size, context, _start_worker, (store, code, scratch, logs, variables))
        for size, variables in sizes
    ]
    try:
        yield pools
    except BaseException:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    else:
        listener.stop()
    finally:
        for pool in pools:
            pool.shutdown(cancel_futures=True)


_worker: "Worker"


def _start_worker(
    store: str,
    code: dict[str, Code],
    scratch: str,
    logs: "Queue[logging.LogRecord]",
    variables: dict[str, str],
) -> None:
    os.environ.update(variables)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    log.addHandler(QueueHandler(logs))
    log.setLevel(logging.INFO)

    from trialvec.runtime.worker import Worker

    global _worker
    _worker = Worker(open_store(store), code, Path(scratch))


def _exit_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)


def work(task: Task) -> bool:
    """Returns whether an earlier result served."""
    try:
        return _worker.run(task)
    except TaskFailed as error:
        raise TaskFailed(f"{task.label}: {error}") from None
    except Failure:
        raise
    except OSError as error:
        raise Failure(f"{task.label}: {system_cause(error)}") from None
    except MemoryError:
        raise OutOfMemory(f"{task.label} ran out of memory. {MORE_MEMORY}") from None
    except Exception as error:
        # An unforeseen error's own message may quote a patient's row, so only its kind and place are told.
        log.error("%s failed at\n%s", task.label, "".join(traceback.format_tb(error.__traceback__)))
        raise TaskFailed(f"{task.label}: {type(error).__name__}, at the place that the log shows") from None
