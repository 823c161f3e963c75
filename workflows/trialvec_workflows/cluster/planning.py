"""The first pod of a run: it plans, and leaves each later pod its own small part of the plan."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

from packaging.requirements import Requirement
from packaging.version import Version

from trialvec.runtime.errors import Failure, ServiceDown, UserError
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, digest
from trialvec_workflows.bundled import LOCK
from trialvec_workflows.cluster.packing import Shard, pack
from trialvec_workflows.cluster.shard import shard_name
from trialvec_workflows.plan import planner
from trialvec_workflows.plan.experiments import Study
from trialvec_workflows.plan.resolve import resolve
from trialvec_workflows.store import runs

# What a chart must agree on with the images: other stages, or another order, would leave work undone.
LAYOUT = digest({name: stage.needs for name, stage in STAGES.items()})[:12]


def plan_run(study: Study, store: Store, run: str, uid: str, refresh: bool) -> dict[str, list[Shard]]:
    store.claim()
    _claim(store, run, uid)
    try:
        plan = planner.plan(study, resolve(study, store, locked_version, refresh))
    except ServiceDown as error:  # nobody is there to try again, so Argo must
        raise Failure(str(error)) from None
    shards = pack(runs.start(store, run, plan))

    def save(stage: str, number: int) -> None:
        job, tasks = STAGES[stage].job, {task.id: task for task in shards[stage][number]}
        part = Plan(name=plan.name, code={job: plan.code[job]}, tasks=tasks, reports={})
        store.create(shard_name(run, stage, number), part.model_dump_json().encode())

    with ThreadPoolExecutor(16) as pool:
        saving = [
            pool.submit(save, stage, number) for stage in shards for number in range(len(shards[stage]))
        ]
        for saved in saving:
            saved.result()
    return shards


def locked_version(library: str) -> str | None:
    """What a job's image holds, since the jobs' libraries are not in this one."""
    return _locked().get(library)


@cache
def _locked() -> dict[str, str]:
    pins = map(Requirement, LOCK.read_text(encoding="utf-8").splitlines())
    return {
        pin.name: Version(next(iter(pin.specifier)).version).public
        for pin in pins
        if not pin.marker or pin.marker.evaluate()
    }


def _claim(store: Store, run: str, uid: str) -> None:
    """Clears what an earlier attempt of this pod left, and never what another Workflow is using."""
    owner = f"runs/{run}/workflow"
    store.create(owner, uid.encode())
    if store.read(owner) != uid.encode():
        raise UserError(
            f"{store.location} already holds a run named {run}; "
            "releases that share a store need names of their own"
        )
    store.delete(f"runs/{run}/plan.json")
    store.delete(f"runs/{run}/shards")
