from typing import Any

import pandas as pd

from trialvec.runtime.job import Job
from trialvec.settings.embeddings import Pooling
from trialvec.study.scoring import validation_scores
from trialvec.study.summaries import FitSummary
from trialvec.study.tables import PREDICTIONS
from trialvec_jobs.fit import estimator as estimators
from trialvec_jobs.fit.fast import sorts_its_matrix
from trialvec_jobs.fit.fold import Fold, shared_fold


def fit(
    job: Job,
    estimator: str,
    params: dict[str, Any],
    kind: str,
    seed: int,
    fold: int,
    pooling: Pooling | None,
    validate: bool,
    oversample: bool,
    fast: bool,
) -> None:
    file = job.files("class").all[0] if job.has("class") else None
    model = estimators.build(estimator, params, kind, seed, fast, file)
    vectors = job.input("vectors") if pooling else None
    data = shared_fold(job.input("cohort"), vectors, pooling or Pooling(), kind, fold, validate, oversample)
    known = data.for_any_seed if estimators.seed_is_idle(estimator, params, len(data.train_labels)) else {}
    if estimator not in known:
        known[estimator] = _predictions(model, data, kind)
    predictions, converged = known[estimator]
    job.write(PREDICTIONS, predictions)
    summary = FitSummary(
        ran=estimators.class_that_ran(model, estimator),
        converged=converged,
        validation=validation_scores(predictions, kind),
        training_rows=len(data.train_labels),
        coverage=data.coverage,
    )
    job.write_summary(summary)


def _predictions(model: Any, data: Fold, kind: str) -> tuple[pd.DataFrame, bool]:
    """With whether the fit converged."""
    converged = estimators.fit(model, data.training_matrix(sorts_its_matrix(model)), data.train_labels)
    scores = [estimators.predict(model, batch, kind) for batch in data.held_out_matrices()]
    return data.held_out.join(pd.concat(scores, ignore_index=True)), converged
