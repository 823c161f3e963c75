"""What training made of each arm."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.arms import ARMS, BASELINE, CONTROLS, TREATMENT
from trialvec.study.embeddings import EMBEDDINGS
from trialvec.study.manifest import PlannedModel
from trialvec.study.summaries import CorpusSummary
from trialvec.study.tables import VECTORS, WORDS
from trialvec_jobs.report import neighbours


def training(artifact: Callable[[str], Artifact], model: PlannedModel) -> dict[str, Any] | None:
    if not model.task or not model.corpus or artifact(model.task).record.skipped:
        return None
    where = model.model_dump(include={"embedding", "part", "arm", "seed"})
    trained = artifact(model.task).summary(EMBEDDINGS[model.embedding].summary)
    return where | trained.model_dump() | artifact(model.corpus).summary(CorpusSummary).model_dump()


def moved(
    artifact: Callable[[str], Artifact], experiment: Experiment, models: list[PlannedModel]
) -> dict[str, pd.DataFrame]:
    def named(model: PlannedModel) -> str:
        return f"{model.embedding}-{model.part}".rstrip("-")

    def seeds(name: str, arm: str) -> list[neighbours.Vectors]:
        trained = [artifact(m.task) for m in models if m.task and (named(m), m.arm) == (name, arm)]
        done = [model for model in trained[:5] if not model.record.skipped]
        return [(pd.Index(model.table(WORDS)["word"]), model.array(VECTORS)) for model in done]

    # Against an even control, a word has not moved merely by being trained on for longer.
    other = next((arm for arm in CONTROLS if arm in experiment.arms and not ARMS[arm].dealt), BASELINE)
    names = dict.fromkeys(named(model) for model in models if EMBEDDINGS[model.embedding].of_words)
    arms = {name: (seeds(name, other), seeds(name, TREATMENT)) for name in names}
    return {name: neighbours.moved(*pair, other) for name, pair in arms.items() if min(map(len, pair)) >= 2}
