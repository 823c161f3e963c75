"""An arm's predictions, scored in each group."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trialvec.study.outcomes import Outcome
from trialvec_jobs.report.disclosure.samples import Guard, shown_groups
from trialvec_jobs.report.statistics.difference import Scores
from trialvec_jobs.report.statistics.metrics import METRIC

FEWEST_OF_A_LABEL = 11  # for a disease to count in the mean over diseases
MOST_BANDS, PATIENTS_PER_BAND = 10, 44  # of calibration

# By embedding seed, then by estimator seed: predictions for the same test rows, in the same order.
Runs = list[list[pd.DataFrame]]


class Sample(NamedTuple):
    """The test rows of one group. Where examples are pairs, "patients" are diseases, and a row has two."""

    rows: np.ndarray
    labels: np.ndarray
    clusters: np.ndarray  # numbered over all groups, since one patient may be in two age groups
    all_patients: int
    patients: int
    strata: list[np.ndarray]  # places in `rows`; a metric is its mean over these
    stretches: list[float]  # of each stratum's influences


def samples(test: pd.DataFrame, target: str, guard: Guard) -> dict[str, Sample]:
    return {group: sample_of(test, rows) for group, rows in shown_groups(test, target, guard).items()}


def sample_of(test: pd.DataFrame, rows: np.ndarray) -> Sample:
    owners = test.filter(["cluster", "partner"]).to_numpy().T
    numbers, distinct = pd.factorize(owners.ravel())
    clusters, labels = numbers.reshape(owners.shape)[:, rows], test["label"].to_numpy()[rows]
    strata = _strata(test, rows, labels)
    stretches = [_stretch(clusters[:, at]) if "partner" in test else 1.0 for at in strata]
    return Sample(rows, labels, clusters, len(distinct), len(np.unique(clusters)), strata, stretches)


def _stretch(pairs: np.ndarray) -> float:
    """As in a jackknife: each of m diseases makes 2/m of the score that its influence is measured from."""
    diseases = len(np.unique(pairs))
    return diseases / max(diseases - 2, 1)


def _strata(test: pd.DataFrame, rows: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    if "target" in test:  # over all diseases at once, knowing which are common would score well
        column, fewest = "target", FEWEST_OF_A_LABEL
    elif "partner" in test:  # folds of diseases differ in base rate, which would blur a ranking across them
        column, fewest = "fold", 1
    else:
        return [np.arange(len(rows))]
    strata = test.take(rows).groupby(column).indices.values()
    return [at for at in strata if fewest <= labels[at].sum() <= len(at) - fewest]


def size(examples: pd.DataFrame, outcome: Outcome) -> tuple[int, int | None, str]:
    """The units that are resampled, the examples of the rarer label, and what the units are."""
    labels = examples["label"][~examples.index.duplicated()]  # a pair may be tested in several deals
    rarer = int(min(labels.sum(), (1 - labels).sum()))
    if outcome.paired:  # and is there in both orders
        return examples["cluster"].nunique(), rarer // 2, "diseases"
    return (
        examples["cluster"].nunique(),
        None if outcome.kind == "regression" else rarer,
        "test patients",
    )


def score(runs: Runs, sample: Sample, metric: str) -> Scores:
    """NaN where the labels do not define the metric. A pair's weight is the product of its diseases'."""
    _, _, column, measure = METRIC[metric]
    values = np.full((len(runs), len(runs[0])), np.nan)
    influence, of_rows = np.zeros((len(runs), sample.all_patients)), np.zeros(len(sample.rows))
    for seed, refits in enumerate(runs if sample.strata else ()):
        for refit, predictions in enumerate(refits):
            predicted, of_strata = predictions[column].to_numpy()[sample.rows], np.empty(len(sample.strata))
            for place, at in enumerate(sample.strata):
                of_strata[place], of_rows[at] = measure(sample.labels[at], predicted[at])
                of_rows[at] *= sample.stretches[place]
            values[seed, refit] = of_strata.mean()
            for clusters in sample.clusters:
                influence[seed] += (
                    np.bincount(clusters, of_rows, sample.all_patients) / len(refits) / len(of_strata)
                )
    return Scores(values, influence, sample.patients)


def calibration(runs: Runs, sample: Sample, smallest: int) -> list[dict]:
    """Mean predicted and observed risk in up to ten bands of predicted risk, averaged over the runs."""
    risks = [predictions["probability"].to_numpy()[sample.rows] for refits in runs for predictions in refits]
    bands = min(MOST_BANDS, sample.patients // PATIENTS_PER_BAND)
    if bands < 2 or np.isnan(risks[0]).any():
        return []
    sums = np.zeros((bands, len(risks), 3))
    for run, risk in enumerate(risks):
        for band, rows in enumerate(np.array_split(np.argsort(risk, kind="stable"), bands)):
            sums[band, run] = risk[rows].sum(), sample.labels[rows].sum(), len(rows)
    points = [band.mean(axis=0) for band in _joined(sums, smallest)]
    return [
        {"predicted": predicted / examples, "observed": events / examples, "examples": round(examples)}
        for predicted, events, examples in (points if len(points) > 1 else ())
    ]


def _joined(sums: np.ndarray, smallest: int) -> list[np.ndarray]:
    """Neighbouring bands are joined until, in every run, none has a small count of events or non-events."""

    def small(band: np.ndarray) -> bool:
        _, events, examples = band.T
        return smallest > 1 and np.minimum(events, examples - events).min() < smallest

    joined = [sums[0]]
    for band in sums[1:]:
        joined.append(joined.pop() + band if small(joined[-1]) else band)
    if len(joined) > 1 and small(joined[-1]):
        joined.append(joined.pop() + joined.pop())
    return joined
