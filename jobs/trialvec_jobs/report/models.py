"""What training made of each arm."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.tables import VECTORS, WORDS
from trialvec_jobs.report import neighbours
from trialvec_jobs.report.parts import Model


def training(artifact: Callable[[str], Artifact], model: Model) -> dict[str, Any] | None:
    if not model.task or not model.corpus or artifact(model.task).record.skipped:
        return None
    where = model.model_dump(include={"embedding", "part", "arm", "seed"})
    return where | artifact(model.task).summary() | artifact(model.corpus).summary()


def moved(
    artifact: Callable[[str], Artifact], experiment: Experiment, models: list[Model]
) -> dict[str, pd.DataFrame]:
    def named(model: Model) -> str:
        return f"{model.embedding}-{model.part}".rstrip("-")

    def seeds(name: str, arm: str) -> list[neighbours.Vectors]:
        trained = [artifact(m.task) for m in models if m.task and (named(m), m.arm) == (name, arm)]
        of_words = [model for model in trained[:5] if f"{WORDS.name}.parquet" in model.record.files]
        return [(pd.Index(model.table(WORDS)["word"]), model.array(VECTORS)) for model in of_words]

    # Against `matched`, a word has not moved merely by being trained on for longer.
    other = "matched" if "matched" in experiment.arms else "neutral"
    arms = {name: (seeds(name, other), seeds(name, "weighted")) for name in dict.fromkeys(map(named, models))}
    return {name: neighbours.moved(*pair, other) for name, pair in arms.items() if min(map(len, pair)) >= 2}
