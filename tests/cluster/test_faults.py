"""Whatever strikes a run, it gives the results of an unbroken one, or fails at once and says why."""

import json
import re
import time
from pathlib import Path

import pytest

from tests.cluster.site import local_metrics, main_of, worker_of
from tests.support.kube import until
from tests.support.product import sets

SMALL = sets(
    simulate="{patients: 900, trials: 80}",
    fasttext="{dimensions: 4, epochs: 1}",
    outcomes="icu_readmission",  # whose fits are light enough to share one pod
    arms="none,neutral,weighted",
    seeds__embedding=2,
)


@pytest.fixture(scope="module")
def site(install):
    site = install()
    site.file = site.upload(Path(__file__).with_name("slow.py"))
    site.watch(site.submit("demo", *SMALL))
    return site


def slow(site, case):
    estimator = {"name": "slow", "class": "slow.Slow", "file": site.file, "kind": "classification"}
    return ["demo", *SMALL, f"--set=estimators={json.dumps([estimator | {'params': {'case': case}}])}"]


@pytest.fixture(scope="module")
def unbroken(site, tmp_path_factory):
    return local_metrics(tmp_path_factory.mktemp("unbroken"), *slow(site, ""))


@pytest.fixture
def fitting(site, request):
    """The name of a run that has finished one of its six slow fits."""
    before = len(site.stored("done/fit"))
    name = site.submit(*slow(site, request.node.name))
    until(lambda: len(site.stored("done/fit")) > before)
    return name


def retries(shown, stage):
    return int(re.search(rf"^ *{stage} .* (\d+) *$", shown, re.MULTILINE)[1])


def memory(pods):
    return [main_of(pod)["resources"]["limits"]["memory"] for pod in pods]


def test_a_deleted_pod_comes_back_no_larger_and_skips_what_it_had_done(site, fitting, unbroken, tmp_path):
    site.kubectl("delete", "pod", site.pods(fitting, "fit")[0]["metadata"]["name"])

    assert retries(site.watch(fitting), "fit") == 1
    assert memory(site.pods(fitting, "fit")) == ["1Gi"]
    assert 0 < site.run("logs", fitting, "--stage=fit").stdout.count(": done in") < 6
    assert site.metrics(tmp_path, fitting) == unbroken


def test_a_worker_that_is_killed_as_for_memory_comes_back_with_more(site, fitting, unbroken, tmp_path):
    worker_of(fitting, "fit").kill()  # as the kernel would, if this node enforced limits

    assert retries(site.watch(fitting), "fit") == 1
    assert memory(site.pods(fitting, "fit")) == ["1Gi", "2Gi"]
    assert "probably for memory, during: fit slow" in site.run("logs", fitting, "--failed").stdout
    assert site.metrics(tmp_path, fitting) == unbroken


def test_the_store_may_be_away_for_a_minute(site, fitting, unbroken, tmp_path):
    with site.cluster.without("minio"):
        time.sleep(60)

    assert retries(site.watch(fitting), "fit") >= 1
    assert set(memory(site.pods(fitting, "fit"))) == {"1Gi"}
    assert site.metrics(tmp_path, fitting) == unbroken


def test_the_controller_may_restart_and_submit_says_when_it_is_away(site, fitting, unbroken, tmp_path):
    with site.cluster.without("argo"):
        later = site.run("submit", "demo", *SMALL)
        until(lambda: site.pods(fitting, "fit")[0]["status"]["phase"] == "Succeeded")

    assert "waits: Argo's controller has not taken it up" in later.stderr
    assert retries(site.watch(fitting), "fit") == 0
    assert site.metrics(tmp_path, fitting) == unbroken
    assert "Succeeded" in site.watch(re.match(r"Run (\S+):", later.stdout)[1])


def test_a_stopped_run_goes_on_from_its_finished_work(site, fitting, unbroken, tmp_path, request):
    site.run("stop")
    assert "Stopped with strategy 'Stop'" in site.watch(fitting, status=3)
    until(lambda: not worker_of(fitting, "fit"))
    assert "has already ended: Failed" in site.run("stop").stdout

    again = site.submit(*slow(site, request.node.name))
    site.watch(again)

    assert site.stages(again) == ["plan", "plan", "fit", "report"]
    assert 0 < site.run("logs", again, "--stage=fit").stdout.count(": started") < 6
    assert site.metrics(tmp_path, again) == unbroken


def test_a_failing_estimator_is_not_retried_and_stops_no_other(site, tmp_path):
    before = len(site.stored("done/fit"))
    *options, estimators = slow(site, "broken")
    name = site.submit(*options, estimators.replace("[", '["RidgeClassifier", '), "--set=arms=none")

    shown = site.watch(name, status=3)

    assert re.search(r"fit, failed: .*2 of 3 tasks failed. The first: fit slow .*ZeroDivisionError", shown)
    assert site.stages(name) == ["plan", "plan", "fit"]
    assert len(site.stored("done/fit")) == before + 1
    assert "has no results (Failed)" in site.run("results", name, cwd=tmp_path, status=2).stderr
    assert f"{name} demo stopped" in " ".join(site.run("store", "size", "--release=study").stdout.split())


@pytest.mark.parametrize(
    ("content", "stages", "cause"),
    [(None, ["plan"], "does not exist"), ("a,b\n1,2\n", ["plan", "records"], "has no column")],
)
def test_a_users_error_is_not_retried(site, tmp_path, content, stages, cause):
    path = f"s3://{site.bucket.name}/absent"
    if content:
        (tmp_path / "other.csv").write_text(content)
        path = site.upload(tmp_path / "other.csv")
    name = site.submit("demo", *SMALL, f"--set=records.path={path}")

    shown = site.watch(name, status=3)

    assert f"Run {name}: Failed" in shown
    assert re.search(f"{stages[-1]}, failed: .*{cause}", shown)
    assert site.stages(name) == stages


def test_a_schedule_fires_by_itself_and_never_beside_its_last_run(site, unbroken, tmp_path):
    keys = [option.removeprefix("--set=") for option in slow(site, "scheduled")[1:]]
    schedule = {"experiment": "demo", "cron": "* * * * *", "set": keys}
    site.upgrade(schedules={"often": schedule})

    def fired():
        return site.get("workflows", "--selector=workflows.argoproj.io/cron-workflow=study-often")["items"]

    name = until(fired)[0]["metadata"]["name"]
    worker = until(lambda: worker_of(name, "fit"))
    worker.suspend()
    time.sleep(75)  # past the next time to fire
    assert len(fired()) == 1
    site.upgrade(schedules={"often": schedule | {"suspend": True}})
    worker.resume()
    site.watch(name)

    assert site.metrics(tmp_path, "demo") == site.metrics(tmp_path, name) == unbroken
    assert f"Run {name}," in site.run("results", "demo", "--out=fetched", cwd=tmp_path).stdout
    site.upgrade()
    until(lambda: not fired())
    assert site.metrics(tmp_path, name) == unbroken, "results outlive their Workflow"
