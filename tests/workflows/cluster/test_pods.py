"""The plan pod and the shard pods, over a folder."""

import json
import re

import pytest
import yaml

from tests.support.needs import free_port
from tests.support.product import trialvec
from trialvec.runtime.errors import Failure, UserError
from trialvec.runtime.locations import open_store
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import record_name
from trialvec.runtime.task import Plan
from trialvec_workflows.bundled import EXPERIMENTS
from trialvec_workflows.cluster import request
from trialvec_workflows.cluster.planning import plan_run
from trialvec_workflows.cluster.shard import run_shard
from trialvec_workflows.local import pools, runner
from trialvec_workflows.plan import experiments, planner
from trialvec_workflows.plan.resolve import locations, resolve
from trialvec_workflows.store import runs

NAMED = sorted(path.stem for path in EXPERIMENTS.glob("*.yaml"))


@pytest.fixture
def store(tmp_path):
    return open_store(str(tmp_path / "store"))


@pytest.mark.parametrize("name", NAMED)
def test_an_experiment_reaches_the_plan_pod_unchanged(name):
    study = experiments.load(name, ["trials.until=2020-02-29"])

    assert request.study_of(request.of_study(study)) == study


def test_a_users_text_travels_as_data(tmp_path):
    text = "{{workflow.name}} {{=1+1}} $(HOME) `id` \"'; é"
    (tmp_path / "base.yaml").write_text(yaml.safe_dump({"extends": "demo", "description": text}))
    (tmp_path / "mine.yaml").write_text("extends: base.yaml")

    printed = trialvec("submit", "mine.yaml", "--set=seeds.embedding=7", "--dry-run", cwd=tmp_path).stdout

    _, workflow = yaml.safe_load_all(printed)
    assert not re.search(r"\{\{|\$\(|`", yaml.safe_dump(workflow))
    sent = {found["name"]: found["value"] for found in workflow["spec"]["arguments"]["parameters"]}
    arrived = request.study_of(sent["request"]).experiments[""]
    assert (arrived.name, arrived.description, arrived.seeds.embedding) == ("mine", text, 7)


def test_an_experiment_too_large_for_a_workflow_is_refused():
    with pytest.raises(UserError, match="has room for 80,000"):
        request.of_study(experiments.load("demo", ["description=" + "x" * 70_000]))


def test_the_releases_data_fills_only_what_a_real_study_leaves_open():
    site = {"trials": "s3://site/aact", "records": "s3://site/mimic"}

    def paths(*given):
        return locations(request.with_data(experiments.load(*given), site).experiments[""])

    assert paths("race-fasttext", ["records.path=s3://mine"]) == site | {"records": "s3://mine"}
    assert paths("open-race") == {"trials": "s3://site/aact"}
    assert paths("demo") == {}


def test_the_plan_pod_makes_the_keys_of_a_local_run_in_an_order_that_the_stages_allow(store):
    study = experiments.load("demo")

    plan_run(study, store, "run", "uid", refresh=False)

    plan = runs.find(store, "run").plan
    assert list(plan.tasks) == list(planner.plan(study, resolve(study, store)).tasks)
    for task in plan.tasks.values():
        assert {plan.tasks[earlier].stage for earlier in task.waits_for} <= set(STAGES[task.stage].needs)


def test_a_hub_that_is_down_ends_the_plan_pod_with_a_status_that_is_retried(store, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)

    with pytest.raises(Failure, match="cannot reach") as raised:
        plan_run(experiments.load("demo-bert"), store, "run", "uid", refresh=True)
    assert raised.value.status == 1


def test_another_workflow_of_the_same_name_leaves_the_first_ones_plan(store):
    plan_run(experiments.load("demo"), store, "run", "first", refresh=False)

    with pytest.raises(UserError, match="already holds a run named run"):
        plan_run(experiments.load("demo", ["name=other"]), store, "run", "second", refresh=False)
    assert runs.find(store, "run").plan.name == "demo"


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"source": "older"}, "other code"), ({"libraries": {"numpy": "1.0"}}, r"numpy is [\d.]+, not 1.0")],
)
def test_an_image_that_does_not_match_the_plan_says_so_before_any_work(store, change, cause):
    plan_run(experiments.load("demo"), store, "run", "uid", refresh=False)
    path = store.root / "runs/run/shards/simulate/0.json"
    shard = json.loads(path.read_bytes())
    shard["code"]["simulate"] |= change
    path.write_text(json.dumps(shard))

    with pytest.raises(UserError, match=rf"the image of simulate does not match the plan \({cause}\)"):
        run_shard(store, "run", "simulate", 0, cores=1)
    assert store.finished() == set()


@pytest.mark.parametrize(("gpu", "workers"), [("", 3), ("1", 1)])
def test_a_shard_takes_one_worker_a_core_or_one_for_its_gpu(store, monkeypatch, gpu, workers):
    plan_run(experiments.load("demo"), store, "run", "uid", refresh=False)
    monkeypatch.setenv("TRIALVEC_GPU", gpu)

    def started(asked, *_):
        raise InterruptedError(asked)

    monkeypatch.setattr(pools, "started", started)
    with pytest.raises(InterruptedError, match=f"^{workers}$"):
        run_shard(store, "run", "fit", 0, cores=3)


def test_a_retry_runs_last_the_task_that_the_pod_died_in(store, monkeypatch):
    first, second, *others = plan_run(experiments.load("demo"), store, "run", "uid", refresh=False)["fit"][0]
    store.create(record_name(first.id), b"")
    given = []
    monkeypatch.setattr(runner, "dispatch", lambda tasks, *_: given.extend(tasks))

    run_shard(store, "run", "fit", 0, cores=1, retries=1)

    assert given == [first, *others, second]


def test_a_sweep_of_50000_fits_takes_1000_small_shards_and_a_small_manifest(store):
    grid = {"alpha": list(range(1, 51)), "max_iter": list(range(1, 51))}
    estimators = json.dumps([{"name": "MLPClassifier", "grid": grid}])
    keys = [
        "outcomes=readmission",
        "arms=neutral,weighted,matched,shuffled",
        "seeds.embedding=5",
        f"estimators={estimators}",
    ]

    shards = plan_run(experiments.load("demo", keys), store, "run", "uid", refresh=False)

    assert (
        sum(map(len, shards["fit"])) == 50_000 + 4 * 5 * 5
    )  # the primary estimator's, by arm, seed and fold
    assert 900 < sum(map(len, shards.values())) <= 1000
    first = store.read("runs/run/shards/fit/0.json")
    assert len(first) < 100_000
    assert list(Plan.model_validate_json(first).tasks) == [task.id for task in shards["fit"][0]]
    manifest = trialvec("submit", "demo", *(f"--set={key}" for key in keys), "--dry-run").stdout
    assert len(manifest.encode()) < 100_000
