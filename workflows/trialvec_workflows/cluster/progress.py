"""From a Workflow's status to what `status` shows: a pure function."""

import base64
import gzip
import json
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from trialvec.runtime.stages import STAGES
from trialvec_workflows.cluster.pod import PLAN

COLUMNS = ("stage", "pods", "done", "running", "waiting", "failed", "retries")
FAILED = ("Failed", "Error")
MOST_NOTES = 10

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
        note = (
            "Argo's controller has not taken it up yet; if this lasts, check that it watches this namespace"
        )
        return Progress("Submitted", [], [note])
    nodes = status.get("nodes") or {}
    if packed := status.get("compressedNodes"):  # what Argo does as a Workflow nears 1 MiB
        nodes = json.loads(gzip.decompress(base64.b64decode(packed)))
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
            outputs = tries[-1].get("outputs", {}).get("parameters", ())
            pods |= {output["name"]: int(output["value"]) for output in outputs}
    rows = [_row(stage, count, counts[stage]) for stage, count in pods.items() if count and nodes]
    notes = [cause + (f" ({times} pods)" if times > 1 else "") for (_, cause), times in _ranked(causes)]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"and {len(notes) - MOST_NOTES} more causes"]
    if status.get("offloadNodeStatusVersion"):
        notes.append(f"Argo keeps this run's details in its database; pods done: {status.get('progress')}")
    if status.get("message") and (not notes or workflow["spec"].get("shutdown")):
        notes.insert(0, status["message"])
    return Progress(status["phase"], rows, notes)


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
