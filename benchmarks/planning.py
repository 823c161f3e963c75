"""What a study costs before its work begins, and how long it would take on a cluster.

python -m benchmarks.planning [start-up] [sweep] [cluster] [--store DIR|s3://... [--run RUN]]
"""

import heapq
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

import boto3
import yaml

from tests.support.pods import plan_later, plan_run
from tests.support.s3 import serving_s3
from trialvec.runtime.artifact import Artifact
from trialvec.runtime.locations import open_store
from trialvec.runtime.stages import STAGES
from trialvec_workflows.bundled import CHART_VALUES
from trialvec_workflows.cluster.packing import pack
from trialvec_workflows.plan import experiments, planner, resolve
from trialvec_workflows.store import runs

TRIALVEC = Path(sys.executable).with_name("trialvec")
# What the first pod does, over a folder in place of S3.
PLAN_POD = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from trialvec.runtime.locations import open_store
from trialvec_workflows.plan import experiments
from tests.support.pods import plan_run
plan_run(experiments.load("demo", sys.argv[1:]), open_store("store"), "run")
"""
TINY = [
    "simulate={patients: 300, trials: 30}",
    "outcomes=los",
    "arms=none",
    "seeds.embedding=1",
    "estimators=[]",
]
POD_SECONDS = 35  # assumed: 30 for Kubernetes and Argo to start a pod, and the 5 allowed to trialvec
CORES = (8, 64, 512)
ERROR, DRAWS = 0.3, 20  # the spread of a log-normal factor on each task's time


def measured(*command, times=1):
    """A whole process's output, and its median seconds on the clock and of CPU."""
    seconds = []
    for _ in range(times):
        with tempfile.TemporaryDirectory() as folder:
            started, before = time.perf_counter(), os.times()
            printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
            wall, after = time.perf_counter() - started, os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        seconds.append((wall, cpu))
    return printed, "{:.2f} ({:.2f})".format(*sorted(seconds)[times // 2])


def no_data(folder):
    """Settings under which any study plans with no source and no hub: planning reads no model's weights."""
    (folder / "model").mkdir(exist_ok=True)
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        (folder / "model" / name).touch()
    return ["simulate={}", f"bert.path={folder / 'model'}"]


def start_up(folder):
    print("| command | seconds (CPU) | target |\n|---|---:|---:|")
    for words, keys, target in [
        (["--help"], [], 0.3),
        (["plan", "full"], no_data(folder), 2),
        (["submit", "full", "--dry-run"], [], 2),
    ]:
        _, seconds = measured(TRIALVEC, *words, *(f"--set={key}" for key in keys), times=3)
        print(f"| `trialvec {' '.join(words)}` | {seconds} | {target} |")
    print(f"| a `fit` pod, with one tiny fit | {fit_pod(folder)} | 5 |")


def fit_pod(folder):
    """The whole life of a pod's command over S3, which bounds what it spends before its first fit."""
    with serving_s3(folder / "minio") as variables:
        os.environ.update(variables)
        boto3.client("s3").create_bucket(Bucket="bench")
        measured(TRIALVEC, "run", "demo", "--store=s3://bench", *(f"--set={key}" for key in TINY))
        study = experiments.load("demo", [*TINY, "estimators=XGBRegressor"])
        plan_run(study, open_store("s3://bench"), "run")
        ((_,),) = (shard for shard, _ in plan_later(open_store("s3://bench"), "run")["fit"])
        options = ["--stage=fit", "--store=s3://bench", "--run=run", "--cores=1"]
        return measured(sys.executable, "-m", "trialvec_workflows.cluster.pod", *options)[1]


def grid(fits):
    """A grid for each of 4 arms and 5 embedding seeds."""
    points = {"alpha": list(range(1, fits // 1000 + 1)), "max_iter": list(range(1, 51))}
    estimators = json.dumps([{"name": "MLPClassifier", "grid": points}])
    return [
        "outcomes=readmission",
        "arms=neutral,weighted,matched,shuffled",
        "seeds.embedding=5",
        f"estimators={estimators}",
    ]


def sweep():
    print("| fits | `trialvec plan`, s (CPU) | plan pod, s (CPU) | pods | manifests, KB |")
    print("|---:|---:|---:|---:|---:|")
    for keys in map(grid, (5_000, 50_000)):
        sets = [f"--set={key}" for key in keys]
        table, planning = measured(TRIALVEC, "plan", "demo", *sets)
        _, in_pod = measured(sys.executable, "-c", PLAN_POD, *keys)
        manifests, _ = measured(TRIALVEC, "submit", "demo", *sets, "--dry-run")
        rows = {row[0]: row for row in map(str.split, table.decode().splitlines())}
        fits, pods = int(rows["fit"][1]), int(rows["total"][-1])
        print(f"| {fits:,} | {planning} | {in_pod} | {pods:,} | {len(manifests) / 1000:.0f} |")


def stage_seconds(shards, seconds, places):
    """Pods start in order, each when a place is free."""
    free = [0.0] * places
    for shard in shards:
        heapq.heapreplace(free, free[0] + POD_SECONDS + sum(seconds[task.id] for task in shard))
    return max(free)


def busy(shards, seconds, cores):
    work = sum(seconds[task.id] for shard in shards for task in shard)
    return work / cores / stage_seconds(shards, seconds, cores)


def cluster(plan, seconds):
    """A stage starts when those that it needs have ended, as in the Workflow. Each pod has one core."""
    shards, chance = pack(plan.tasks.values()), random.Random(0)
    gpus = yaml.safe_load(CHART_VALUES.read_bytes())["stages"]["bert-mlm"]["parallelism"]
    draws = [{task: s * chance.lognormvariate(0, ERROR) for task, s in seconds.items()} for _ in range(DRAWS)]
    fits = [task for shard in shards["fit"] for task in shard]
    print(
        f"A simulation of {plan.name}, with {gpus} GPUs: {len(fits):,} fits of "
        f"{sum(seconds[task.id] for task in fits) / 3600:.1f} core-hours in {len(shards['fit'])} pods.\n"
    )
    print("| cores | whole run, min | GPU stages, min | `fit`, min | busy in `fit` | busy, with errors |")
    print("|---:|---:|---:|---:|---:|---:|")
    for cores in CORES:
        took, ends = {}, {}
        for name, stage in STAGES.items():
            took[name] = stage_seconds(shards[name], seconds, gpus if stage.gpu else cores) / 60
            ends[name] = took[name] + max((ends[need] for need in stage.needs), default=POD_SECONDS / 60)
        on_gpu = sum(took[name] for name, stage in STAGES.items() if stage.gpu)
        with_errors = sum(busy(shards["fit"], drawn, cores) for drawn in draws) / DRAWS
        print(
            f"| {cores} | {ends['report']:.0f} | {on_gpu:.0f} | {took['fit']:.0f} "
            f"| {busy(shards['fit'], seconds, cores):.0%} | {with_errors:.0%} |"
        )


def task_times(folder, location, run):
    """Those of a finished run, or else the weights of race-bert."""
    if location:
        store = open_store(location)
        plan = runs.find(store, run).plan
        return plan, {task: Artifact(store, task, folder).record.seconds for task in plan.tasks}
    study = experiments.load("race-bert", no_data(folder))
    plan = planner.plan(study, resolve.resolve(study, open_store(str(folder / "store"))))
    return plan, {task.id: task.weight for task in plan.tasks.values()}


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["start-up", "sweep", "cluster"])
    parser.add_argument("--store", help="simulate a finished run in this store, with its measured times")
    parser.add_argument("--run", help="default: the store's latest")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        tables = {
            "start-up": lambda: start_up(folder),
            "sweep": sweep,
            "cluster": lambda: cluster(*task_times(folder, given.store, given.run)),
        }
        for name in given.tables:
            tables[name]()
            print()


if __name__ == "__main__":
    main()
