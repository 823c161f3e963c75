"""Asks the cluster's own scheduler whether any node could take a run's pods, since few users may list nodes.

The trial pods are like the run's, but must lie beside a pod that does not exist. So they are never placed,
and no node is added or cleared for them. The scheduler tests that rule last: a node that fails it would do.
"""

import re
import secrets
import time
from collections.abc import Iterator
from typing import NamedTuple

from kubernetes.utils import parse_quantity

from trialvec.runtime.code import WITH_TORCH
from trialvec.runtime.stages import STAGES
from trialvec.settings.experiment import Experiment
from trialvec_workflows.cluster.progress import FAILED
from trialvec_workflows.cluster.release import Manifest, Release
from trialvec_workflows.cluster.sizing import Size, size_of
from trialvec_workflows.cluster.workflow import RELEASE_LABEL
from trialvec_workflows.plan.experiments import Study

PATIENCE = 20  # seconds for each answer: Argo takes several to check a Workflow before it says anything
NEVER = {"labelSelector": {"matchLabels": {"trialvec/none": "none"}}, "topologyKey": "kubernetes.io/hostname"}


class TrialPod(NamedTuple):
    stage: str
    size: Size
    certain: bool  # if not, only large data need this much


def taken_up(release: Release, run: str) -> bool:
    return any((release.get(run).get("status") or {}).get("phase") for _ in _polling())


def obstacles(release: Release, study: Study) -> list[str]:
    """Why a pod of the study would wait for ever. A cluster that is only busy gives no reason."""
    trials = {f"trial-{number}": trial for number, trial in enumerate(_trials(release, study))}
    if not trials:
        return []
    name = f"trialvec-room-{secrets.token_hex(4)}"
    release.submit(_workflow(release, name, trials))
    try:
        for _ in _polling():
            status = release.get(name).get("status") or {}
            answers = _answers(name, status, release.pods(name))
            # It ends by itself where the controller allows no Workflow without a template.
            if len(answers) == len(trials) or status.get("phase") in FAILED:
                break
    finally:
        release.stop(name)
    refused = [(trial, answers[task]) for task, trial in trials.items() if _final(answers.get(task, ""))]
    certain = [found for found in refused if found[0].certain]
    by_cause = {
        cause.partition(" preemption:")[0]: trial for trial, cause in reversed(certain or refused[:1])
    }
    return [_sentence(trial, cause) for cause, trial in by_cause.items()]


def _trials(release: Release, study: Study) -> list[TrialPod]:
    """One for each kind of pod, the largest first."""
    experiments = study.experiments.values()
    kinds: dict[str, TrialPod] = {}
    for stage in (stage for stage in release.bounds if any(_may_use(each, stage) for each in experiments)):
        bounds, pod = release.bounds[stage], release.pod_template(stage)
        trials = [TrialPod(stage, size_of(stage, bounds, [0] * (bounds.cpu if stage == "fit" else 1)), True)]
        if not all(experiment.simulate for experiment in experiments):
            trials.append(TrialPod(stage, Size(bounds.cpu, bounds.memory_gi, bounds.disk_gi), False))
        place = [pod.get("nodeSelector"), pod.get("tolerations"), pod["container"].get("resources")]
        for trial in trials:
            known = kinds.setdefault(kind := str([place, trial.size.cpu, trial.certain]), trial)
            if trial.size > known.size:
                kinds[kind] = trial
    return sorted(kinds.values(), key=lambda trial: trial.size.memory, reverse=True)


def _may_use(experiment: Experiment, stage: str) -> bool:
    """Only the stages with torch are told apart, since the others ask for alike."""
    if STAGES[stage].gpu:
        return any(STAGES[experiment.recipe(name).train.stage].gpu for name in experiment.embeddings)
    sequences = any(experiment.outcome(name).kind == "sequence" for name in experiment.outcomes)
    return sequences or STAGES[stage].job not in WITH_TORCH


def _workflow(release: Release, name: str, trials: dict[str, TrialPod]) -> Manifest:
    tasks = [
        {
            "name": task,
            "template": trial.stage,
            "arguments": {
                "parameters": [{"name": k, "value": str(v)} for k, v in trial.size._asdict().items()]
            },
        }
        for task, trial in trials.items()
    ]
    stages = {trial.stage for trial in trials.values()}
    labels = release.template["metadata"]["labels"]
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        # Without the release's label it is no run.
        "metadata": {"name": name, "labels": {k: v for k, v in labels.items() if k != RELEASE_LABEL}},
        "spec": release.template["spec"]
        | {
            "entrypoint": "room",
            "templates": [
                {"name": "room", "dag": {"tasks": tasks, "failFast": False}},
                *map(release.pod_template, stages),
            ],
            "affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [NEVER]}},
            "activeDeadlineSeconds": 60,
            "ttlStrategy": {"secondsAfterCompletion": PATIENCE // 2},
        },
    }


def _answers(name: str, status: Manifest, pods: list[Manifest]) -> dict[str, str]:
    """By task: the scheduler's message, or else why the pod was not admitted."""
    nodes = (status.get("nodes") or {}).values()
    said = {node["name"]: node["message"] for node in nodes if node["type"] == "Pod" and node.get("message")}
    for pod in pods:
        for condition in pod["status"].get("conditions", ()):
            if condition.get("reason") == "Unschedulable":
                said[pod["metadata"]["annotations"]["workflows.argoproj.io/node-name"]] = condition["message"]
    return {node.removeprefix(f"{name}.").removesuffix("(0)"): message for node, message in said.items()}


def _final(message: str) -> bool:
    """Whether it would still hold once the pods that now run have ended."""
    if quota := re.search(r"exceeded quota: .*requested: (\S+), used: .*limited: (\S+)", message):
        asked, limited = (dict(each.split("=") for each in listed.split(",")) for listed in quota.groups())
        return any(parse_quantity(asked[name]) > parse_quantity(limited[name]) for name in asked)
    passing = ("pod affinity", "No preemption victims")
    return any(word in message for word in ("nodes are available", "no nodes", "forbidden")) and not any(
        words in message for words in passing
    )


def _sentence(trial: TrialPod, cause: str) -> str:
    size = trial.size
    pod = f"a {trial.stage} pod (cpu {size.cpu}, memory {size.memory} GiB, disk {size.disk} GiB)"
    if not trial.certain:
        return (
            f"large data would need {pod}, which no node could take: {cause} Set largestPod to a node's size."
        )
    values = "gpu.enabled and gpu.nodeSelector" if STAGES[trial.stage].gpu else "largestPod and stages"
    return (
        f"no node could take {pod}: {cause} Unless the cluster adds such a node, the run will wait for ever. "
        f"Stop it, and check the chart's {values}."
    )


def _polling() -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE
    yield
    while time.monotonic() < deadline:
        time.sleep(0.25)
        yield
