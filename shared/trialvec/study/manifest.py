"""Which task makes which part of a run. The planner builds it, and the report and the commands read it."""

from typing import Any, Self

from pydantic import BaseModel

from trialvec.runtime.task import Task

TaskId = str


class PlannedModel(BaseModel, frozen=True):
    embedding: str
    arm: str
    seed: int
    part: str = ""  # of the group, where each has a model of its own
    corpus: TaskId | None = None  # None, like `task`, for a model that is not trained here
    task: TaskId | None = None


class PlannedFit(BaseModel, frozen=True):
    outcome: str
    embedding: str
    arm: str
    estimator: str
    embedding_seed: int
    estimator_seed: int
    fold: int
    candidate: dict[str, Any]  # its point of the estimator's grid
    task: TaskId


class EarlierAudit(BaseModel, frozen=True):
    run: str
    audit: TaskId


class RunManifest(BaseModel, frozen=True):
    trials: TaskId
    literature: TaskId
    weighted: dict[str, TaskId]  # the treatment's corpus, by the group that sets the repeats
    records: TaskId  # empty in an audit that reads none
    concepts: TaskId | None
    codes: TaskId | None
    cohorts: dict[str, TaskId]  # by outcome
    models: list[PlannedModel]
    fits: list[PlannedFit]
    audit: TaskId | None = None
    prevalence: TaskId | None = None
    earlier: EarlierAudit | None = None  # the last run of this audit on other data

    @classmethod
    def of(cls, report: Task) -> Self:
        """The plans of release 0.1.0 hold it as `parts`."""
        return cls.model_validate(report.settings.get("manifest") or report.settings["parts"])
