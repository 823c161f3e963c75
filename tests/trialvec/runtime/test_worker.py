"""A source that changes while it is read leaves nothing in the store."""

import os
import threading
from contextlib import contextmanager

import pytest

from trialvec.runtime.errors import UserError
from trialvec.runtime.listing import fetch_source, list_source
from trialvec.runtime.locations import open_store
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker
from trialvec_workflows.plan import experiments, resolve
from trialvec_workflows.store import runs

# An estimator's file is a source too, and this one can act at the very moment that its task is at work.
REWRITES_ITSELF = """
import os, pathlib
from sklearn.linear_model import LogisticRegression as Mine

path = pathlib.Path(__file__)
was, times = path.read_bytes(), path.stat()
path.write_text("rewritten")
path.write_bytes(was)
os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
"""


@pytest.mark.parametrize("then", ["", "raise ValueError('half a file')"])
def test_a_local_file_that_is_rewritten_and_put_back_during_its_task(tiny_copy, tmp_path, then):
    store, file = open_store(str(tiny_copy / ".trialvec")), tmp_path / "mine.py"
    file.write_text(REWRITES_ITSELF + then)
    plan = runs.find(store, None).plan
    fit = next(task for task in plan.tasks.values() if task.stage == "fit")
    own = {
        "settings": fit.settings | {"estimator": "mine.Mine"},
        "sources": {"class": list_source(str(file))},
    }
    task, before = Task(**fit.model_dump() | own | {"key": "own"}), set(store.names(""))

    with pytest.raises(UserError, match=r"mine\.py changed after planning"):
        Worker(store, plan.code, tmp_path).run(task)

    assert set(store.names("")) == before


@pytest.mark.parametrize("size", [10, 9 << 20])  # a large object comes in parts
def test_an_object_that_is_rewritten_and_put_back_around_its_download(bucket, tmp_path, size):
    def put(letter):
        other.client.put_object(Bucket=other.bucket, Key="table.csv", Body=letter * size)

    other, reader = open_store(bucket), open_store(bucket)
    put(b"a")
    source = list_source(f"{bucket}/table.csv")
    assert fetch_source(source, "", tmp_path).read_bytes() == b"a" * size

    reader.client.meta.events.register("before-call.s3.GetObject", lambda **_: put(b"b"))
    reader.client.meta.events.register("after-call.s3.GetObject", lambda **_: put(b"a"))
    path = reader.fetch_if(source.stamps[""], "table.csv", tmp_path)
    assert path is None or path.read_bytes() == b"a" * size

    put(b"b")
    with pytest.raises(UserError, match=r"table\.csv changed after planning"):
        fetch_source(source, "", tmp_path)


@contextmanager
def being_written(path):
    def write():
        with path.open("r+b", buffering=0) as file:
            while not stop.wait(0.001):
                os.pwrite(file.fileno(), os.urandom(8), 0)

    stop, writer = threading.Event(), threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stop.set()
        writer.join()


def test_a_file_that_changes_while_it_is_hashed_is_not_remembered(tmp_path):
    path, store = tmp_path / "trials.csv", open_store(str(tmp_path / "store"))
    path.touch()
    os.truncate(path, 200 << 20)
    study = experiments.load("demo", [f"trials.path={path}"])

    with being_written(path), pytest.raises(UserError, match=r"trials\.csv changed after planning"):
        resolve.resolve(study, store)

    assert not store.names("hashes")
