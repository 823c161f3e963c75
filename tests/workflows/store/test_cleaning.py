"""`store size` and `store clean`, on stores that are laid out by hand."""

import pytest
from typer.testing import CliRunner

from trialvec.runtime import lineage
from trialvec.runtime.errors import Failure, UserError
from trialvec.runtime.locations import open_store
from trialvec.runtime.store import record_name
from trialvec.runtime.task import Plan, Record, Task
from trialvec_workflows.cli import app
from trialvec_workflows.store import cleaning, runs

WINNER, LOSER = "1" * 32, "2" * 32


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    top = request.getfixturevalue("bucket") if request.param == "s3" else tmp_path
    return open_store(f"{top}/store")


def task(letter):
    return f"fit/{letter * 32}"


def add_run(store, name, letters, done, ended=True):
    """A run of the experiment that its name begins with, and with a task for each letter."""
    tasks = {task(letter): Task(stage="fit", key=letter * 32, label="") for letter in letters}
    runs.start(store, name, Plan(name=name.partition("-")[0], code={}, tasks=tasks, reports={}))
    for letter in done:
        record = Record(prefix=f"artifacts/{task(letter)}/{WINNER}", files={}, seconds=0, cpu_seconds=0)
        store.create(f"{record.prefix}/file", bytes(10_000))
        store.create(record_name(task(letter)), record.model_dump_json().encode())
    if ended:
        store.create(runs.ended_name(name), b"")


def command(store, *words):
    done = CliRunner().invoke(app, ["store", *words, f"--store={store.location}"], catch_exceptions=False)
    return " ".join(done.stdout.split())


def removed_by(store, *options):
    before = set(store.names(""))
    command(store, "clean", *options)
    assert set(store.names("")) == before
    command(store, "clean", *options, "--delete")
    return before - set(store.names(""))


def test_size_is_given_by_kind_and_by_run(store):
    add_run(store, "x-1", "ab", done="ab")
    add_run(store, "x-2", "bcde", done="cd", ended=False)

    shown = command(store, "size")

    assert "artifacts of fit 40.0 kB" in shown
    assert "x-2 x may be running 31." in shown
    assert "x-1 x finished 20." in shown
    assert shown.split()[-2].startswith("10.")


def test_by_default_only_leavings_go(store):
    add_run(store, "x-1", "abc", done="ab")
    leavings = {
        f"artifacts/{task('a')}/{LOSER}/file",
        f"artifacts/{task('c')}/{LOSER}/file",
        f"artifacts/{task('f')}/{LOSER}/deep/file",
        f"checkpoints/{task('a')}/1.safetensors",
        f"checkpoints/{task('f')}/1.safetensors",
        "scratch/trialvec-x_1k93zq/file",
    }
    to_resume_from = f"checkpoints/{task('c')}/1.safetensors"
    of_the_user = {
        "notes.txt",
        "artifacts/fit/mine/a",
        "checkpoints/epoch/3/a",
        "scratch/trialvec-notes/b",
        "runs/mine/a",
    }
    for name in {*leavings, to_resume_from, *of_the_user, "pins/a/1", "hashes/a"}:
        store.create(name, b"x")

    assert removed_by(store) == leavings


def test_a_users_files_among_the_runs_stay(store):
    add_run(store, "x-1", "a", done="a")
    for name in ("runs/x-1/notes.txt", "runs/x-1/shards/fit/0.json", "runs/x-1/workflow"):
        store.create(name, b"x")
    removed_by(store, "--drop=x-1")
    assert list(store.names("runs")) == ["x-1/notes.txt"]

    add_run(store, "x-2", "a", done="a")
    store.create("runs/cleaning/notes.txt", b"x")
    with pytest.raises(UserError, match="runs/cleaning is yours"):
        command(store, "clean", "--delete")
    assert store.read("runs/cleaning/notes.txt") == b"x"


def test_keep_counts_finished_runs_of_each_experiment(store):
    add_run(store, "y-1", "a", done="a")
    add_run(store, "x-1", "abc", done="bc")
    add_run(store, "x-2", "cd", done="d")
    add_run(store, "x-3", "ef", done="e")

    removed_by(store, "--keep=1")

    assert list(runs.starts(store)) == ["y-1", "x-2", "x-3"]
    assert store.finished() == set(map(task, "acde"))
    assert set(store.names("artifacts")) == {f"{task(letter)}/{WINNER}/file" for letter in "acde"}


def test_a_run_that_may_be_running_keeps_everything_until_it_is_said_to_have_stopped(store):
    add_run(store, "x-1", "ab", done="a", ended=False)
    add_run(store, "x-2", "c", done="c")
    at_work = {f"artifacts/{task('b')}/{LOSER}/file", "scratch/trialvec-a0b1c2d3/file"}
    for name in at_work:
        store.create(name, b"x")

    assert removed_by(store, "--keep=1") == set()
    with pytest.raises(UserError, match="x-1 may be running"):
        command(store, "clean", "--drop=x-1", "--delete")
    assert removed_by(store, "--stopped=x-1") == at_work
    removed_by(store, "--stopped=x-1", "--drop=x-1")
    assert store.finished() == {task("c")}


def test_each_sources_latest_snapshot_stays_though_no_kept_run_needs_it(store):
    add_run(store, "x-1", "abcd", done="abc")
    add_run(store, "x-2", "e", done="e")
    store.create(f"checkpoints/{task('d')}/page-1", b"of an unfinished download")
    days = {"a": "one/2026-01-31", "b": "one/2026-02-01", "c": "two/2026-01-01", "d": "two/2026-03-01"}
    for letter, day in days.items():
        store.create(f"snapshots/{day}", task(letter).encode())

    removed_by(store, "--keep=1")

    assert store.finished() == set(map(task, "be"))
    assert list(store.names("checkpoints")) == [f"{task('d')}/page-1"]


def test_a_cleaning_that_is_cut_short_leaves_no_record_without_its_files(tmp_path, monkeypatch):
    store = open_store(str(tmp_path))
    add_run(store, "x-1", "abc", done="abc")
    add_run(store, "x-2", "d", done="d")
    delete = type(store).delete

    def failing(self, name):
        delete(self, name)
        if name.startswith("artifacts"):
            raise Failure("lost")

    with monkeypatch.context() as patch, pytest.raises(Failure, match="lost"):
        patch.setattr(type(store), "delete", failing)
        command(store, "clean", "--keep=1", "--delete")

    assert store.finished() == {task("d")}
    command(store, "clean", "--delete")
    assert list(store.names("artifacts")) == [f"{task('d')}/{WINNER}/file"]


def test_no_run_starts_during_a_cleaning(store):
    with cleaning.alone(store), pytest.raises(Failure, match="is being cleaned"):
        add_run(store, "x-1", "a", done="")
    add_run(store, "x-2", "a", done="a")


def test_a_folder_that_is_no_store_and_a_run_that_is_none_are_refused(store):
    store.create(f"artifacts/{task('a')}/{LOSER}/file", b"x")
    for words in (["size"], ["clean", "--delete"]):
        with pytest.raises(UserError, match="is no trialvec store"):
            command(store, *words)
    assert len(store.names("")) == 1

    add_run(store, "demo-1", "a", done="a")
    with pytest.raises(UserError, match="did you mean 'demo-1'"):
        command(store, "clean", "--drop=demo1", "--delete")


def reuse(store, letter, earlier):
    """Makes the first task's record one that points at the second's artifact, and gives that one a key."""
    key = f"fit/{earlier * 31}0"
    made = Record(
        prefix=f"artifacts/{task(earlier)}/{WINNER}", files={}, seconds=0, cpu_seconds=0, second_key=key
    )
    store.create(lineage.offer_name(key), made.model_dump_json().encode())
    if letter:
        lineage.publish(store, task(letter), made.model_copy(update={"reused": True}))


def test_what_a_kept_run_points_at_stays_and_counts_as_its_own(store):
    add_run(store, "x-1", "ab", done="ab")
    add_run(store, "x-2", "c", done="")
    reuse(store, "c", "a")
    reuse(store, None, "b")
    store.create(f"artifacts/{task('c')}/{LOSER}/file", b"of an attempt that died")

    removed_by(store, "--keep=1")

    assert set(store.names("artifacts")) == {f"{task('a')}/{WINNER}/file"}
    assert set(store.names("keys")) == {f"fit/{'a' * 31}0.json"}
    assert "x-2 x finished 10." in command(store, "size")
    add_run(store, "x-3", "d", done="d")
    removed_by(store, "--keep=1")
    assert {name.partition("/")[0] for name in store.names("")} == {"artifacts", "done", "runs", "started"}
    assert set(store.names("artifacts")) == {f"{task('d')}/{WINNER}/file"}


def test_what_a_running_run_may_yet_reuse_stays(store):
    add_run(store, "x-1", "ab", done="ab")
    reuse(store, None, "a")
    add_run(store, "x-2", "c", done="", ended=False)

    removed_by(store, "--drop=x-1")

    assert set(store.names("artifacts")) == {f"{task('a')}/{WINNER}/file"}
    assert len(store.names("keys")) == 1
