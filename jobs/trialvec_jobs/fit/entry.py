from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.job import Job
from trialvec.settings.embeddings import Pooling
from trialvec.study.scoring import validation_scores
from trialvec.study.split import split
from trialvec.study.summaries import FieldCoverage, FitSummary
from trialvec.study.tables import EXAMPLES, ITEMS, PREDICTIONS, VECTORS
from trialvec_jobs.fit import estimator as estimators
from trialvec_jobs.fit import features
from trialvec_jobs.fit.pooling import coverage, field_weights

PREDICTED_AT_ONCE = 20_000  # rows, since the matrix of all that are held out can take gigabytes


class Fold(NamedTuple):
    train: np.ndarray
    train_labels: np.ndarray
    matrix: Callable[[np.ndarray], np.ndarray]  # the features of any examples
    rows: pd.DataFrame  # `example`, `test`, `embedded` and `label` of the held-out rows
    coverage: list[FieldCoverage]
    for_any_seed: dict[str, tuple[pd.DataFrame, bool]]  # by class, the fits that no seed can change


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
    data = _shared_fold(job.input("cohort"), vectors, pooling or Pooling(), kind, fold, validate, oversample)
    known = data.for_any_seed if estimators.seed_is_idle(estimator, params, len(data.train)) else {}
    if estimator not in known:
        known[estimator] = _predictions(model, data, kind)
    predictions, converged = known[estimator]
    job.write(PREDICTIONS, predictions)
    summary = FitSummary(
        ran=estimators.class_that_ran(model, estimator),
        converged=converged,
        validation=validation_scores(predictions, kind),
        training_rows=len(data.train),
        coverage=data.coverage,
    )
    job.write_summary(summary)


def _predictions(model: Any, data: Fold, kind: str) -> tuple[pd.DataFrame, bool]:
    """With whether the fit converged."""
    converged = estimators.fit(model, data.train, data.train_labels)
    examples = data.rows["example"].to_numpy()
    batches = np.split(examples, range(PREDICTED_AT_ONCE, len(examples), PREDICTED_AT_ONCE))
    scores = [estimators.predict(model, data.matrix(batch), kind) for batch in batches]
    return data.rows.join(pd.concat(scores, ignore_index=True)), converged


_last: dict[tuple, Fold] = {}


def _shared_fold(*key: Any) -> Fold:
    """Consecutive fits share a fold. Unlike `lru_cache`, this frees the last before it builds the next."""
    if key not in _last:
        _last.clear()
        _last[key] = _fold(*key)
    return _last[key]


def _fold(
    cohort: Artifact,
    embedding: Artifact | None,
    pooling: Pooling,
    kind: str,
    fold: int,
    validate: bool,
    oversample: bool,
) -> Fold:
    examples = cohort.table(EXAMPLES)
    labels = examples["label"].to_numpy(np.int64 if kind == "classification" else np.float64)
    rows = split(examples, fold, validate, kind)
    plain = features.plain_features(examples, rows.train)
    train = features.oversampled(rows.train, labels) if oversample else rows.train

    vectors = embedding.array(VECTORS) if embedding else np.zeros((0, 0))
    fields = _weights(cohort, len(examples), len(vectors), pooling.kind == "recent") if embedding else {}
    embedded, covered = coverage(fields, vectors)
    held_out = {
        "example": rows.predict,
        "test": rows.test,
        "embedded": embedded[rows.predict] if fields else False,
        "label": labels[rows.predict],
    }
    matrix = partial(
        features.matrix, plain=plain, fields=fields.values(), vectors=vectors, combine=pooling.combine
    )
    return Fold(matrix(train), labels[train], matrix, pd.DataFrame(held_out), covered, {})


@lru_cache(maxsize=1)
def _weights(cohort: Artifact, examples: int, texts: int, recent: bool) -> dict[str, sparse.csr_array]:
    return field_weights(cohort.table(ITEMS), examples, texts, recent)
