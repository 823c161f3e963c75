"""Runs tasks and publishes their artifacts. Every runner, local or on a cluster, goes through here."""

import errno
import importlib
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from pydantic import ConfigDict, validate_call

from trialvec.runtime.artifact import Artifact, sha256
from trialvec.runtime.code import Code, code_of
from trialvec.runtime.errors import Failure, Skip, UserError, disk_full
from trialvec.runtime.job import Job
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store, checkpoints_name, record_name
from trialvec.runtime.task import Record, Task

log = logging.getLogger(__name__)

FULL_BELOW = 1 << 20  # free bytes


class Worker:
    def __init__(self, store: Store, code: dict[str, Code], scratch: Path) -> None:
        self.store = store
        self._code = code
        self._scratch = scratch
        self._artifacts: dict[str, Artifact] = {}
        self._entries: dict[str, Callable[..., None]] = {}

    def run(self, task: Task) -> None:
        """Leaves the task with a completion record: this attempt's, unless another finished first."""
        if self.store.read(record_name(task.id)) is not None:
            return
        entry = self._skipping(task) or self._entry(task.stage)
        started, cpu_started = time.perf_counter(), time.process_time()
        with (
            tempfile.TemporaryDirectory(dir=self._scratch) as out,
            tempfile.TemporaryDirectory(dir=self._scratch) as scratch,
        ):
            prefix, skipped, files = f"artifacts/{task.id}/{uuid4().hex}", None, {}
            try:
                entry(Job(task, self.store, self.artifact, Path(out), Path(scratch)), **task.settings)
                files = self._upload(Path(out), prefix)
            except Skip as reason:
                skipped = str(reason)
            except Exception as error:
                # Each library has its own error for a full disk. Asked now, before this task's files go.
                if shutil.disk_usage(out).free < FULL_BELOW or os.strerror(errno.ENOSPC) in str(error):
                    raise Failure(f"{task.label}: {disk_full(self._scratch.parent)}") from None
                raise
        record = Record(
            prefix=prefix,
            files=files,
            seconds=time.perf_counter() - started,
            cpu_seconds=time.process_time() - cpu_started,
            skipped=skipped,
        )
        if not self.store.create(record_name(task.id), record.model_dump_json().encode()):
            self.store.delete(prefix)
        if STAGES[task.stage].checkpoints:  # only now, since the upload too may be cut short
            self.store.delete(checkpoints_name(task.id))
        log.info(
            "%s: %s", task.label, f"skipped: {skipped}" if skipped else f"done in {record.seconds:.1f} s"
        )

    def artifact(self, task_id: str) -> Artifact:
        if task_id not in self._artifacts:
            self._artifacts[task_id] = Artifact(self.store, task_id, self._scratch)
        return self._artifacts[task_id]

    def _entry(self, name: str) -> Callable[..., None]:
        if name not in self._entries:
            stage = STAGES[name]
            if code_of(stage.job) != self._code[stage.job]:
                raise UserError(
                    f"the code or libraries of job '{stage.job}' here are not those that the run was planned "
                    "with; run again, and on a cluster use images of one build"
                )
            self._code[stage.job].check_installed(stage.job)
            function = getattr(importlib.import_module(f"trialvec_jobs.{stage.job}.entry"), stage.function)
            self._entries[name] = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
        return self._entries[name]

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
