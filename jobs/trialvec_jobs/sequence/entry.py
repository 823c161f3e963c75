"""The `fit-sequence` stage."""

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.runtime.errors import Skip
from trialvec.runtime.job import Job
from trialvec.settings.estimators import Lstm
from trialvec.study.tables import EXAMPLES, ITEMS, PREDICTIONS, VECTORS
from trialvec_jobs.sequence import network


def fit(job: Job, params: Lstm, seed: int, fold: int, validate: bool) -> None:
    cohort = job.input("cohort")
    examples = cohort.table(EXAMPLES, ["cluster", "fold", "validation", "label", "target"])
    items = cohort.table(ITEMS).sort_values(["example", "position"], ascending=[True, False], kind="stable")
    texts, history = np.unique(items["text"], return_inverse=True)
    targets, output = np.unique(examples["target"], return_inverse=True)
    patient = examples["cluster"].to_numpy()
    owner, had = patient[items["example"]], pd.Index(targets).get_indexer(items["text"])
    given = examples["label"].to_numpy() == 1

    def marked(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array(
            (np.ones(len(rows), bool), (rows, columns)), (patient.max() + 1, len(targets))
        )

    patients = network.Patients(
        np.split(history, np.flatnonzero(np.diff(owner)) + 1),
        marked(owner[had >= 0], had[had >= 0]),
        marked(patient[given], output[given]),
    )
    test = examples["fold"].to_numpy() == fold
    held_out = test | (examples["validation"].to_numpy() & validate)
    if held_out.all() or not test.any():
        raise Skip("too few patients for both a training and a test side")
    # With no embedding, the network has only the dimensions that it trains.
    embedded = job.has("vectors")
    vectors = (
        job.input("vectors").array(VECTORS)[texts] if embedded else np.zeros((len(texts), 0), np.float32)
    )
    model = network.trained(patients, np.unique(patient[~held_out]), vectors, params, seed)
    score = network.scores(model, patients, patient[held_out], output[held_out])
    if not np.isfinite(score).all():
        raise Skip("its predictions are not all finite numbers")

    known = np.count_nonzero(vectors, axis=1) > 0
    rows = examples[held_out].assign(
        example=np.flatnonzero(held_out),
        test=test[held_out],
        embedded=np.bincount(owner, known[history])[patient[held_out]] > 0,
        score=score,
        predicted=1.0 * (score > 0),
        probability=np.nan,  # the examples are a sample, whose risks are not the patients'
    )
    job.write(PREDICTIONS, rows)
    coverage = {
        "field": "previous_diagnoses",
        "texts": len(texts),
        "texts_without_vector": int((~known).sum()),
        "items": len(history),
        "items_without_vector": int((~known[history]).sum()),
    }
    job.write_summary(
        ran=f"{network.__name__}.{type(model).__name__}",
        converged=True,
        validation=_mean_auroc(rows[~rows["test"]]),
        training_rows=int((~held_out).sum()),
        coverage=[coverage] if embedded else [],
    )


def _mean_auroc(rows: pd.DataFrame) -> dict[str, float]:
    """What a sweep chooses by: Mann and Whitney's statistic, over the diseases that have both labels."""
    ranks = rows.groupby("target")["score"].rank() * rows["label"]
    sums = (
        rows.assign(ranks=ranks, others=1 - rows["label"])
        .groupby("target")[["label", "others", "ranks"]]
        .sum()
    )
    sums = sums[(sums["label"] > 0) & (sums["others"] > 0)]
    areas = (sums["ranks"] / sums["label"] - (sums["label"] + 1) / 2) / sums["others"]
    return {"auroc": float(areas.mean())} if len(areas) else {}
