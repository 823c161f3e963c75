"""One attempt at one task, as a process of its own: `python -m tests.support.attempt STORE LETTER [die]`.

Its files are all of one letter, so that an artifact of two attempts would show.
"""

import os
import signal
import sys
from pathlib import Path

from trialvec.runtime.code import code_of
from trialvec.runtime.locations import open_store
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker
from trialvec_jobs.simulate import entry

TASK = Task(stage="simulate", key="key", label="one task")
SIZES = {"first": 10, "large": 17 << 20, "last": 10}  # S3 takes the large one in parts


def main(location, letter, die=None):
    def write(job):
        for name, size in SIZES.items():
            (job.out / name).write_bytes(letter.encode() * size)
        print("worked", flush=True)
        input()

    def kill(**_):
        os.kill(os.getpid(), signal.SIGKILL)

    store, entry.simulate = open_store(location), write
    if die and location.startswith("s3://"):
        store.client.meta.events.register("after-call.s3.UploadPart", kill)
    elif die:
        put = store.put
        store.put = lambda name, path: (put(name, path), kill())
    with store.scratch() as scratch:
        Worker(store, {"simulate": code_of("simulate")}, Path(scratch)).run(TASK)


if __name__ == "__main__":
    main(*sys.argv[1:])
