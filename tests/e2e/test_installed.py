"""The chart and the commands against a real API server, with no controller. tests/cluster has the rest."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE

import pytest
import yaml

from tests.support.kube import ARGO_VERSIONS, CHART, Site
from tests.support.needs import free_port
from tests.support.product import TRIALVEC, in_process, refusal, trialvec

DATA = {"trials": "s3://data/aact", "documents": "s3://data/pubmed", "records": "s3://data/mimic"}
VALUES = {
    "store": {"bucket": "work", "existingSecret": "s3"},
    "data": {"paths": DATA},
    "gpu": {"nodeSelector": {"pool": "gpu"}},
    "schedules": {"monthly": {"experiment": "race-bert", "cron": "0 2 1 * *", "timezone": "Europe/London"}},
}


@pytest.fixture(scope="module")
def installed(clusters):
    return Site(clusters(), VALUES)


@pytest.fixture
def site(installed, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", installed.kubeconfig)
    return installed


@pytest.fixture(scope="module", autouse=True)
def making(clusters):
    """By Argo's version, a site and its `make submit`, which waits for a controller as other tests run."""
    make = [
        "make",
        "submit",
        "EXP=race-bert",
        "--old-file=.venv/cluster",
        f"BIN={Path(sys.executable).parent}",
    ]
    with ExitStack() as stack:

        def started(version):
            site = Site(clusters(version), VALUES)
            # An administrator whose context names another namespace, where there is one release.
            variables = os.environ | {"KUBECONFIG": site.cluster.admin if version < "v4" else site.kubeconfig}
            process = subprocess.Popen(
                make, cwd=CHART.parents[1], env=variables, stdout=PIPE, stderr=PIPE, text=True
            )
            return site, stack.enter_context(process)

        yield {version: started(version) for version in ARGO_VERSIONS}


def submit(*arguments):
    """The run's name. The command is stopped as it waits for a controller, and the run stays submitted."""
    with subprocess.Popen([TRIALVEC, "submit", *arguments], stdout=PIPE, text=True) as command:
        line = command.stdout.readline()
        command.terminate()
    return re.match(r"Run (\S+): submitted", line)[1]


def rights(site, account):
    listed = site.kubectl("auth", "can-i", "--list", f"--as=system:serviceaccount:{site.namespace}:{account}")
    return {" ".join(line.split()) for line in listed.stdout.splitlines()}


def test_a_schedule_has_a_time_zone_never_overlaps_and_refreshes(site):
    spec = site.get("cronworkflow", "study-monthly")["spec"]

    assert (spec["schedules"], spec["timezone"]) == (["0 2 1 * *"], "Europe/London")
    assert spec["concurrencyPolicy"] == "Forbid"
    assert {"name": "refresh", "value": "true"} in spec["workflowSpec"]["arguments"]["parameters"]


def test_status_and_stop_follow_a_run(site):
    name = submit("demo", "--set=name=My study")

    assert "controller has not taken it up" in trialvec("status", "My study").stdout
    assert "stopping" in trialvec("stop", name).stdout
    assert site.get("workflow", name)["spec"]["shutdown"] == "Stop"
    assert f"did you mean '{name}'" in refusal("status", name[:-1])


def test_results_takes_the_later_of_a_local_and_a_submitted_run(site, tiny_copy):
    name = submit("demo", "--set=name=tiny")
    site.patch("workflow", name, {"status": {"phase": "Running"}})

    for command in (["results"], ["export", "tiny"]):
        assert f"run {name} has no results (Running)" in refusal(*command, cwd=tiny_copy)

    (started,) = tiny_copy.glob(".trialvec/started/2*")
    started.rename(started.with_name(f"9{started.name[1:]}"))
    assert "Report: " in trialvec("results", cwd=tiny_copy).stdout


def test_submit_catches_what_would_fail_later_and_sends_nothing(site, tmp_path):
    before = len(site.get("workflows")["items"])
    (tmp_path / "mimic").mkdir()

    assert "did you mean 'seeds'" in refusal("submit", "demo", "--set=seed.embedding=1")
    assert f"pods cannot read {tmp_path}/mimic" in refusal(
        "submit", "demo", "--set=records.path=mimic", cwd=tmp_path
    )
    assert "data.existingClaim" in refusal("submit", "demo", "--set=records.path=/data/mimic")
    assert "pods share nothing but S3" in refusal("submit", "demo", "--store=folder")
    assert "pods share nothing but S3" in refusal("submit", "demo", "--store=s3://work/{{workflow.name}}")
    assert "has no release other" in refusal("submit", "demo", "--release=other")
    assert "ask for the release's user Role" in refusal("submit", "demo", "--namespace=default")
    assert len(site.get("workflows")["items"]) == before


def test_submit_says_when_there_is_no_cluster_or_no_argo(site, clusters, monkeypatch, tmp_path):
    closed = (
        Path(site.kubeconfig).read_text().replace(site.cluster.address, f"https://127.0.0.1:{free_port()}")
    )
    (tmp_path / "closed").write_text(closed)

    for kubeconfig, cause in [
        (tmp_path / "none", "no cluster is set up"),
        (tmp_path / "closed", "no cluster answers at https://127.0.0.1"),
        (clusters(None).admin, "the cluster has no Argo Workflows"),
    ]:
        monkeypatch.setenv("KUBECONFIG", str(kubeconfig))
        assert cause in refusal("submit", "demo")


def test_upgrade_changes_what_submit_finds_and_uninstall_leaves_the_runs(clusters, monkeypatch):
    site = Site(clusters(), {"store": {"bucket": "work"}})
    monkeypatch.setenv("KUBECONFIG", site.kubeconfig)
    assert "race-bert needs data: --set records.path" in refusal("submit", "race-bert")

    data = {"existingClaim": "sources", "paths": DATA}
    site.helm("upgrade", "study", CHART, "--reset-then-reuse-values", values={"data": data})
    name = submit("race-bert", "--set=records.path=/data/mimic")
    site.helm("install", "second", CHART, values={"store": {"bucket": "work"}})
    assert "there are several releases" in refusal("submit", "demo")
    site.helm("uninstall", "study", "second")

    assert [found["metadata"]["name"] for found in site.get("workflows")["items"]] == [name]
    monkeypatch.setenv("KUBECONFIG", site.cluster.admin)
    assert "has no release of trialvec" in refusal("submit", "demo", f"--namespace={site.namespace}")


@pytest.mark.parametrize("version", ARGO_VERSIONS)
def test_helm_install_and_make_submit_pass_strict_validation_with_least_privilege(making, version):
    site, make = making[version]

    printed, errors = make.communicate()

    assert make.returncode == 0, errors
    assert "with the store s3://work\n" in printed
    assert "records: s3://data/mimic\n" in printed
    assert "waits: Argo's controller has not taken it up" in errors
    (stored,) = site.get("workflows")["items"]
    assert stored["spec"]["workflowTemplateRef"] == {"name": "study"}

    # Helm itself only warns of an unknown field, so its objects go through a strict create too.
    asked = ["helm", "get", "manifest", "study", f"--namespace={site.namespace}"]
    chart = subprocess.run(
        [*asked, f"--kubeconfig={site.cluster.admin}"], capture_output=True, check=True
    ).stdout
    printed = in_process("submit", "full", "--dry-run")
    for manifest in [*yaml.load_all(chart, yaml.CSafeLoader), *yaml.load_all(printed, yaml.CSafeLoader)]:
        manifest["metadata"]["name"] += "-2"
        site.create(manifest, "--dry-run=server")
    manifest["spec"]["argumentz"] = {}
    assert "unknown field" in site.create(manifest, "--dry-run=server", check=False).stderr

    assert rights(site, "study") - rights(site, "nobody") == {
        "workflowtaskresults.argoproj.io [] [] [create patch]"
    }
    as_pod = f"--as=system:serviceaccount:{site.namespace}:study"
    result = {"apiVersion": "argoproj.io/v1alpha1", "kind": "WorkflowTaskResult", "metadata": {"name": "pod"}}
    site.create(result, as_pod)
    assert "Forbidden" in site.kubectl("get", "secrets", as_pod, check=False).stderr
