"""What the chart renders. tests/cluster shows what Argo makes of it."""

import json
import tomllib

import pytest
import yaml

from tests.support.kube import CHART, helm
from trialvec.runtime.stages import STAGES
from trialvec_workflows.cluster.template import template

STORE = {"store": {"bucket": "work"}}


def rendered(**values):
    done = helm("template", "trialvec", CHART, values=STORE | values)
    assert done.returncode == 0, done.stderr
    return {found["kind"]: found for found in yaml.load_all(done.stdout, yaml.CSafeLoader)}


def pods(**values):
    templates = rendered(**values)["WorkflowTemplate"]["spec"]["templates"]
    return {found["name"]: found for found in templates if "container" in found}


def main_of(pod):
    return pod["container"]


def variables(pod):
    return {found["name"]: found.get("value") for found in main_of(pod)["env"]}


def inputs(pod):
    return {found["name"]: found["default"] for found in pod["inputs"]["parameters"]}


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


def test_a_stages_bounds_reach_the_plan_pod_and_none_passes_the_largest_pod():
    stages = {"fit": {"cpu": 8, "diskGi": 3}, "report": {"leastMemoryGi": 20}}
    found = pods(stages=stages, largestPod={"cpu": 4, "memoryGi": 30})

    bounds = json.loads(variables(found["plan"])["TRIALVEC_BOUNDS"])
    assert bounds["fit"] == {"cpu": 4, "leastMemoryGi": 1, "memoryGi": 30, "diskGi": 3}
    assert bounds["report"] == {"cpu": 1, "leastMemoryGi": 20, "memoryGi": 20, "diskGi": 10}
    assert inputs(found["plan"]) == {"later": "false", "cpu": "1", "memory": "1", "disk": "1", "most": "30"}


def test_argos_own_containers_have_resources_for_a_quota():
    spec = rendered(argo={"executorResources": {"limits": {"memory": "1Gi"}}})["WorkflowTemplate"]["spec"]

    patch = json.loads(spec["podSpecPatch"])
    for container in (*patch["initContainers"], *patch["containers"]):
        assert container["resources"]["limits"] == {"cpu": "500m", "memory": "1Gi"}
        assert container["resources"]["requests"].keys() == {"cpu", "memory"}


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
    found = pods(
        gpu={
            "enabled": enabled,
            "resource": "amd.com/gpu",
            "nodeSelector": {"pool": "gpu"},
            "runtimeClassName": "amd",
        }
    )

    assert {name for name in found if variables(found[name]).get("TRIALVEC_GPU") == "1"} == expected
    assert {
        name for name in found if main_of(found[name]).get("resources") == {"limits": {"amd.com/gpu": "1"}}
    } == expected
    assert {
        name for name in found if json.loads(found[name]["podSpecPatch"]).get("runtimeClassName") == "amd"
    } == expected
    assert {name for name in found if {"nodeSelector", "tolerations"} & set(found[name])} == expected


def test_a_gpu_pod_stays_within_a_gpu_node_and_ignores_the_cpu_nodes_selector():
    values = {
        "stages": {"default": {"nodeSelector": {"type": "c6i"}}},
        "gpu": {"nodeSelector": {"pool": "gpu"}},
    }
    found = pods(**values)

    assert (inputs(found["bert-mlm"])["most"], inputs(found["fit"])["most"]) == ("12", "56")
    assert found["bert-mlm"]["nodeSelector"] == {"pool": "gpu"}
    assert found["report"]["nodeSelector"] == {"type": "c6i"}


def test_a_sites_volumes_identity_and_registry_reach_its_pods():
    values = {
        "data": {"existingClaim": "sources", "paths": {"records": "/data/mimic"}},
        "modelCache": {"existingClaim": "hub"},
        "image": {"repository": "registry.example.org/team", "tag": "abc", "pullSecrets": ["pull"]},
        "serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": "role"}},
        "argo": {"patchExecutor": False, "instanceId": "research"},
    }
    objects, found = rendered(**values), pods(**values)

    spec = objects["WorkflowTemplate"]["spec"]

    def claims(stage):
        mounted = {mount["name"] for mount in main_of(found[stage])["volumeMounts"]}
        return [
            each["persistentVolumeClaim"]
            for each in spec["volumes"]
            if each["name"] in mounted - {"tmp", "shm"}
        ]

    assert claims("download") == claims("report") == []
    # An estimator's file may lie there too.
    assert claims("records") == claims("fit") == [{"claimName": "sources", "readOnly": True}]
    assert claims("bert-mlm") == [*claims("records"), {"claimName": "hub"}]
    assert variables(found["bert-mlm"])["HF_HOME"] == "/models"
    assert variables(found["plan"])["TRIALVEC_DATA"] == '{"records":"/data/mimic"}'
    assert main_of(found["fit"])["image"] == "registry.example.org/team/fit:abc"
    assert spec["imagePullSecrets"] == [{"name": "pull"}]
    assert "envFrom" not in main_of(found["fit"])
    assert objects["ServiceAccount"]["metadata"]["annotations"] == {"eks.amazonaws.com/role-arn": "role"}
    assert "podSpecPatch" not in spec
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
