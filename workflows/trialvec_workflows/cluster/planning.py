"""The two planning pods of a run, which give each other pod its own small part of the plan, and its size."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from trialvec.runtime.errors import Failure, ServiceDown, UserError
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task, digest
from trialvec_workflows.bundled import LOCK
from trialvec_workflows.cluster.packing import Shard, pack
from trialvec_workflows.cluster.shard import shard_name
from trialvec_workflows.cluster.sizing import LATER, Bounds, Scales, Size
from trialvec_workflows.plan import planner
from trialvec_workflows.plan.experiments import Study
from trialvec_workflows.plan.resolve import resolve
from trialvec_workflows.store import runs

# What a chart must agree on with the images: other stages, or another order, would leave work undone.
LAYOUT = digest([{name: stage.needs for name, stage in STAGES.items()}, LATER])[:12]

ByStage = dict[str, Bounds]
Pods = dict[str, list[tuple[Shard, Size]]]  # by stage


def plan_run(study: Study, store: Store, run: str, uid: str, refresh: bool, bounds: ByStage) -> Pods:
    """The pods of the later stages are only foretold here."""
    store.claim()
    _claim(store, run, uid)
    try:
        plan = planner.plan(study, resolve(study, store, locked_version, refresh))
    except ServiceDown as error:  # nobody is there to try again, so Argo must
        raise Failure(str(error)) from None
    return _share_out(plan, runs.start(store, run, plan), store, run, bounds, later=False)


def plan_later(store: Store, run: str, bounds: ByStage) -> Pods:
    plan = runs.plan_of(store, run)
    if plan is None:
        raise UserError(f"{store.location} has no plan for run {run}; submit again")
    todo = runs.todo(plan, store)
    if early := [task for task in todo if task.stage not in LATER]:
        raise UserError(f"{early[0].label} has gone from {store.location} during the run; submit again")
    return _share_out(plan, todo, store, run, bounds, later=True)


def _share_out(plan: Plan, todo: list[Task], store: Store, run: str, bounds: ByStage, later: bool) -> Pods:
    shards = pack(todo)
    stages = [stage for stage in STAGES if (stage in LATER) == later and shards[stage]]
    for stage in stages:
        store.delete(f"runs/{run}/shards/{stage}")  # of an earlier attempt of this pod

    def save(stage: str, number: int) -> None:
        job, tasks = STAGES[stage].job, {task.id: task for task in shards[stage][number]}
        part = Plan(name=plan.name, code={job: plan.code[job]}, tasks=tasks, reports={})
        store.create(shard_name(run, stage, number), part.model_dump_json().encode())

    with ThreadPoolExecutor(16) as pool:
        saving = [
            pool.submit(save, stage, number) for stage in stages for number in range(len(shards[stage]))
        ]
        for saved in saving:
            saved.result()
    with store.scratch() as scratch:
        scales = Scales(plan, store, {task.id for task in todo}, Path(scratch))
        return {
            stage: list(zip(own, scales.sizes(stage, bounds[stage], own), strict=True))
            for stage, own in shards.items()
        }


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
