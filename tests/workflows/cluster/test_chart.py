"""What the chart renders, and what its template does when played through."""

import tomllib

import pytest
import yaml

from tests.support.argo import Run, main_of, pretend
from tests.support.kube import CHART, helm
from trialvec.runtime.stages import STAGES
from trialvec_workflows.cluster.template import template

STORE = {"store": {"bucket": "work"}}
WORKFLOW = {
    "metadata": {"name": "run"},
    "spec": {"workflowTemplateRef": {"name": "trialvec"}, "arguments": {}},
}


def rendered(**values):
    done = helm("template", "trialvec", CHART, values=STORE | values)
    assert done.returncode == 0, done.stderr
    return {found["kind"]: found for found in yaml.load_all(done.stdout, yaml.CSafeLoader)}


def played(execute=pretend, **values):
    return Run(WORKFLOW, rendered(**values)["WorkflowTemplate"], execute)


def pods(**values):
    return {attempt.stage: attempt.pod for attempt in played(**values).attempts}


def variables(pod):
    return {found["name"]: found.get("value") for found in main_of(pod)["env"]}


def failing(stage, *statuses):
    """Gives each stage two shards, and ends this stage's attempts with these statuses before any succeeds."""
    left = iter(statuses)

    def execute(pod, outputs):
        status = next(left, 0) if f"--stage={stage}" in main_of(pod)["args"] else 0
        return status, "", "", dict.fromkeys(outputs, "2")

    return execute


def test_only_the_download_pod_gets_pubmeds_key_and_only_from_a_secret():
    keys = {
        stage: found["valueFrom"]
        for stage, pod in pods(pubmed={"existingSecret": "ncbi"}).items()
        for found in main_of(pod)["env"]
        if found["name"] == "NCBI_API_KEY"
    }
    assert keys == {"download": {"secretKeyRef": {"name": "ncbi", "key": "NCBI_API_KEY"}}}
    plain = {"env": [{"name": "NCBI_API_KEY", "value": "key"}]}
    assert helm("template", "trialvec", CHART, values=STORE | plain).returncode != 0


def test_the_committed_template_is_what_hera_writes():
    committed = yaml.safe_load((CHART / "files" / "workflow-template.yaml").read_bytes())

    assert committed == template(), "run make chart"


def test_with_default_values_the_chart_installs_the_template_that_a_dry_run_prints():
    installed = rendered()["WorkflowTemplate"]["spec"]

    assert installed["arguments"]["parameters"][0] == {"name": "store", "value": "s3://work"}
    installed["arguments"]["parameters"][0]["value"] = ""
    assert installed == template()["spec"]


def test_the_chart_names_the_images_that_make_builds():
    version = tomllib.loads((CHART.parents[1] / "pyproject.toml").read_text())["project"]["version"]

    images = {stage: main_of(pod)["image"] for stage, pod in pods().items()}

    assert images == {stage: f"trialvec/{stage}:{version}" for stage in ("plan", *STAGES)}
    assert yaml.safe_load((CHART / "Chart.yaml").read_bytes())["appVersion"] == version
    assert helm("lint", "--strict", CHART, values=STORE).returncode == 0


def test_every_stage_runs_after_those_it_needs():
    order = played().stages

    assert order[0] == "plan"
    assert all(order.index(need) < order.index(name) for name in STAGES for need in STAGES[name].needs)


@pytest.mark.parametrize("status", [1, 64, 137, 143, -1])
def test_a_lost_pod_is_retried_with_more_memory_up_to_the_largest_pod(status):
    run = played(failing("fit", *[status] * 4), stages={"fit": {"memoryGi": 10}}, largestPod={"memoryGi": 35})

    sizes = [main_of(found.pod)["resources"] for found in run.attempts if found.stage == "fit"]
    assert [size["limits"]["memory"] for size in sizes] == ["10Gi", "20Gi", "30Gi", "35Gi", "35Gi", "10Gi"]
    assert all(size["requests"]["memory"] == size["limits"]["memory"] for size in sizes)
    assert run.phase == "Succeeded"


@pytest.mark.parametrize(("statuses", "attempts"), [([2], 2), ([3], 2), ([1, 1], 3)])
def test_a_shard_that_fails_for_good_lets_the_next_run_and_fails_the_run(statuses, attempts):
    run = played(failing("fit", *statuses), retries=1)

    assert run.stages.count("fit") == attempts
    last = [attempt for attempt in run.attempts if attempt.stage == "fit"][-1]
    assert (last.status, "report" in run.stages, run.phase) == (0, False, "Failed")


def test_parallelism_is_on_the_dag_around_each_fan_out():
    templates = rendered(stages={"fit": {"parallelism": 7}})["WorkflowTemplate"]["spec"]["templates"]

    bounds = {
        found["dag"]["tasks"][0]["template"]: found["parallelism"]
        for found in templates
        if "parallelism" in found
    }

    assert set(bounds) == set(STAGES)
    assert (bounds["fit"], bounds["bert-mlm"], bounds["cohort"]) == (7, 4, 20)


@pytest.mark.parametrize(("enabled", "expected"), [(True, {"bert-mlm", "bert-extract"}), (False, set())])
def test_a_pod_is_told_of_a_gpu_just_when_it_asks_for_one(enabled, expected):
    found = pods(gpu={"enabled": enabled, "resource": "amd.com/gpu", "nodeSelector": {"pool": "gpu"}})

    assert {name for name in found if variables(found[name]).get("TRIALVEC_GPU") == "1"} == expected
    assert {
        name for name in found if "amd.com/gpu" in main_of(found[name])["resources"]["limits"]
    } == expected
    assert {name for name in found if {"nodeSelector", "tolerations"} & set(found[name]["spec"])} == expected


def test_a_gpu_pod_stays_within_a_gpu_node_and_ignores_the_cpu_nodes_selector():
    values = {
        "stages": {"default": {"nodeSelector": {"type": "c6i"}}},
        "gpu": {"nodeSelector": {"pool": "gpu"}},
    }
    run = played(failing("bert-mlm", 137, 137), **values)

    tries = [found.pod for found in run.attempts if found.stage == "bert-mlm"][:3]
    assert [main_of(pod)["resources"]["limits"]["memory"] for pod in tries] == ["10Gi", "12Gi", "12Gi"]
    assert all(f"--retries={number}" in main_of(pod)["args"] for number, pod in enumerate(tries))
    assert tries[0]["spec"]["nodeSelector"] == {"pool": "gpu"}
    assert run.attempts[-1].pod["spec"]["nodeSelector"] == {"type": "c6i"}


def test_a_sites_volumes_identity_and_registry_reach_its_pods():
    values = {
        "data": {"existingClaim": "sources", "paths": {"records": "/data/mimic"}},
        "modelCache": {"existingClaim": "hub"},
        "image": {"repository": "registry.example.org/team", "tag": "abc", "pullSecrets": ["pull"]},
        "serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": "role"}},
        "argo": {"patchExecutor": False, "instanceId": "research"},
    }
    objects, found = rendered(**values), pods(**values)

    def claims(stage):
        return [
            each["persistentVolumeClaim"]
            for each in found[stage]["spec"]["volumes"]
            if "emptyDir" not in each
        ]

    assert claims("fit") == claims("report") == []
    assert claims("records") == [{"claimName": "sources", "readOnly": True}]
    assert claims("bert-mlm") == [*claims("records"), {"claimName": "hub"}]
    assert variables(found["bert-mlm"])["HF_HOME"] == "/models"
    assert variables(found["plan"])["TRIALVEC_DATA"] == '{"records":"/data/mimic"}'
    assert main_of(found["fit"])["image"] == "registry.example.org/team/fit:abc"
    assert found["fit"]["spec"]["imagePullSecrets"] == [{"name": "pull"}]
    assert "envFrom" not in main_of(found["fit"])
    assert objects["ServiceAccount"]["metadata"]["annotations"] == {"eks.amazonaws.com/role-arn": "role"}
    assert "podSpecPatch" not in objects["WorkflowTemplate"]["spec"]
    assert "research" in objects["WorkflowTemplate"]["metadata"]["labels"].values()


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"store": {"bucket": ""}}, "set store.bucket"),
        ({"store": {"bucket": "s3://work"}}, "bucket"),
        ({"store": {"bucket": "work", "endpoint": "https://key:secret@host"}}, "endpoint"),
        ({"shedules": {}}, "shedules"),
        ({"stages": {"fitt": {"cpu": 2}}}, "stages.fitt is no stage"),
        ({"stages": {"fit": {"memoryGi": "8Gi"}}}, "memoryGi"),
        ({"data": {"paths": {"records": "/home/me/mimic"}}}, "records"),
        ({"data": {"paths": {"records": "/data/mimic"}}}, "set data.existingClaim"),
        ({"env": [{"name": "AWS_SECRET_ACCESS_KEY", "value": "secret"}]}, "env"),
        ({"schedules": {"monthly": {"experiment": "full", "cron": "monthly"}}}, "cron"),
        ({"schedules": {"m" * 44: {"experiment": "full", "cron": "@monthly"}}}, "52 characters"),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, named):
    done = helm("template", "trialvec", CHART, values=STORE | values)

    assert done.returncode != 0
    assert named in done.stderr
