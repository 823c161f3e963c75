"""What each pod asks for: what its own tasks need for the size of their data, within the chart's bounds."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.code import WITH_TORCH
from trialvec.runtime.listing import source_sizes
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task
from trialvec.study.summaries import CohortSummary
from trialvec_workflows.cluster.packing import Shard
from trialvec_workflows.local.memory import GB, IDLE_WITH_BERT, is_lean, matrix_bytes

GI = 1 << 30
IDLE = 0.6 * GB  # a worker with its libraries
# Bytes of memory for a byte of file. They come from the hungriest reader, that of a hospital's own tables.
PLAIN, PACKED = 8, 30
PLAIN_ENDINGS = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xml", ".rrf", ".obo", ".bin", ".safetensors")
# Packed bytes of files that are not there yet.
LIVE_DOWNLOAD, FIXED_DOWNLOAD, SIMULATED_ROW = 200e6, 30e6, 2500
EACH_INPUT = 50_000  # bytes; a report has an input for every fit

# These are sized by a second planning pod, once the others have shown how many examples there are.
LATER = tuple(STAGES)[tuple(STAGES).index("audit") + 1 :]


class Bounds(BaseModel):
    """One stage's values in the chart."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True)

    cpu: int
    least_memory_gi: int
    memory_gi: int
    disk_gi: int


read_bounds = TypeAdapter(dict[str, Bounds]).validate_json  # by stage


class Size(NamedTuple):
    cpu: int
    memory: int  # GiB, as is the disk
    disk: int


def size_of(stage: str, bounds: Bounds, data: list[float]) -> Size:
    """`data` has the bytes that each task takes beyond its libraries. Each core runs one task at a time."""
    gpu = STAGES[stage].gpu
    idle = IDLE_WITH_BERT if STAGES[stage].job in WITH_TORCH else IDLE
    at_once = sorted(data)[-bounds.cpu :]
    needed = math.ceil(sum(idle + each for each in at_once) / GI)
    return Size(
        cpu=bounds.cpu if gpu else len(at_once),
        memory=min(max(needed, bounds.least_memory_gi), bounds.memory_gi),
        disk=min(needed, bounds.disk_gi),  # a task fetches and writes less than it could hold
    )


class Scales:
    """Weighs the data of a plan's tasks, from what the store and the sources hold now."""

    def __init__(self, plan: Plan, store: Store, todo: set[str], scratch: Path) -> None:
        self._plan, self._store, self._todo, self._scratch = plan, store, todo, scratch
        self._origins = cache(self._find_origins)
        self._examples = cache(self._count_examples)
        self._sources: dict[str, float] = {}

    def sizes(self, stage: str, bounds: Bounds, shards: list[Shard]) -> list[Size]:
        return [size_of(stage, bounds, [self._data(task) for task in shard]) for shard in shards]

    def _data(self, task: Task) -> float:
        if cohort := task.inputs.get("cohort"):
            width = self._plan.tasks[task.inputs["vectors"]].width if "vectors" in task.inputs else 0
            return matrix_bytes(self._examples(cohort), width, is_lean(task))
        return sum(self._origins(task.id).values()) + EACH_INPUT * len(task.inputs)

    def _find_origins(self, task_id: str) -> dict[str, float]:
        """The memory for each source or artifact behind a task: its own artifact, if that is there."""
        task = self._plan.tasks[task_id]
        if task.stage not in LATER and task_id not in self._todo:
            return {task_id: _memory_for(self._store.sizes(self._artifact(task_id).record.prefix))}
        if task.stage == "download":
            return {task_id: PACKED * (LIVE_DOWNLOAD if task.settings["source"]["day"] else FIXED_DOWNLOAD)}
        if task.stage == "simulate":
            asked = task.settings["settings"]
            return {task_id: PACKED * SIMULATED_ROW * max(asked["patients"], asked["trials"])}
        origins: dict[str, float] = {}
        for source in task.sources.values():
            if source.fingerprint not in self._sources:
                self._sources[source.fingerprint] = _memory_for(source_sizes(source))
            origins[source.fingerprint] = self._sources[source.fingerprint]
        for earlier in task.inputs.values():
            # A report names the raw files among its inputs, but no later stage reads them.
            if task.stage not in LATER or STAGES[self._plan.tasks[earlier].stage].needs:
                origins |= self._origins(earlier)
        return origins

    def _count_examples(self, cohort: str) -> int:
        if cohort in self._todo or (artifact := self._artifact(cohort)).record.skipped:
            return 0
        return artifact.summary(CohortSummary).examples

    def _artifact(self, task_id: str) -> Artifact:
        return Artifact(self._store, task_id, self._scratch)


def _memory_for(files: dict[str, int]) -> float:
    return sum(
        size * (PLAIN if name.lower().endswith(PLAIN_ENDINGS) else PACKED) for name, size in files.items()
    )
