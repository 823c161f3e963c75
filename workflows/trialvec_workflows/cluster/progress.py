"""From a Workflow's status to what `status` shows: a pure function."""

import base64
import json
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from trialvec.runtime.stages import STAGES
from trialvec_workflows.cluster.pod import LATER_PODS, PLAN
from trialvec_workflows.cluster.sizing import LATER

COLUMNS = ("stage", "pods", "done", "running", "waiting", "failed", "retries")
FAILED = ("Failed", "Error")
MOST_NOTES = 10
NOT_TAKEN_UP = (
    "Argo's controller has not taken it up. Check that a controller runs and watches this namespace, "
    "and that the chart's argo.instanceId is the controller's."
)

Node = dict[str, Any]


class Progress(NamedTuple):
    phase: str
    rows: list[tuple[str | int, ...]]
    notes: list[str]  # why pods failed, or do not start

    @property
    def ended(self) -> bool:
        return self.phase in ("Succeeded", *FAILED)

    @property
    def columns(self) -> list[str]:
        return ["not run" if self.ended and column == "waiting" else column for column in COLUMNS]


def progress(workflow: dict[str, Any]) -> Progress:
    status = workflow.get("status") or {}
    if not status.get("phase"):
        return Progress("Submitted", [], [NOT_TAKEN_UP])
    nodes = status.get("nodes") or {}
    if packed := status.get("compressedNodes"):  # what Argo does as a Workflow nears 1 MiB
        nodes = json.loads(_unpacked(base64.b64decode(packed)))
    pods = {PLAN: 1} | dict.fromkeys(STAGES, 0)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    causes: list[tuple[bool, str]] = []
    # A shard is a node of type Retry, whose children are its attempts.
    for shard in sorted((node for node in nodes.values() if node["type"] == "Retry"), key=_name):
        stage = shard["templateName"]
        tries = [nodes[child] for child in shard.get("children", ()) if child in nodes] or [shard]
        state = _state(shard, tries[-1])
        counts[stage].update({state: 1, "retries": len(tries) - 1})
        if state != "done" and tries[-1].get("message"):
            causes.append((state != "failed", f"{stage}, {state}: {' '.join(tries[-1]['message'].split())}"))
        if stage == PLAN and state == "done":
            pods |= _foretold(tries[-1])
    rows = [_row(stage, count, counts[stage]) for stage, count in pods.items() if count and nodes]
    notes = [cause + (f" ({times} pods)" if times > 1 else "") for (_, cause), times in _ranked(causes)]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"and {len(notes) - MOST_NOTES} more causes"]
    if status.get("offloadNodeStatusVersion"):
        notes.append(f"Argo keeps this run's details in its database; pods done: {status.get('progress')}")
    if status.get("message") and (not notes or workflow["spec"].get("shutdown")):
        notes.insert(0, status["message"])
    return Progress(status["phase"], rows, notes)


def _unpacked(packed: bytes) -> bytes:
    """From Argo 4.1 on, the controller's settings choose the method. Only brotli has no mark of its own."""
    import pyarrow as pa

    method = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}.get(packed[:2], "brotli")
    return pa.input_stream(pa.py_buffer(packed), compression=method).read()


def _foretold(planner: Node) -> dict[str, int]:
    """Each stage's pods, by a planning pod's outputs. The second planner lists only what is left."""
    outputs = {each["name"]: json.loads(each["value"]) for each in planner["outputs"]["parameters"]}
    # In the runs of a chart of 0.1.0, an output is the number itself.
    pods = {stage: len(found) if isinstance(found, list) else found for stage, found in outputs.items()}
    later = pods.pop(LATER_PODS, 0)
    if planner["displayName"].startswith(PLAN):
        return pods | {PLAN: 2 if later else 1}
    return {stage: pods[stage] for stage in LATER}


def _name(node: Node) -> str:
    return node["name"]


def _state(shard: Node, attempt: Node) -> str:
    if shard["phase"] == "Succeeded":
        return "done"
    if shard["phase"] in FAILED:
        return "failed"
    return "running" if attempt["phase"] == "Running" else "waiting"


def _row(stage: str, pods: int, count: Counter[str]) -> tuple[str | int, ...]:
    waiting = pods - count["done"] - count["running"] - count["failed"]
    return stage, pods, count["done"], count["running"], waiting, count["failed"], count["retries"]


def _ranked(causes: list[tuple[bool, str]]) -> list[tuple[tuple[bool, str], int]]:
    """Each cause once, with its number of pods; failures first."""
    return sorted(Counter(causes).items(), key=lambda found: found[0][0])
