"""Runs tasks and publishes their artifacts. Every runner, local or on a cluster, goes through here."""

import errno
import importlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from pydantic import ConfigDict, validate_call

from trialvec.runtime import lineage
from trialvec.runtime.artifact import Artifact, sha256
from trialvec.runtime.code import Code, code_of
from trialvec.runtime.errors import Failure, Skip, UserError, disk_full
from trialvec.runtime.job import Job
from trialvec.runtime.keys import SecondKeys
from trialvec.runtime.listing import check_unchanged
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store, checkpoints_name
from trialvec.runtime.task import Record, Task, digest

FULL_BELOW = 1 << 20  # free bytes


class Worker:
    def __init__(self, store: Store, code: dict[str, Code], scratch: Path) -> None:
        self.store = store
        self._code = code
        self._scratch = scratch
        self._artifacts: dict[str, Artifact] = {}
        self._entries: dict[str, Callable[..., None]] = {}
        self._keys: dict[str, SecondKeys] = {}

    def run(self, task: Task) -> bool:
        """Leaves the task with a completion record: this attempt's, unless another finished first.

        Returns whether a result that was already there served.
        """
        inputs = self._inputs(task)
        made_from = lineage.made_from({role: artifact.record.version for role, artifact in inputs.items()})
        self._artifacts.pop(task.id, None)
        if lineage.stands(self.store, task.id, made_from):
            return True
        skip = self._skipping(task)
        key = (
            self._second_keys(task.stage).of(task, inputs) if STAGES[task.stage].costly and not skip else None
        )
        if key and (earlier := lineage.offered(self.store, key)):
            record = earlier.model_copy(update={"made_from": made_from, "reused": True})
            lineage.publish(self.store, task.id, record)
        else:
            if STAGES[task.stage].checkpoints and (inputs or task.sources):
                self._drop_foreign_checkpoints(task, made_from)
            record = self._attempt(task, skip or self._entry(task.stage))
            record = record.model_copy(update={"made_from": made_from, "second_key": key})
            if not lineage.publish(self.store, task.id, record):
                self.store.delete(record.prefix)
        if STAGES[task.stage].checkpoints:  # only now, since the upload too may be cut short
            self.store.delete(checkpoints_name(task.id))
        return record.reused

    def artifact(self, task_id: str) -> Artifact:
        if task_id not in self._artifacts:
            self._artifacts[task_id] = Artifact(self.store, task_id, self._scratch)
        return self._artifacts[task_id]

    def _inputs(self, task: Task) -> dict[str, Artifact]:
        with ThreadPoolExecutor(16) as pool:  # a report has thousands
            list(pool.map(self.artifact, set(task.inputs.values()) - self._artifacts.keys()))
        return {role: self.artifact(earlier) for role, earlier in task.inputs.items()}

    def _drop_foreign_checkpoints(self, task: Task, made_from: str) -> None:
        """Those of an attempt whose inputs have been made again since, or whose sources were touched."""
        stamps = {role: source.stamps for role, source in task.sources.items()}
        mark = f"{checkpoints_name(task.id)}/from-{digest([made_from, stamps])}"
        if self.store.read(mark) is None:
            self.store.delete(checkpoints_name(task.id))
            self.store.create(mark, b"")

    def _attempt(self, task: Task, entry: Callable[..., None]) -> Record:
        started, cpu_started = time.perf_counter(), time.process_time()
        with (
            tempfile.TemporaryDirectory(dir=self._scratch) as out,
            tempfile.TemporaryDirectory(dir=self._scratch) as scratch,
        ):
            prefix, skipped, files = f"artifacts/{task.id}/{uuid4().hex}", None, {}
            job = Job(task, self.store, self.artifact, Path(out), Path(scratch))
            try:
                with _sources_unchanged(job):
                    entry(job, **task.settings)
                files = self._upload(Path(out), prefix)
            except Skip as reason:
                skipped = str(reason)
            except Exception as error:
                # Each library has its own error for a full disk. Asked now, before this task's files go.
                if shutil.disk_usage(out).free < FULL_BELOW or os.strerror(errno.ENOSPC) in str(error):
                    raise Failure(f"{task.label}: {disk_full(self._scratch.parent)}") from None
                raise
        return Record(
            prefix=prefix,
            files=files,
            seconds=time.perf_counter() - started,
            cpu_seconds=time.process_time() - cpu_started,
            skipped=skipped,
        )

    def _second_keys(self, name: str) -> SecondKeys:
        if name not in self._keys:
            job = STAGES[name].job
            keys = SecondKeys(name, self._code[job], self.store, self._scratch)
            self._check_code(job)
            self._keys[name] = keys
        return self._keys[name]

    def _entry(self, name: str) -> Callable[..., None]:
        if name not in self._entries:
            stage = STAGES[name]
            self._check_code(stage.job)
            function = getattr(importlib.import_module(f"trialvec_jobs.{stage.job}.entry"), stage.function)
            self._entries[name] = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
        return self._entries[name]

    def _check_code(self, job: str) -> None:
        if code_of(job) != self._code[job]:
            raise UserError(
                f"the code or libraries of job '{job}' here are not those that the run was planned "
                "with; run again, and on a cluster use images of one build"
            )
        self._code[job].check_installed(job)

    def _skipping(self, task: Task) -> Callable[..., None] | None:
        """What runs in place of a task whose input was skipped. It needs none of the job's libraries."""
        reasons = [self.artifact(earlier).record.skipped for earlier in task.after]
        if reasons and all(reasons):
            raise UserError(f"no outcome is left to study. {' '.join(f'{reason}.' for reason in reasons)}")
        inputs = () if STAGES[task.stage].reads_skipped else task.inputs.values()
        reason = next(filter(None, (self.artifact(earlier).record.skipped for earlier in inputs)), None)

        def skip(*_: object, **__: object) -> None:
            raise Skip(reason)

        return skip if reason else None

    def _upload(self, out: Path, prefix: str) -> dict[str, str]:
        paths = {path.relative_to(out).as_posix(): path for path in sorted(out.rglob("*")) if path.is_file()}
        files = {name: sha256(path) for name, path in paths.items()}
        for name, path in paths.items():
            self.store.put(f"{prefix}/{name}", path)
        return files


@contextmanager
def _sources_unchanged(job: Job) -> Iterator[None]:
    """Also where the job fails or is skipped, since a file that was half written may be the cause."""
    try:
        yield
    finally:
        for source, name in job.fetched:
            try:
                check_unchanged(source, name)
            except UserError as changed:
                raise changed from None  # the job's own error may quote a patient's row
