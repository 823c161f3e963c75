"""Collects tasks by key, so that equal work is planned once."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from trialvec.runtime.code import Code
from trialvec.runtime.stages import STAGES
from trialvec.runtime.task import Source, Task, digest


class Graph:
    def __init__(self, code: dict[str, Code]) -> None:
        self.tasks: dict[str, Task] = {}
        self._code = {job: digest(found.model_dump()) for job, found in code.items()}

    def add(
        self,
        stage: str,
        label: str,
        inputs: Mapping[str, str | Source],
        settings: dict[str, Any],
        after: Sequence[str] = (),
        weight: float = 1,
        width: int = 0,
        notes: dict[str, Any] | None = None,
    ) -> str:
        """Returns the task's id. An input is the id of an earlier task, or a user's source."""
        settings = to_jsonable_python(settings)
        contents = {
            role: given if isinstance(given, str) else given.fingerprint for role, given in inputs.items()
        }
        code = self._code[STAGES[stage].job] if STAGES[stage].keyed_by_code else None
        task = Task(
            stage=stage,
            key=digest([stage, code, settings, contents]),
            label=f"{stage} {label}".strip(),
            settings=settings,
            inputs={role: given for role, given in inputs.items() if isinstance(given, str)},
            sources={role: given for role, given in inputs.items() if isinstance(given, Source)},
            after=tuple(after),
            weight=weight,
            width=width,
            notes=to_jsonable_python(notes or {}),
        )
        self.tasks.setdefault(task.id, task)
        return task.id
