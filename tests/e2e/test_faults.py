"""A run that meets a fault names it, leaves no process and no report, and keeps its finished work."""

import os
import shutil
import signal

import pytest

from tests.support.product import refusal, trialvec
from tests.support.running import held, start
from tests.support.study import finished
from tests.support.trouble import fill, relay, small_disk
from trialvec.runtime.locations import open_store
from trialvec.runtime.store import FolderStore


def cause(run, status):
    ended, errors = run.end()
    (line,) = errors.splitlines()
    assert ended == status, line
    assert [path.parent.name for path in run.folder.glob("out/**/report.html")] == ["earlier-report"]
    assert not list(run.folder.glob("out/*.csv"))
    return line


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        (lambda run: os.killpg(run.process.pid, signal.SIGINT), 130, "stopped by Ctrl-C"),
        (lambda run: run.process.terminate(), 143, "stopped by SIGTERM"),
        # As the kernel does when memory runs out.
        (lambda run: os.kill(run.worker, signal.SIGKILL), 1, "for memory, during: fit troubled"),
        (lambda run: run.go(), 1, "fold 0 ran out of memory"),
    ],
    ids=["Ctrl-C", "SIGTERM", "worker killed", "allocation refused"],
)
def test_a_run_that_is_cut_short(tiny_study, tiny_copy, fault, status, words):
    with held(tiny_copy, then="allocate") as run:
        fault(run)
        assert words in cause(run, status)

    store = tiny_copy / ".trialvec"
    assert finished(store) == finished(tiny_study / ".trialvec")
    assert not list(store.glob("scratch/trialvec-*"))
    assert len(list(store.glob("runs/*/ended"))) == 2
    assert "earlier-report until this one's is ready" in run.printed


def test_a_full_disk_is_named_and_can_be_cleaned(tiny_copy, tmp_path):
    with small_disk(tmp_path / "disk", "4m") as disk:
        store = shutil.copytree(tiny_copy / ".trialvec", disk / "store")
        before, (first,) = finished(store), store.glob("runs/tiny-*")
        with held(tiny_copy, "--store", store) as run:
            fill(disk)
            run.go()
            assert f"the disk of {store}/scratch is full" in cause(run, 1)
        assert finished(store) == before

        errors = trialvec("results", first.name, "--store", store, "--out", disk / "out", status=1).stderr
        assert "is full" in errors
        assert not list((disk / "out").iterdir())

        (second,) = set(store.glob("runs/tiny-*")) - {first}
        trialvec("store", "clean", "--store", store, "--drop", first.name, "--drop", second.name, "--delete")
        assert shutil.disk_usage(disk).free > 200_000


@pytest.mark.parametrize(
    ("fault", "status", "words"), [("drop", 1, "cannot be reached"), ("deny", 2, "AccessDenied in PutObject")]
)
def test_s3_that_fails_in_the_middle(tiny_copy, bucket, minio, fault, status, words):
    local, store = FolderStore(tiny_copy / ".trialvec"), open_store(bucket)
    for name in local.names(""):
        store.put(name, local.root / name)

    with relay(minio["AWS_ENDPOINT_URL"]) as server:
        way = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_address[1]}", "AWS_MAX_ATTEMPTS": "1"}
        with held(tiny_copy, "--store", bucket, **way) as run:
            server.fault = fault
            run.go()
            line = cause(run, status)

    assert bucket in line
    assert words in line
    assert store.finished() == local.finished()


def test_a_damaged_input_is_named_and_only_its_task_is_forgotten(tiny_copy):
    store = tiny_copy / ".trialvec"
    before, (path,) = finished(store), store.glob("artifacts/cohort/*/*/examples.parquet")
    path.write_bytes(path.read_bytes()[:-1])

    line = refusal(
        "run", "tiny.yaml", "--out=out", "--workers=1", "--set=estimators=RidgeClassifier", cwd=tiny_copy
    )

    assert f"examples.parquet of task cohort/{path.parents[1].name} is damaged" in line
    assert before - finished(store) == {f"cohort/{path.parents[1].name}"}
    assert not (tiny_copy / "out/report.html").exists()
    assert "has no results yet" in refusal("results", cwd=tiny_copy)


def test_two_runs_on_one_store_and_one_out_both_end_with_the_whole_report(tiny_study, tiny_copy):
    store = tiny_copy / ".trialvec"
    for top in ("done", "artifacts"):
        for stage in ("fit", "report"):
            shutil.rmtree(store / top / stage)

    both = [start(tiny_copy), start(tiny_copy)]

    assert [(run.communicate()[1], run.returncode) for run in both] == [("", 0)] * 2
    assert (tiny_copy / "out/metrics.csv").read_bytes() == (tiny_study / "out/metrics.csv").read_bytes()
    assert not (tiny_copy / "out/earlier-report").exists()
    assert len(list(store.glob("artifacts/*/*/*"))) == len(finished(tiny_study / ".trialvec"))


def test_cleaning_beside_a_run_takes_nothing_from_it(tiny_copy):
    store = tiny_copy / ".trialvec"
    before, (first,) = finished(store), store.glob("runs/tiny-*")
    with held(tiny_copy) as run:
        printed = trialvec("store", "clean", "--drop", first.name, "--delete", cwd=tiny_copy).stdout
        run.go()
        assert run.end() == (0, "")

    assert "may be running, so all of it stays" in printed
    assert [task.partition("/")[0] for task in before - finished(store)] == ["report"]
    assert ",troubled," in (tiny_copy / "out/metrics.csv").read_text()
