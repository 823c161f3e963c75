"""Planning with BERT. A hub on loopback stands in where a model has to change or vanish."""

import json
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from tests.support.product import refusal, sets
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import FolderStore
from trialvec.study.pretrained import needed_files
from trialvec_workflows.plan import experiments, planner, resolve

FILES = ["config.json", "vocab.txt", "pytorch_model.bin"]


@pytest.fixture
def hub(monkeypatch):
    """The commit of every model; with None there is no such model."""
    state = {"commit": "a" * 40}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if state["commit"] else 404)
            self.end_headers()
            siblings = [{"rfilename": name} for name in FILES]
            self.wfile.write(json.dumps({"id": "a/b", "sha": state["commit"], "siblings": siblings}).encode())

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_ENDPOINT", constants.ENDPOINT)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield state
    server.shutdown()


@pytest.fixture
def plan(tmp_path):
    def planned(*options, name="demo-bert", refresh=False):
        study = experiments.load(name, options)
        return planner.plan(study, resolve.resolve(study, FolderStore(tmp_path / "store"), refresh=refresh))

    return planned


def report(plan):
    return plan.tasks[plan.reports[""]]


def changed(plan, other):
    return {task.stage for task in other.tasks.values() if task.id not in plan.tasks} - {"fit", "report"}


def model_folder(path, weights="weights"):
    path.mkdir()
    for name in FILES:
        (path / name).write_text(weights)
    return path


def test_a_revision_is_pinned_at_first_use_and_moves_only_on_refresh(hub, plan):
    first = plan()
    assert report(first).notes["experiment"]["bert"]["revision"] == "a" * 40
    for hub["commit"] in (None, "b" * 40):
        assert plan() == first
    refreshed = plan(refresh=True)
    assert report(refreshed).notes["experiment"]["bert"]["revision"] == "b" * 40
    assert changed(first, refreshed) == {"bert-mlm", "bert-extract"}
    assert plan() == refreshed


def test_an_unreachable_model_stops_the_run_before_any_work(hub, tmp_path):
    hub["commit"] = None
    line = refusal("run", "demo-bert", *sets(bert__model="no/such"), cwd=tmp_path)
    assert "bert.model: cannot reach 'no/such'" in line
    assert not list(tmp_path.iterdir())


def test_offline_a_model_is_pinned_from_the_hubs_cache(hub, plan, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match="HF_HUB_OFFLINE is set"):
        plan("bert.model=a/b")
    for folder in ("refs", "snapshots"):
        (tmp_path / "models--a--b" / folder).mkdir(parents=True)
    (tmp_path / "models--a--b/refs/main").write_text("c" * 40)
    model_folder(tmp_path / "models--a--b/snapshots" / ("c" * 40))
    assert report(plan("bert.model=a/b")).notes["experiment"]["bert"]["revision"] == "c" * 40


def test_a_folder_is_keyed_by_its_content_and_needs_no_hub(hub, plan, tmp_path, monkeypatch):
    hub["commit"] = None
    monkeypatch.chdir(tmp_path)
    for name, weights in {"here": "one", "there": "one", "other": "two"}.items():
        model_folder(tmp_path / name, weights)
    here = plan("bert.path=here")
    assert report(here).notes["data"]["model"]["location"] == str(tmp_path.resolve() / "here")
    assert "BiomedBERT" not in report(here).model_dump_json()
    assert plan("bert.path=there").tasks.keys() == here.tasks.keys()
    assert changed(here, plan("bert.path=other")) == {"bert-mlm", "bert-extract"}
    (tmp_path / "here/pytorch_model.bin").unlink()
    with pytest.raises(UserError, match=r"bert\.path: .*here has no config\.json beside"):
        plan("bert.path=here")


def test_the_pretrained_arm_is_berts_alone_untrained_and_has_one_seed(hub, plan):
    planned = plan("embeddings=bert,fasttext", "arms=pretrained,neutral", "seeds.embedding=2")
    models = report(planned).settings["manifest"]["models"]
    assert Counter((model["embedding"], model["arm"]) for model in models) == {
        ("bert", "pretrained"): 1,
        ("bert", "neutral"): 2,
        ("fasttext", "neutral"): 2,
    }
    (untouched,) = (model for model in models if model["arm"] == "pretrained")
    assert (untouched["seed"], untouched["corpus"], untouched["task"]) == (0, None, None)
    extracts = [task for task in planned.tasks.values() if task.label.startswith("bert-extract bert pretr")]
    assert [tuple(task.inputs) for task in extracts] == [("texts",)]
    with pytest.raises(UserError, match="only BERT has a 'pretrained' arm"):
        plan("embeddings=fasttext", "arms=pretrained")


def test_a_choice_of_layers_trains_nothing_again(hub, plan):
    assert changed(plan(), plan("bert.layers=1")) == {"bert-extract"}


@pytest.mark.parametrize(
    ("name", "trainings", "cut"), [("race-bert", 20, False), ("race-published", 2, True)]
)
def test_only_the_published_protocol_cuts_documents(hub, plan, name, trainings, cut):
    tasks = plan("simulate={}", name=name).tasks.values()
    assert [task.settings["cut"] for task in tasks if task.stage == "bert-mlm"] == [cut] * trainings


def test_planning_imports_neither_torch_nor_transformers(hub, tmp_path):
    command = [sys.executable, "-X", "importtime", "-c", "from trialvec_workflows.cli import main; main()"]
    done = subprocess.run([*command, "plan", "demo-bert"], cwd=tmp_path, capture_output=True, text=True)
    assert "bert-mlm" in done.stdout
    assert not {"torch", "transformers"} & set(done.stderr.split())


def test_only_the_files_that_loading_needs_are_read():
    others = ["flax_model.msgpack", "modeling_own.py", "training_args.bin", "checkpoint-5/config.json"]
    assert needed_files([*FILES, *others], "it") == FILES
    assert needed_files([*FILES, "model.safetensors"], "it") == [*FILES[:2], "model.safetensors"]
    with pytest.raises(UserError, match="several models"):
        needed_files([f"{folder}/{name}" for folder in "ab" for name in FILES], "it")
    with pytest.raises(UserError, match="no tokenizer"):
        needed_files(["config.json", "model.safetensors"], "it")
