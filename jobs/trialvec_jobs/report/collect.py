"""Gathers the fits of each estimator into test predictions per arm, and notes what is missing."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from operator import attrgetter

import numpy as np
import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import Skip
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import PlannedFit
from trialvec.study.summaries import FitSummary
from trialvec.study.tables import PREDICTIONS
from trialvec_jobs.report.disclosure.samples import Guard
from trialvec_jobs.report.statistics.analysis import Fitted
from trialvec_jobs.report.statistics.metrics import METRIC
from trialvec_jobs.report.statistics.scores import Runs


class Collector:
    def __init__(self, artifact: Callable[[str], Artifact], experiment: Experiment) -> None:
        self._artifact = artifact
        self._experiment = experiment
        self._summary = cache(lambda task: artifact(task).summary(FitSummary))
        self.skipped: list[dict] = []  # an arm of an estimator, and why it has no predictions
        self.used: list[dict] = []  # each fit whose predictions count, with its summary

    def fitted(
        self, fits: list[PlannedFit], examples: dict[str, pd.DataFrame], guards: dict[str, Guard]
    ) -> Iterator[Fitted]:
        """One estimator at a time, so that few predictions are in memory at once."""
        for group in _grouped((fit for fit in fits if fit.outcome in examples), "outcome", "estimator"):
            self._fetch(group)
            arms = {}
            for of_arm in _grouped(group, "embedding", "arm"):
                try:
                    arms[of_arm[0].embedding, of_arm[0].arm] = self._runs(of_arm)
                except Skip as reason:
                    self._skip(of_arm[0], str(reason))
            if arms:
                rows = next(iter(arms.values()))[0][0]
                test = examples[group[0].outcome].take(rows["example"]).assign(fold=rows["fold"].to_numpy())
                yield Fitted(group[0].outcome, group[0].estimator, test, arms, guards[group[0].outcome])

    def _fetch(self, fits: list[PlannedFit]) -> None:
        """Many at once: on S3 most of the time goes on waiting."""
        with ThreadPoolExecutor(16) as pool:
            tasks = {fit.task for fit in fits}
            list(pool.map(lambda task: self._artifact(task).record.skipped or self._summary(task), tasks))

    def _runs(self, fits: list[PlannedFit]) -> Runs:
        chosen = [self._best(cell) for cell in _grouped(fits, "embedding_seed", "estimator_seed", "fold")]
        self.used += [
            fit.model_dump() | self._summary(fit.task).model_dump() | {"candidate": json.dumps(fit.candidate)}
            for fit in chosen
        ]
        test_rows = cache(self._test_rows)  # one fit may stand for several seeds
        return [
            [test_rows(*(fit.task for fit in folds)) for folds in _grouped(of_seed, "estimator_seed")]
            for of_seed in _grouped(chosen, "embedding_seed")
        ]

    def _best(self, candidates: list[PlannedFit]) -> PlannedFit:
        """Chosen fold by fold, since one fold's validation patients are another's test patients."""
        done = [fit for fit in candidates if not self._artifact(fit.task).record.skipped]
        if not done:
            raise Skip(self._artifact(candidates[0].task).record.skipped)
        for fit in candidates:
            if reason := self._artifact(fit.task).record.skipped:
                self._skip(fit, f"only with {json.dumps(fit.candidate)}: {reason}")
        if len(candidates) == 1:
            return done[0]
        metric = self._experiment.primary[done[0].outcome].metric
        if metric not in self._summary(done[0].task).validation:
            raise Skip(f"too few validation patients to choose its settings by {METRIC[metric].title}")
        return max(done, key=lambda fit: METRIC[metric].better * self._summary(fit.task).validation[metric])

    def _skip(self, fit: PlannedFit, reason: str) -> None:
        self.skipped.append(
            fit.model_dump(include={"outcome", "estimator", "embedding", "arm"}) | {"reason": reason}
        )

    def _test_rows(self, *folds: str) -> pd.DataFrame:
        tables = (self._artifact(task).table(PREDICTIONS) for task in folds)
        predictions = pd.concat(table.assign(fold=np.int8(fold)) for fold, table in enumerate(tables))
        return predictions[predictions["test"]].sort_values("example", kind="stable", ignore_index=True)


def _grouped(fits: Iterable[PlannedFit], *names: str) -> list[list[PlannedFit]]:
    groups: dict[Hashable, list[PlannedFit]] = defaultdict(list)
    for fit in fits:
        groups[attrgetter(*names)(fit)].append(fit)
    return [groups[key] for key in sorted(groups)]  # type: ignore[type-var]
