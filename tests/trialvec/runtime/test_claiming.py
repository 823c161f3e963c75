"""Which places become a store."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.folders import contents, first_store, state, write
from tests.support.product import in_process
from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import open_store


@pytest.mark.parametrize("command", ["run", "count", "plan"])
@pytest.mark.parametrize(
    "files",
    [
        {"notes.txt": "mine"},
        {"runs/one/plan.json": "{}", "scratch/trialvec-analysis/a": "mine"},
        {"artifacts/.gitignore": "*.pt\n"},
        {"scratch/.gitignore": "*\n"},
        {".git/HEAD": "ref: refs/heads/main"},
    ],
    ids=min,
)
def test_a_folder_with_other_content_is_left_as_it_is(tmp_path, monkeypatch, files, command):
    monkeypatch.chdir(write(tmp_path, files))
    before = state(tmp_path)
    with pytest.raises(UserError, match=r"holds files of yours, such as .* set --store to a new"):
        in_process(command, "demo", "--store=.")
    assert state(tmp_path) == before


def test_a_file_or_a_broken_link_is_no_store(tmp_path):
    write(tmp_path, {"file": "mine"})
    (tmp_path / "link").symlink_to("gone")
    before = state(tmp_path)
    for name in ("file", "file/store", "link"):
        with pytest.raises(UserError, match="cannot write the store"):
            in_process("plan", "demo", "--store", tmp_path / name)
    assert state(tmp_path) == before


def test_a_new_volume_is_as_good_as_empty_and_a_store_may_gain_neighbours(tmp_path):
    (tmp_path / "lost+found").mkdir()
    open_store(str(tmp_path)).claim()
    write(tmp_path, {"notes.txt": "mine"})
    open_store(str(tmp_path)).claim()
    assert contents(tmp_path)["notes.txt"] == "mine"


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_runs_may_make_one_store_at_once(tmp_path, request, kind):
    top = request.getfixturevalue("bucket") if kind == "s3" else tmp_path
    stores = [open_store(f"{top}/store") for _ in range(4)]

    def begin(store):
        store.claim()
        return store.create("runs/one/plan.json", str(id(store)).encode())

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(begin, stores)) == 1


@pytest.mark.parametrize("without", [[], ["started", "runs", "done", "artifacts"]], ids=["ran", "planned"])
def test_a_store_of_the_first_release_is_taken_even_amid_a_users_files(tmp_path, without):
    store = write(first_store(tmp_path), {"notes.txt": "mine"})
    for name in without:
        shutil.rmtree(store / name)
    assert "Not ready" not in in_process("plan", "demo", "--store", store)

    before = state(write(store, {"checkpoints/model.pt": "mine"}))
    with pytest.raises(UserError, match="checkpoints is yours"):
        in_process("plan", "demo", "--store", store)
    assert state(store) == before


def test_a_prefix_is_refused_only_where_a_users_objects_have_the_stores_names(bucket):
    objects = open_store(bucket)
    for name in ("a/sources/trials.csv", "b/runs/one/log"):
        objects.create(name, b"mine")

    open_store(f"{bucket}/a").claim()
    with pytest.raises(UserError, match="holds files of yours in runs/"):
        open_store(f"{bucket}/b").claim()

    assert list(objects.names("b")) == ["runs/one/log"]
    objects.create("b/started/20270102T163752571247_tiny", b"")
    open_store(f"{bucket}/b").claim()
