"""The entrypoint of every image: `python -m trialvec_workflows.cluster.pod --stage STAGE ...`."""

import json
import logging
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from trialvec.runtime.errors import UserError, exit_on_failure
from trialvec.runtime.locations import open_store
from trialvec.runtime.stages import STAGES
from trialvec_workflows.cluster.shard import run_shard
from trialvec_workflows.local import pools

PLAN = "plan"
LATER_PODS = "later"  # the output that says how many pods the later stages have in all
# Variables of the plan pod, as JSON: the release's `data.paths`, and each stage's bounds.
DATA_VARIABLE, BOUNDS_VARIABLE = "TRIALVEC_DATA", "TRIALVEC_BOUNDS"


def main() -> None:
    parser = ArgumentParser(description="One pod of a run. The chart's WorkflowTemplate gives these options.")
    parser.add_argument("--stage", choices=[PLAN, *STAGES], default=os.environ.get("TRIALVEC_STAGE", PLAN))
    parser.add_argument("--store", required=True)
    parser.add_argument("--run", required=True)
    parser.add_argument("--message", type=Path, help="the file to leave a failure's cause in")
    shard, plan = parser.add_argument_group("a shard"), parser.add_argument_group("the plan")
    shard.add_argument("--shard", type=int, default=0)
    shard.add_argument("--retries", type=int, default=0, help="how many attempts came before")
    # Libraries see the node's cores, so the pod's allocation is passed in.
    shard.add_argument("--cores", type=int, default=1)
    plan.add_argument("--request")
    plan.add_argument("--refresh", choices=["true", "false"])
    plan.add_argument("--uid", help="the Workflow's")
    plan.add_argument("--layout", help="the chart's fingerprint of the stages")
    plan.add_argument("--outputs", type=Path, help="the folder to leave each stage's list of pods in")
    plan.add_argument("--later", choices=["true", "false"], help="whether the cohorts are made by now")
    given = parser.parse_args()

    pools.log.addHandler(logging.StreamHandler())
    with exit_on_failure(given.message):
        if not given.store.startswith("s3://"):
            raise UserError(f"pods share nothing but S3, so '{given.store}' cannot be their store")
        if given.stage == PLAN:
            _plan(given)
        else:
            run_shard(
                open_store(given.store), given.run, given.stage, given.shard, given.cores, given.retries
            )


def _plan(given: Namespace) -> None:
    from trialvec_workflows.cluster import planning, request
    from trialvec_workflows.cluster.sizing import LATER, read_bounds

    if given.layout != planning.LAYOUT:
        raise UserError("the chart and the images have different stages; install both from one version")
    store, bounds = open_store(given.store), read_bounds(os.environ[BOUNDS_VARIABLE])
    if given.later == "true":
        pods = planning.plan_later(store, given.run, bounds)
    else:
        study = request.with_data(request.study_of(given.request), json.loads(os.environ[DATA_VARIABLE]))
        pods = planning.plan_run(study, store, given.run, given.uid, given.refresh == "true", bounds)
    given.outputs.mkdir(exist_ok=True)
    (given.outputs / LATER_PODS).write_text(str(sum(len(pods[stage]) for stage in LATER)))
    for stage, own in pods.items():
        items = [{"shard": number} | size._asdict() for number, (_, size) in enumerate(own)]
        (given.outputs / stage).write_text(json.dumps(items, separators=(",", ":")))
        if own:
            print(f"{stage}: {sum(len(shard) for shard, _ in own)} tasks to run, in {len(own)} pods")


if __name__ == "__main__":
    main()
