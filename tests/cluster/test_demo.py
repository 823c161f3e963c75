"""The first steps of docs/cluster.md, with the chart's default sizes, in a namespace with a quota."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster.site import local_metrics, main_of
from tests.support.kube import CHART
from tests.support.product import trialvec

QUOTA = {
    f"{kind}.{what}": most
    for kind in ("requests", "limits")
    for what, most in [("cpu", "8"), ("memory", "8Gi")]
}


@pytest.fixture(scope="module")
def site(install):
    site = install(podLabels={"team": "trials"}, podAnnotations={"sidecar.istio.io/inject": "false"})
    site.create({"kind": "ResourceQuota", "metadata": {"name": "quota"}, "spec": {"hard": QUOTA}})
    done = subprocess.run(
        [
            "make",
            "submit",
            "EXP=demo",
            "ARGS=",
            "--old-file=.venv/cluster",
            f"BIN={Path(sys.executable).parent}",
        ],
        cwd=CHART.parents[1],
        env=os.environ | {"KUBECONFIG": site.kubeconfig},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    site.name = re.search(r"Run (\S+): submitted", done.stdout)[1]
    site.watched = site.run("status", "--watch").stdout
    return site


def test_status_follows_the_run_to_the_pods_that_plan_foretells(site, tmp_path):
    _, _, *planned, _ = map(str.split, trialvec("plan", "demo", cwd=tmp_path).stdout.splitlines())
    pods = {"plan": "2"} | {row[0]: row[-1] for row in planned}

    assert f"Run {site.name}: Running" in site.watched
    _, _, *rows, last = site.watched.partition(f"Run {site.name}: Succeeded\n")[2].splitlines()
    assert list(map(str.split, rows)) == [[stage, n, n, "0", "0", "0", "0"] for stage, n in pods.items()]
    assert last == f"Get its report with: trialvec results {site.name}"


def test_logs_name_each_task_of_a_stage(site):
    log = site.run("logs", "--stage=cohort").stdout

    assert re.fullmatch(r"== \S+ \(Succeeded\)\n(cohort (los|readmission): (started|done in .*)\n){4}", log)


def test_the_demos_pods_fit_a_small_node_and_carry_the_sites_labels(site):
    for pod in site.pods(site.name):
        asked = main_of(pod)["resources"]["requests"]
        assert asked == {"cpu": "1", "memory": "1Gi", "ephemeral-storage": "1Gi"}
        assert pod["metadata"]["labels"]["team"] == "trials"
        assert pod["metadata"]["annotations"]["sidecar.istio.io/inject"] == "false"


def test_the_metrics_are_those_of_a_local_run(site, tmp_path):
    assert site.metrics(tmp_path) == local_metrics(tmp_path, "demo")


def test_finished_work_starts_no_pod(site):
    name = site.submit("demo")
    site.watch(name)

    assert site.stages(name) == ["plan"]
