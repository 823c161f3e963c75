"""Whatever happens to the attempts at a task, one whole artifact is left."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.attempt import SIZES, TASK
from trialvec.runtime.artifact import Artifact
from trialvec.runtime.locations import open_store


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    return open_store(request.getfixturevalue("bucket") if request.param == "s3" else str(tmp_path / "store"))


def worked(store, tmp_path, *arguments):
    """An attempt that has done the work, and waits for a line before it uploads."""
    attempt = subprocess.Popen(
        [sys.executable, "-m", "tests.support.attempt", store.location, *arguments],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    )
    assert attempt.stdout.readline() == b"worked\n"
    return attempt


def finish(*attempts):
    for attempt in attempts:
        attempt.stdin.write(b"\n")
    return [(attempt.communicate(), attempt.returncode)[1] for attempt in attempts]


def contents(store, tmp_path):
    artifact = Artifact(store, TASK.id, tmp_path)
    return {name: artifact.path(name).read_bytes() for name in artifact.record.files}


def whole(letter):
    return {name: letter * size for name, size in SIZES.items()}


def test_two_workers_at_once_leave_the_files_of_one(store, tmp_path):
    assert finish(worked(store, tmp_path, "a"), worked(store, tmp_path, "b")) == [0, 0]

    assert store.finished() == {TASK.id}
    assert contents(store, tmp_path) in (whole(b"a"), whole(b"b"))
    assert len(list(store.names("artifacts"))) == len(SIZES)


def test_a_worker_killed_in_its_upload_publishes_nothing_and_the_retry_is_whole(store, tmp_path):
    assert finish(worked(store, tmp_path, "a", "die")) == [-signal.SIGKILL]
    assert 0 < len(list(store.names("artifacts"))) < len(SIZES)
    assert store.finished() == set()

    assert finish(worked(store, tmp_path, "b")) == [0]
    assert contents(store, tmp_path) == whole(b"b")
