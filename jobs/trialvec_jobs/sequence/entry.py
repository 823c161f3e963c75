"""The `fit-sequence` stage."""

import numpy as np
import pandas as pd
from scipy import sparse

from trialvec.runtime.job import Job
from trialvec.settings.estimators import Lstm
from trialvec.study.coverage import field_coverage, has_vector
from trialvec.study.scoring import require_finite, validation_scores
from trialvec.study.split import split
from trialvec.study.summaries import FitSummary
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
    train, held_out, test = split(examples, fold, validate, "classification")
    # With no embedding, the network has only the dimensions that it trains.
    embedded = job.has("vectors")
    vectors = (
        job.input("vectors").array(VECTORS)[texts] if embedded else np.zeros((len(texts), 0), np.float32)
    )
    model = network.trained(patients, np.unique(patient[train]), vectors, params, seed)
    score = network.scores(model, patients, patient[held_out], output[held_out])
    require_finite(score)

    known = has_vector(vectors)
    rows = examples.iloc[held_out].assign(
        example=held_out,
        test=test,
        embedded=np.bincount(owner, known[history])[patient[held_out]] > 0,
        score=score,
        predicted=1.0 * (score > 0),
        probability=np.nan,  # the examples are a sample, whose risks are not the patients'
    )
    job.write(PREDICTIONS, rows)
    summary = FitSummary(
        ran=f"{network.__name__}.{type(model).__name__}",
        converged=True,
        validation=validation_scores(rows, "sequence"),
        training_rows=len(train),
        coverage=[field_coverage("previous_diagnoses", history, known)] if embedded else [],
    )
    job.write_summary(summary)
