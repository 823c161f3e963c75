"""What an experiment's named sources download, and which snapshot it takes."""

import json
from datetime import UTC, date, datetime

import pytest

from tests.support.services import serving
from trialvec.runtime.code import installed_version
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import FolderStore
from trialvec.study.downloads import Download
from trialvec_workflows.plan.experiments import load
from trialvec_workflows.plan.planner import plan
from trialvec_workflows.plan.resolve import resolve


@pytest.fixture
def services():
    with serving() as found:
        yield found


@pytest.fixture
def downloads(tmp_path, services):
    def downloads(name, *options, refresh=False, version_of=installed_version):
        study = load(name, [f"urls={json.dumps(services.urls)}", "arms=neutral", *options])
        tasks = plan(study, resolve(study, FolderStore(tmp_path / "store"), version_of, refresh)).tasks
        found = [task for task in tasks.values() if task.stage == "download"]
        return {task.settings["source"]["name"]: task for task in found}

    yield downloads
    assert not services.requests, "planning needs no network"


def test_what_experiments_download_and_that_a_path_replaces_it(downloads, tmp_path):
    (tmp_path / "own.csv").write_text("own")
    own = {
        role: f"{role}.path={tmp_path}/own.csv" for role in ("trials", "documents", "records", "vocabulary")
    }

    assert set(downloads("open-race")) == {"registry", "uci-diabetes", "icd9-titles"}
    assert set(downloads("open-race", own["records"], own["trials"])) == {"registry", "icd9-titles"}
    assert set(downloads("open-race", *own.values())) == set(downloads("demo")) == set()
    assert set(downloads("race-fasttext", own["records"])) == {"registry", "pubmed"}
    assert set(downloads("race-fasttext", own["records"], own["documents"])) == {"registry"}
    assert "icd9-titles" in downloads("race-fasttext", "records.source=UCI-diabetes")
    assert set(downloads("audit")) == {"registry", "pubmed", "terminologies"}
    assert set(downloads("open-gender")) == {"registry", "uci-diabetes", "terminologies"}
    assert set(downloads("gender", own["records"])) == {"registry", "pubmed", "terminologies"}


def test_a_snapshot_outlasts_upgrades_until_it_is_refreshed(downloads, tmp_path):
    def day(task):
        return Download(**task.settings["source"]).day

    first = downloads("open-race")
    assert day(first["registry"]) == datetime.now(UTC).date()
    store, folder = (
        FolderStore(tmp_path / "store"),
        Download(**first["registry"].settings["source"]).snapshots,
    )
    for earlier, task in {"2023-12-31": "finished", "2024-05-06": "broken", "2025-01-01": "cleaned"}.items():
        store.create(f"{folder}/{earlier}", f"download/{task}".encode())
    store.create("done/download/finished.json", b"{}")
    store.create("checkpoints/download/broken/registry/0", b"page")

    kept = downloads("open-race")
    assert day(kept["registry"]) == date(2024, 5, 6)
    assert kept["registry"].key != first["registry"].key
    assert kept["uci-diabetes"] == first["uci-diabetes"]
    assert downloads("open-race", version_of=lambda library: "99") == kept
    assert downloads("open-race", refresh=True) == first


def test_what_release_0_1_0_downloaded_is_still_used_until_it_is_refreshed(tmp_path):
    """The folders and keys are those that the release gives, for 2026-01-02."""
    snapshots = {
        "157453154fbb4a61a7797875bd702410": "download/9fb89642eac412f7b39deab2e4b5c22e",
        "1fe3911cb5ad14079ce938350c79c6b3": "download/76bddc4a5b09fcaa5557a72b87114c44",
    }
    terminologies = "download/cc0c5625d8dde9e2928f292db4f247fc"
    store, study = FolderStore(tmp_path), load("audit", [])
    for folder, task in snapshots.items():
        store.create(f"snapshots/{folder}/2026-01-02", task.encode())
        store.create(f"done/{task}.json", b"{}")

    assert plan(study, resolve(study, store)).tasks.keys() >= {*snapshots.values(), terminologies}

    anew = resolve(study, store, refresh=True).downloads
    (registry,) = (found for found in anew.values() if found.name == "registry")
    assert "nctIdAliases" in registry.registry.parameters["fields"]
    store.create(f"{registry.snapshots}/{registry.day}", b"download/new")
    store.create("done/download/new.json", b"{}")
    assert registry in resolve(study, store).downloads.values()


def test_an_address_may_hold_no_secret():
    with pytest.raises(UserError, match=r"urls\.pubmed: write https://HOST/PATH") as raised:
        load("demo", ["urls.pubmed=https://me:secret@127.0.0.1/eutils"])
    assert "secret" not in str(raised.value)
