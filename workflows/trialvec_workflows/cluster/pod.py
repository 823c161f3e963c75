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
from trialvec_workflows.local import pools, runner

PLAN = "plan"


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
    shard.add_argument("--cores", type=int, default=os.environ.get("TRIALVEC_CORES", runner.cores()))
    plan.add_argument("--request")
    plan.add_argument("--refresh", choices=["true", "false"])
    plan.add_argument("--uid", help="the Workflow's")
    plan.add_argument("--layout", help="the chart's fingerprint of the stages")
    plan.add_argument("--counts", type=Path, help="the folder to leave each stage's number of shards in")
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

    if given.layout != planning.LAYOUT:
        raise UserError("the chart and the images have different stages; install both from one version")
    study = request.with_data(request.study_of(given.request), json.loads(os.environ["TRIALVEC_DATA"]))
    shards = planning.plan_run(study, open_store(given.store), given.run, given.uid, given.refresh == "true")
    given.counts.mkdir(exist_ok=True)
    for stage, own in shards.items():
        (given.counts / stage).write_text(str(len(own)))
        print(f"{stage}: {sum(map(len, own))} tasks to run, in {len(own)} pods")


if __name__ == "__main__":
    main()
