"""The one definition of the workflow, in Hera. `make chart` writes it into the chart.

Here it has the chart's default values, over which the chart lays a site's own.
"""

import json
from typing import Any

import yaml
from hera.workflows import DAG, Container, Parameter, Task, WorkflowTemplate
from hera.workflows import models as m

from trialvec.runtime.errors import TaskFailed, UserError
from trialvec.runtime.stages import GPU_PROMISED, STAGES
from trialvec_workflows.bundled import CHART_VALUES
from trialvec_workflows.cluster import request
from trialvec_workflows.cluster.planning import LAYOUT
from trialvec_workflows.cluster.pod import BOUNDS_VARIABLE, DATA_VARIABLE, LATER_PODS, PLAN
from trialvec_workflows.cluster.shard import Killed
from trialvec_workflows.cluster.sizing import LATER, Bounds, Size
from trialvec_workflows.cluster.workflow import LABELS, STAGE_LABEL

NAME = "trialvec"
USER = 10001  # as in images/Dockerfile
DAY = 86_400
OUTPUTS = "/tmp/outputs"
MESSAGE = "/dev/termination-log"
UNPRIVILEGED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
AS_HELM: dict[str, Any] = {"separators": (",", ":"), "sort_keys": True}  # writes JSON
# Only a pod that was killed for memory comes back larger, or evictions could make it too large to place.
MEMORY = (
    "{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * "
    f"(asInt(lastRetry.exitCode) == {Killed.status} ? int(2 ** asInt(retries)) : 1))"
    "}}Gi"
)

Values = dict[str, Any]


def template() -> dict[str, Any]:
    values = yaml.safe_load(CHART_VALUES.read_bytes())
    pods = {stage: _shard_pod(stage, values) for stage in STAGES}
    fan_outs = {stage: _fan_out(stage, pod, values) for stage, pod in pods.items()}
    plan = _plan_pod(values)

    def stages(names: list[str], planner: str) -> list[Task]:
        return [
            Task(
                name=name,
                template=fan_outs[name],
                depends=" && ".join([planner, *(need for need in STAGES[name].needs if need in names)]),
                arguments={"pods": "{{tasks." + planner + ".outputs.parameters." + name + "}}"},
            )
            for name in names
        ]

    # Each DAG has one leaf, which any failure leaves out: so the run ends as failed.
    early = [stage for stage in STAGES if stage not in LATER]
    sizing = Task(name="size", template=plan, arguments={"later": "true"})
    later = DAG(name="later", fail_fast=False, tasks=[sizing, *stages(list(LATER), sizing.name)])
    rest = Task(
        name="rest",
        template=later,
        depends=" && ".join([PLAN, *early]),
        when="{{tasks.plan.outputs.parameters." + LATER_PODS + "}} > 0",
    )
    study = DAG(
        name="study", fail_fast=False, tasks=[Task(name=PLAN, template=plan), *stages(early, PLAN), rest]
    )
    executor = {"securityContext": UNPRIVILEGED, "resources": values["argo"]["executorResources"]}
    return WorkflowTemplate(
        name=NAME,
        labels=LABELS,
        entrypoint=study.name,
        templates=[study, later, plan, *fan_outs.values(), *pods.values()],
        arguments={"store": "", "request": request.named("demo"), "refresh": "false"},
        service_account_name=NAME,
        security_context=m.PodSecurityContext(
            run_as_non_root=True,
            run_as_user=USER,
            run_as_group=USER,
            fs_group=USER,
            fs_group_change_policy="OnRootMismatch",
            seccomp_profile=m.SeccompProfile(type="RuntimeDefault"),
        ),
        pod_spec_patch=json.dumps(
            {"initContainers": [{"name": "init"} | executor], "containers": [{"name": "wait"} | executor]},
            **AS_HELM,
        ),
        pod_metadata=m.Metadata(labels=LABELS),
        volumes=[
            m.Volume(name="tmp", empty_dir=m.EmptyDirVolumeSource()),
            m.Volume(name="shm", empty_dir=m.EmptyDirVolumeSource(medium="Memory")),
        ],
        pod_gc=m.PodGC(strategy="OnPodSuccess", delete_delay_duration="10m"),
        active_deadline_seconds=values["mostDays"] * DAY,
        ttl_strategy=m.TTLStrategy(seconds_after_completion=values["keepDays"] * DAY),
    ).to_dict()


def _fan_out(stage: str, pod: Container, values: Values) -> DAG:
    """`parallelism` bounds a fan-out only from the DAG around it. With no shard, the DAG just succeeds."""
    shards = Task(
        name="shard",
        template=pod,
        arguments={name: "{{item." + name + "}}" for name in ("shard", *Size._fields)},
        with_param="{{inputs.parameters.pods}}",
    )
    return DAG(
        name=f"{stage}-shards",
        inputs=[Parameter(name="pods")],
        parallelism=_settings(stage, values)["parallelism"],
        fail_fast=False,
        tasks=[shards],
    )


def _plan_pod(values: Values) -> Container:
    options = {
        "request": "{{workflow.parameters.request}}",
        "refresh": "{{workflow.parameters.refresh}}",
        "uid": "{{workflow.uid}}",
        "layout": LAYOUT,
        "outputs": OUTPUTS,
        "later": "{{inputs.parameters.later}}",
    }
    bounds = {stage: _bounds(stage, values).model_dump(by_alias=True) for stage in STAGES}
    variables = {DATA_VARIABLE: "{}", BOUNDS_VARIABLE: json.dumps(bounds, **AS_HELM)}
    outputs = [
        Parameter(name=name, value_from=m.ValueFrom(path=f"{OUTPUTS}/{name}"))
        for name in (*STAGES, LATER_PODS)
    ]
    return _pod(PLAN, values, options, variables, {"later": "false"}, outputs=outputs)


def _shard_pod(stage: str, values: Values) -> Container:
    options = {
        "shard": "{{inputs.parameters.shard}}",
        "cores": "{{inputs.parameters.cpu}}",
        "retries": "{{retries}}",
    }
    return _pod(stage, values, options, {}, {"shard": "0"})


def _pod(
    stage: str,
    values: Values,
    own: dict[str, str],
    variables: dict[str, str],
    inputs: dict[str, str],
    **more: Any,
) -> Container:
    """Its size comes in as inputs, whose defaults are the stage's bounds. `most` is the memory on a retry."""
    bounds, most = _bounds(stage, values), values["largestPod"]["memoryGi"]
    if stage in STAGES and STAGES[stage].gpu:
        most = min(most, max(bounds.memory_gi, values["gpu"]["mostMemoryGi"]))
        variables = variables | {GPU_PROMISED: "1"}
        more["resources"] = m.ResourceRequirements(limits={values["gpu"]["resource"]: "1"})
        more["tolerations"] = [m.Toleration(**toleration) for toleration in values["gpu"]["tolerations"]]
    size = {"cpu": bounds.cpu, "memory": bounds.memory_gi, "disk": bounds.disk_gi, "most": most}
    limits = {"cpu": "{{inputs.parameters.cpu}}", "memory": MEMORY}
    resources = {"limits": limits, "requests": limits | {"ephemeral-storage": "{{inputs.parameters.disk}}Gi"}}
    options = {"stage": stage, "store": "{{workflow.parameters.store}}", "run": "{{workflow.name}}"}
    return Container(
        name=stage,
        image=f"{values['image']['repository']}/{stage}:{values['image']['tag']}",
        image_pull_policy=values["image"]["pullPolicy"],
        command=["python", "-m", "trialvec_workflows.cluster.pod"],
        args=[f"--{name}={value}" for name, value in (options | own | {"message": MESSAGE}).items()],
        inputs=[Parameter(name=name, default=str(value)) for name, value in (inputs | size).items()],
        env=[m.EnvVar(name=name, value=value) for name, value in ({"HOME": "/tmp"} | variables).items()],
        labels={STAGE_LABEL: stage},
        security_context=m.SecurityContext(**UNPRIVILEGED, read_only_root_filesystem=True),
        volume_mounts=[
            m.VolumeMount(name="tmp", mount_path="/tmp"),
            m.VolumeMount(name="shm", mount_path="/dev/shm"),
        ],
        retry_strategy=m.RetryStrategy(
            retry_policy="Always",  # the default misses a deleted pod
            limit=str(values["retries"]),
            # Argo waits this out even before it decides against a retry, so the first wait is short.
            backoff=m.Backoff(duration="2s", factor="5", cap="10m"),
            expression=f"asInt(lastRetry.exitCode) not in [{UserError.status}, {TaskFailed.status}]",
        ),
        pod_spec_patch=json.dumps({"containers": [{"name": "main", "resources": resources}]}, **AS_HELM),
        **more,
    )


def _bounds(stage: str, values: Values) -> Bounds:
    own, largest = _settings(stage, values), values["largestPod"]
    own["memoryGi"] = max(own["memoryGi"], own["leastMemoryGi"])
    return Bounds.model_validate(own | {key: min(own[key], most) for key, most in largest.items()})


def _settings(stage: str, values: Values) -> Values:
    return values["stages"]["default"] | values["stages"].get(stage, {})


if __name__ == "__main__":
    print("# Written by `make chart` from trialvec_workflows/cluster/template.py. Do not edit.")
    print(yaml.safe_dump(template(), sort_keys=False, width=1000), end="")
