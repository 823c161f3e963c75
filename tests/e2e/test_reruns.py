"""One result, however the work was divided, broken off or added to."""

import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from tests.support.here import run_here
from tests.support.product import TRIALVEC, in_process, refusal, sets, trialvec
from tests.support.study import finished, small_experiment
from trialvec.results import tables
from trialvec.runtime.locations import open_store

EXPERIMENT = """
outcomes: [los, readmission]
arms: [none, weighted, shuffled]
estimators: [MLPClassifier, {name: LGBMRegressor, params: {n_estimators: 10}}]
trials: {path: files/trials}
documents: {path: files/documents}
records: {path: files/records}
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    in_process("simulate", folder / "files", "--patients", 400, "--trials", 100)
    run_here(small_experiment(folder, EXPERIMENT), "--out", "out", cwd=folder)
    return folder


@pytest.fixture
def copy(first, tmp_path):
    return shutil.copytree(first, tmp_path / "copy")


def metrics(folder):
    return (folder / "out" / "metrics.csv").read_bytes()


def ran(folder, *options):
    before = finished(folder / ".trialvec")
    run_here("study.yaml", "--out", "out", *options, cwd=folder)
    return Counter(task.partition("/")[0] for task in finished(folder / ".trialvec") - before)


def test_files_written_by_simulate_are_still_called_simulated(first):
    assert "simulated" in (first / "out" / "report.html").read_text().splitlines()[0]


def test_more_workers_with_store_and_records_on_s3_give_the_same_metrics(first, tmp_path, bucket):
    store = open_store(bucket)
    for path in filter(Path.is_file, shutil.copytree(first / "files/records", tmp_path / "up").rglob("*")):
        store.put(f"mimic/{path.relative_to(tmp_path / 'up')}", path)
    options = ["--workers", 3, "--store", f"{bucket}/store", *sets(records__path=f"{bucket}/mimic")]
    trialvec("run", first / "study.yaml", "--out", "out", *options, cwd=tmp_path)
    assert metrics(tmp_path) == metrics(first)


def test_a_killed_run_leaves_no_process_and_resumes(first, tmp_path):
    def stopped_after(stage, number):
        run = subprocess.Popen([TRIALVEC, "run", first / "study.yaml", "--workers", "2"], cwd=tmp_path)
        while not any(task.startswith(stage) for task in finished(tmp_path / ".trialvec")):
            assert run.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(run.pid).children(recursive=True)
        os.kill(run.pid, number)
        run.wait()
        _, left = psutil.wait_procs(workers, timeout=5)
        assert [worker for worker in left if worker.status() != psutil.STATUS_ZOMBIE] == []
        return run.returncode

    assert stopped_after("cohort", signal.SIGTERM) == 143
    assert stopped_after("wordvec-train", signal.SIGKILL) == -9
    assert "has no results yet" in refusal("results", cwd=tmp_path)
    left = finished(first / ".trialvec") - finished(tmp_path / ".trialvec")
    assert (
        f", {len(left)} to run" in trialvec("run", first / "study.yaml", "--out", "out", cwd=tmp_path).stdout
    )
    assert metrics(tmp_path) == metrics(first)


def test_adding_an_estimator_runs_only_its_own_fits(copy):
    assert ran(copy) == {}
    assert f"path: {copy / 'files/records'}" in (copy / "out/resolved-experiment.yaml").read_text()
    before = tables(copy / "out")["metrics"]
    bayes = "{name: bayes, class: sklearn.naive_bayes.GaussianNB, kind: classification}"
    (copy / "study.yaml").write_text((copy / "study.yaml").read_text().replace("[MLP", f"[{bayes}, MLP"))
    assert ran(copy) == {"fit": 3 * 2, "report": 1}
    after = tables(copy / "out")["metrics"]
    assert after[after["estimator"] != "bayes"].reset_index(drop=True).equals(before)


def test_editing_a_file_reruns_what_depends_on_it(copy):
    (copy / "files/records/hosp/notes.txt").write_text("edited")
    assert set(ran(copy, *sets(outcomes="readmission"))) == {
        "records",
        "cohort",
        "wordvec-extract",
        "fit",
        "report",
    }
    assert not (copy / "out/figures/forest-los-fasttext.svg").exists()


def test_a_damaged_artifact_is_named_and_made_again(first, copy):
    (path,) = copy.glob(".trialvec/artifacts/report/*/*/metrics.csv")
    path.write_text("damaged")
    assert "metrics.csv of task report/" in refusal("run", "study.yaml", "--out", "out", cwd=copy)
    assert ran(copy) == {"report": 1}
    assert metrics(copy) == metrics(first)
