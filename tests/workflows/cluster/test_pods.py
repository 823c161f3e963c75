"""The plan pod and the shard pods, over a folder."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from tests.support.needs import free_port
from tests.support.pods import plan_later, plan_run
from tests.support.product import in_process
from trialvec.runtime.errors import Failure, UserError
from trialvec.runtime.locations import open_store
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import record_name
from trialvec_workflows.bundled import EXPERIMENTS
from trialvec_workflows.cluster import request
from trialvec_workflows.cluster.shard import run_shard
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

    printed = in_process("submit", "mine.yaml", "--set=seeds.embedding=7", "--dry-run", cwd=tmp_path)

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

    plan_run(study, store, "run")

    plan = runs.find(store, "run").plan
    assert list(plan.tasks) == list(planner.plan(study, resolve(study, store)).tasks)
    for task in plan.tasks.values():
        assert {plan.tasks[earlier].stage for earlier in task.waits_for} <= set(STAGES[task.stage].needs)


def test_a_hub_that_is_down_ends_the_plan_pod_with_a_status_that_is_retried(store, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)

    with pytest.raises(Failure, match="cannot reach") as raised:
        plan_run(experiments.load("demo-bert"), store, "run", refresh=True)
    assert raised.value.status == 1


def test_another_workflow_of_the_same_name_leaves_the_first_ones_plan(store):
    plan_run(experiments.load("demo"), store, "run", "first")

    with pytest.raises(UserError, match="already holds a run named run"):
        plan_run(experiments.load("demo", ["name=other"]), store, "run", "second")
    assert runs.find(store, "run").plan.name == "demo"


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"source": "older"}, "other code"), ({"libraries": {"numpy": "1.0"}}, r"numpy is [\d.]+, not 1.0")],
)
def test_an_image_that_does_not_match_the_plan_says_so_before_any_work(store, change, cause):
    plan_run(experiments.load("demo"), store, "run")
    path = store.root / "runs/run/shards/simulate/0.json"
    shard = json.loads(path.read_bytes())
    shard["code"]["simulate"] |= change
    path.write_text(json.dumps(shard))

    with pytest.raises(UserError, match=rf"the image of simulate does not match the plan \({cause}\)"):
        run_shard(store, "run", "simulate", 0, cores=1)
    assert store.finished() == set()


@pytest.fixture
def fits(tiny_copy):
    """A store where only a study's fits and report are left, and their one shard."""
    store = open_store(str(tiny_copy / ".trialvec"))
    plan_run(
        experiments.load(str(tiny_copy / "tiny.yaml"), ["estimators=RidgeClassifier,LinearSVC"]), store, "run"
    )
    ((shard, _),) = plan_later(store, "run")["fit"]
    return store, shard


@pytest.mark.slow
@pytest.mark.parametrize(("gpu", "cores"), [("", 1), ("1", 3)])
def test_a_retry_runs_last_the_task_that_the_pod_died_in_and_a_gpu_has_one_worker(
    fits, monkeypatch, gpu, cores
):
    store, (first, second, *others) = fits
    store.create(record_name(first.id), b"")
    monkeypatch.setenv("TRIALVEC_GPU", gpu)

    run_shard(store, "run", "fit", 0, cores, retries=1)

    ended = sorted([second, *others], key=lambda task: (store.root / record_name(task.id)).stat().st_mtime_ns)
    assert ended == [*others, second]


def test_a_chart_of_other_stages_is_refused_by_the_plan_pod(tmp_path):
    options = ["--store=s3://work", "--run=run", "--layout=other", f"--message={tmp_path}/message"]

    done = subprocess.run([sys.executable, "-m", "trialvec_workflows.cluster.pod", *options])

    assert done.returncode == 2
    assert "the chart and the images have different stages" in (tmp_path / "message").read_text()


def test_a_plan_pod_that_is_lost_at_its_end_can_run_again(store):
    assert plan_run(experiments.load("demo"), store, "run") == plan_run(
        experiments.load("demo"), store, "run"
    )


@pytest.mark.slow
def test_a_sweep_of_50000_fits_takes_1000_small_shards_and_a_small_manifest(store):
    grid = {"alpha": list(range(1, 51)), "max_iter": list(range(1, 51))}
    estimators = json.dumps([{"name": "MLPClassifier", "grid": grid}])
    keys = [
        "outcomes=readmission",
        "arms=neutral,weighted,matched,shuffled",
        "seeds.embedding=5",
        f"estimators={estimators}",
    ]

    pods = plan_run(experiments.load("demo", keys), store, "run")

    shards = {stage: [shard for shard, _ in own] for stage, own in pods.items()}

    assert (
        sum(map(len, shards["fit"])) == 50_000 + 4 * 5 * 5
    )  # the primary estimator's, by arm, seed and fold
    assert 900 < sum(map(len, shards.values())) <= 1000
    assert max(map(len, shards["fit"])) < 100
    manifest = in_process("submit", "demo", *(f"--set={key}" for key in keys), "--dry-run")
    assert len(manifest.encode()) < 100_000
