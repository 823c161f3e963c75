"""The stored Workflow's own commands, sharing nothing but S3, give what a local run gives."""

import os

import pytest

from tests.support.argo import Kubelet, main_of
from tests.support.product import refusal, trialvec
from tests.support.submitting import metrics, play, site_over_s3, submit
from trialvec.runtime.locations import open_store

SMALL = ["simulate.patients=900", "simulate.trials=80", "seeds.embedding=1", "arms=none,neutral,weighted"]
# Setting this variable runs the demos at their own size.
KEYS = [] if os.environ.get("TRIALVEC_TEST_WHOLE") else SMALL
SETS = [f"--set={key}" for key in KEYS]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return metrics(tmp_path_factory.mktemp("local"), "run", "demo", *SETS)


@pytest.fixture(scope="module")
def finished(clusters, minio):
    """A site where the demo has run, with two cores in each `fit` pod."""
    with pytest.MonkeyPatch.context() as patch:
        site = site_over_s3(clusters(), minio, patch, stages={"fit": {"cpu": 2}})
        site.run = play(site, submit("demo", *SETS))
        assert site.run.phase == "Succeeded", site.run.failures
        yield site


def test_a_submitted_demo_gives_the_local_metrics(finished, local, tmp_path):
    assert metrics(tmp_path, "results", finished.run.name) == local


def test_plan_foretells_the_pods(finished, tmp_path):
    rows = [line.split() for line in trialvec("plan", "demo", *SETS, cwd=tmp_path).stdout.splitlines()]

    assert rows[0][-1] == "pods"
    pods = {row[0]: int(row[-1]) for row in rows[2:]}
    assert pods.pop("total") == len(finished.run.stages) - 1
    assert pods == {stage: finished.run.stages.count(stage) for stage in finished.run.stages[1:]}


def test_finished_work_starts_no_pod(finished):
    run = play(finished, submit("demo", *SETS))

    assert (run.phase, run.stages) == ("Succeeded", ["plan"])


def test_a_failed_fit_stops_no_other_is_not_retried_and_is_named(finished, minio, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio["AWS_ENDPOINT_URL"])
    before = open_store(finished.store).finished()
    keys = "estimators=[{name: RidgeClassifier, grid: {alpha: [-1, 1, 2]}}]"
    one_fit_each = ["--set=outcomes=readmission", "--set=arms=none", "--set=seeds.embedding=1"]
    name = submit("demo", *SETS, f"--set={keys}", *one_fit_each)
    run = play(finished, name)

    assert run.phase == "Failed"
    assert [(attempt.stage, attempt.status) for attempt in run.attempts] == [("plan", 0), ("fit", 2)]
    assert len(open_store(finished.store).finished() - before) == 2
    shown = trialvec("status", "--watch", status=3).stdout
    assert "1 of 3 tasks failed. The first: fit RidgeClassifier for readmission" in shown
    assert "'alpha' parameter" in shown
    assert "has no results (Failed)" in refusal("results", name, cwd=tmp_path)
    size = trialvec("store", "size", f"--namespace={finished.namespace}").stdout
    assert f"{name} demo stopped" in " ".join(size.split())


def test_a_plan_pod_that_is_lost_at_its_end_can_run_again(finished):
    kubelet, statuses = Kubelet(finished), iter([137])

    def flaky(pod, outputs):
        status, *rest = kubelet(pod, outputs)
        return next(statuses, status), *rest

    run = play(finished, submit("demo", *SETS), flaky)

    assert (run.phase, run.stages) == ("Succeeded", ["plan", "plan"])


def test_a_chart_of_other_stages_is_refused_by_the_plan_pod(finished):
    pod = finished.run.attempts[0].pod
    main = main_of(pod)
    other = pod | {"spec": {"containers": [main | {"args": [*main["args"], "--layout=other"]}]}}

    status, _, message, _ = Kubelet(finished)(other, {})

    assert status == 2
    assert "the chart and the images have different stages" in message


def test_a_schedule_gives_the_local_metrics(clusters, minio, local, monkeypatch, tmp_path):
    schedule = {"experiment": "demo", "cron": "0 2 1 * *", "set": KEYS}
    site = site_over_s3(clusters(), minio, monkeypatch, schedules={"monthly": schedule})
    spec = site.get("cronworkflow", "study-monthly")["spec"]
    metadata = spec["workflowMetadata"] | {"name": "study-monthly-1798768800"}
    workflow = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": metadata}
    site.create(workflow | {"spec": spec["workflowSpec"]})

    run = play(site, metadata["name"])

    assert run.phase == "Succeeded", run.failures
    assert metrics(tmp_path, "results", "demo") == local
    site.kubectl("delete", "workflow", metadata["name"])
    assert metrics(tmp_path, "results") == local
