"""What a pod costs beyond its tasks, on the test cluster, with Argo's default pace.

DEFAULT_REQUEUE_TIME=10s tests/cluster/rig/up python -m benchmarks.pods
"""

import os
from datetime import datetime
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from tests.cluster.site import ENDPOINT, LiveSite
from tests.cluster.sweep import lives, sweep
from trialvec.runtime.artifact import Artifact
from trialvec.runtime.locations import open_store

FITS = 300


def running_seconds(pod):
    main = next(found for found in pod["status"]["containerStatuses"] if found["name"] == "main")
    started, ended = (
        datetime.fromisoformat(main["state"]["terminated"][key]) for key in ("startedAt", "finishedAt")
    )
    return (ended - started).total_seconds()


def main():
    os.environ["AWS_ENDPOINT_URL"] = ENDPOINT
    site = LiveSite(stages={"fit": {"parallelism": 1}})
    name = site.submit(*sweep(FITS))
    site.watch(name)
    spans, store = sorted(lives(site.get("workflow", name), "fit")), open_store(site.store)
    with TemporaryDirectory() as scratch:
        fits = [Artifact(store, task, Path(scratch)) for task in store.finished() if task.startswith("fit/")]
    tasks = sum(fit.record.seconds for fit in fits) / len(spans)
    turn = (spans[-1][0] - spans[0][0]) / (len(spans) - 1)
    life, command = (
        fmean(end - start for start, end in spans),
        fmean(map(running_seconds, site.pods(name, "fit"))),
    )
    print(f"{len(spans)} pods, one at a time, whose fits took {tasks:.1f} s each.\n")
    print("| part | seconds a pod |\n|---|---:|")
    print(f"| trialvec's start, and its reading and writing around the tasks | {command - tasks:.1f} |")
    print(f"| Kubernetes and Argo's executor, before and after the command | {life - command:.1f} |")
    print(f"| until the controller starts the next pod | {turn - life:.1f} |")
    print(f"| in all | {turn - tasks:.1f} |")


if __name__ == "__main__":
    main()
