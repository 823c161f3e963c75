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
from trialvec_workflows.cluster.pod import PLAN
from trialvec_workflows.cluster.workflow import DATA_VARIABLE, LABELS, STAGE_LABEL

NAME = "trialvec"
USER = 10001  # as in images/Dockerfile
DAY = 86_400
COUNTS = "/tmp/counts"
MESSAGE = "/dev/termination-log"
UNPRIVILEGED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}

Values = dict[str, Any]


def template() -> dict[str, Any]:
    values = yaml.safe_load(CHART_VALUES.read_bytes())
    pods = {stage: _shard_pod(stage, values) for stage in STAGES}
    fan_outs = {stage: _fan_out(stage, pod, values) for stage, pod in pods.items()}
    plan = _plan_pod(values)
    # The only leaf is the report, which a failure leaves out: so the run ends as failed.
    study = DAG(
        name="study",
        fail_fast=False,
        tasks=[
            Task(name=PLAN, template=plan),
            *(
                Task(
                    name=name,
                    template=fan_outs[name],
                    depends=" && ".join((PLAN, *stage.needs)),
                    arguments={"shards": "{{tasks.plan.outputs.parameters." + name + "}}"},
                )
                for name, stage in STAGES.items()
            ),
        ],
    )
    executor = {"securityContext": UNPRIVILEGED}
    return WorkflowTemplate(
        name=NAME,
        labels=LABELS,
        entrypoint=study.name,
        templates=[study, plan, *fan_outs.values(), *pods.values()],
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
            {"initContainers": [{"name": "init"} | executor], "containers": [{"name": "wait"} | executor]}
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
        arguments={"shard": "{{item}}"},
        with_sequence=m.Sequence(count="{{inputs.parameters.shards}}"),
    )
    return DAG(
        name=f"{stage}-shards",
        inputs=[Parameter(name="shards")],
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
        "counts": COUNTS,
    }
    counts = [Parameter(name=stage, value_from=m.ValueFrom(path=f"{COUNTS}/{stage}")) for stage in STAGES]
    return _pod(PLAN, values, options, m.EnvVar(name=DATA_VARIABLE, value="{}"), outputs=counts)


def _shard_pod(stage: str, values: Values) -> Container:
    limit = m.EnvVarSource(resource_field_ref=m.ResourceFieldSelector(resource="limits.cpu"))
    cores = m.EnvVar(name="TRIALVEC_CORES", value_from=limit)
    options = {"shard": "{{inputs.parameters.shard}}", "retries": "{{retries}}"}
    return _pod(stage, values, options, cores, inputs=[Parameter(name="shard")])


def _pod(stage: str, values: Values, own: dict[str, str], variable: m.EnvVar, **more: Any) -> Container:
    settings, largest = _settings(stage, values), values["largestPod"]
    cpu, memory, disk = (min(settings[key], largest[key]) for key in ("cpu", "memoryGi", "diskGi"))
    limits = {"cpu": str(cpu), "memory": f"{memory}Gi"}
    variables = [m.EnvVar(name="HOME", value="/tmp"), variable]
    most = largest["memoryGi"]
    if stage in STAGES and STAGES[stage].gpu:
        most = min(most, max(memory, values["gpu"]["mostMemoryGi"]))
        limits[values["gpu"]["resource"]] = "1"
        variables.append(m.EnvVar(name=GPU_PROMISED, value="1"))
        more["tolerations"] = [m.Toleration(**toleration) for toleration in values["gpu"]["tolerations"]]
    grown = {"memory": "{{=" + f"min({most}, {memory} * (asInt(retries) + 1))" + "}}Gi"}
    options = {"stage": stage, "store": "{{workflow.parameters.store}}", "run": "{{workflow.name}}"}
    return Container(
        name=stage,
        image=f"{values['image']['repository']}/{stage}:{values['image']['tag']}",
        image_pull_policy=values["image"]["pullPolicy"],
        command=["python", "-m", "trialvec_workflows.cluster.pod"],
        args=[f"--{name}={value}" for name, value in (options | own | {"message": MESSAGE}).items()],
        env=variables,
        labels={STAGE_LABEL: stage},
        resources=m.ResourceRequirements(limits=limits, requests=limits | {"ephemeral-storage": f"{disk}Gi"}),
        security_context=m.SecurityContext(**UNPRIVILEGED, read_only_root_filesystem=True),
        volume_mounts=[
            m.VolumeMount(name="tmp", mount_path="/tmp"),
            m.VolumeMount(name="shm", mount_path="/dev/shm"),
        ],
        retry_strategy=m.RetryStrategy(
            retry_policy="Always",  # the default misses a deleted pod
            limit=str(values["retries"]),
            backoff=m.Backoff(duration="30s", factor="2"),
            expression=f"asInt(lastRetry.exitCode) not in [{UserError.status}, {TaskFailed.status}]",
        ),
        pod_spec_patch=json.dumps(
            {"containers": [{"name": "main", "resources": {"limits": grown, "requests": grown}}]},
            separators=(",", ":"),
        ),
        **more,
    )


def _settings(stage: str, values: Values) -> Values:
    return values["stages"]["default"] | values["stages"].get(stage, {})


if __name__ == "__main__":
    print("# Written by `make chart` from trialvec_workflows/cluster/template.py. Do not edit.")
    print(yaml.safe_dump(template(), sort_keys=False, width=1000), end="")
