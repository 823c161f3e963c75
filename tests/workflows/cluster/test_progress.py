"""Statuses in the shape that Argo's controller writes them."""

import base64
import json

import pyarrow as pa
import pytest

from trialvec.runtime.stages import STAGES
from trialvec_workflows.cluster.progress import progress

OOM = "main: OOMKilled (exit code 137)"
FULL = "Unschedulable: 0/3 nodes are available: 3 Insufficient memory."
WRONG = "main: Error (exit code 3): 1 of 9 tasks failed. The first: fit LinearSVR"


def shard(name, stage, phase, *attempts, **more):
    ids = [f"{name}({number})" for number in range(len(attempts))]
    nodes = {name: {"type": "Retry", "phase": phase, "children": ids}}
    for each, (ended, message) in zip(ids, attempts, strict=True):
        nodes[each] = {"type": "Pod", "phase": ended, "message": message} | more
    return {
        each: node | {"name": each, "displayName": each, "templateName": stage}
        for each, node in nodes.items()
    }


def planned(name, later, **pods):
    lists = {stage: [{}] * pods.get(stage, 0) for stage in STAGES} | {"later": later}
    outputs = [{"name": stage, "value": json.dumps(value)} for stage, value in lists.items()]
    return shard(name, "plan", "Succeeded", ("Succeeded", ""), outputs={"parameters": outputs})


NODES = (
    {"run": {"name": "run", "type": "DAG", "phase": "Running"}}
    | planned("plan", 10, cohort=1, fit=9, report=1)
    | shard("r", "cohort", "Succeeded", ("Succeeded", ""))
    | planned("size", 8, fit=7, report=1)  # another run has done some fits by then
    | shard("a", "fit", "Succeeded", ("Failed", OOM), ("Succeeded", ""))
    | shard("b", "fit", "Running", ("Pending", FULL))
    | shard("c", "fit", "Running", ("Failed", OOM), ("Pending", FULL))
    | shard("d", "fit", "Running", ("Running", ""))
    | shard("e", "fit", "Failed", ("Failed", WRONG))
)
PACKED = [
    {"compressedNodes": base64.b64encode(pa.compress(json.dumps(NODES).encode(), method)).decode()}
    for method in ("gzip", "zstd", "brotli")
]


@pytest.mark.parametrize("nodes", [{"nodes": NODES}, *PACKED])
def test_pods_are_counted_by_stage_and_each_cause_is_given_once(nodes):
    found = progress({"spec": {}, "status": {"phase": "Running"} | nodes})

    assert found.rows == [
        ("plan", 2, 2, 0, 0, 0, 0),
        ("cohort", 1, 1, 0, 0, 0, 0),
        ("fit", 7, 1, 1, 4, 1, 2),
        ("report", 1, 0, 0, 1, 0, 0),
    ]
    assert found.notes == [f"fit, failed: {WRONG}", f"fit, waiting: {FULL} (2 pods)"]
    assert not found.ended


def test_a_workflow_that_argo_refuses_gives_argos_message():
    found = progress({"spec": {}, "status": {"phase": "Error", "message": "template not found"}})

    assert (found.ended, found.rows, found.notes) == (True, [], ["template not found"])
