"""The diagnoses, procedures and prescriptions of admissions, with MIMIC-IV's columns."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from trialvec_jobs.simulate.draws import long_tailed, minutes, places
from trialvec_jobs.simulate.effect import of_severity

STUDIED_PER_STAY = 4


def illnesses(rng: Generator, stays: pd.DataFrame, studied: pd.DataFrame) -> np.ndarray:
    """For each admission, a row of studied diseases that are about as severe as it is."""
    noise = rng.standard_normal((len(stays), STUDIED_PER_STAY))
    severity = 0.95 * stays[["severity"]].to_numpy() + np.sqrt(1 - 0.95**2) * noise
    return of_severity(studied, severity, stays[["black"]].to_numpy())


def diagnoses(
    rng: Generator, stays: pd.DataFrame, ill: np.ndarray, known: pd.DataFrame, studied: int
) -> pd.DataFrame:
    owner, entry = _after_illnesses(rng, ill, 8.25, studied, len(known))
    return _billed(stays, owner, entry, known).reset_index(drop=True)


def procedures(rng: Generator, stays: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    owner = np.repeat(np.arange(len(stays)), rng.negative_binomial(0.8, 0.8 / (0.8 + 1.59), len(stays)))
    table = _billed(stays, owner, long_tailed(rng, len(known), len(owner)), known)
    operated = stays["admittime"] + minutes(stays["days"].to_numpy() * rng.random(len(stays)))
    table.insert(3, "chartdate", operated.dt.date.to_numpy()[table.index])
    return table.reset_index(drop=True)


def prescriptions(
    rng: Generator, stays: pd.DataFrame, ill: np.ndarray, drugs: pd.DataFrame, studied: int, first: int
) -> pd.DataFrame:
    """The drugs of an admission's diseases start within the hour, and the others at any time."""
    owner, entry = _after_illnesses(rng, ill, 33.0, studied, len(drugs))
    size, days = len(owner), stays["days"].to_numpy()[owner]
    subject, admitted = stays["subject_id"].to_numpy()[owner], stays["admittime"].to_numpy()[owner]
    start = rng.random(size) * np.where(entry < studied, 1 / 24, days)
    order = places(pd.factorize(subject)[0]) + 1
    orders = pd.DataFrame(
        {
            "subject_id": subject,
            "hadm_id": stays["hadm_id"].to_numpy()[owner],
            "pharmacy_id": 10_000_000 + first + np.arange(size),
            "poe_id": _text(subject) + "-" + _text(order),
            "poe_seq": order,
            "order_provider_id": stays["admit_provider_id"].array[owner],
            "starttime": admitted + minutes(start),
            "stoptime": admitted + minutes(rng.uniform(start, days)),
        }
    )
    return orders.join(drugs.iloc[entry].reset_index(drop=True))


def _text(numbers: np.ndarray) -> pd.Series:
    return pd.Series(numbers, dtype="int64[pyarrow]").astype("large_string[pyarrow]")


def _after_illnesses(
    rng: Generator, ill: np.ndarray, mean: float, studied: int, known: int
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (admission, entry): its studied diseases, then about `mean` others that tell nothing."""
    others = rng.negative_binomial(4, 4 / (4 + mean), len(ill))
    owner = np.repeat(np.arange(len(ill)), STUDIED_PER_STAY + others)
    entry = studied + long_tailed(rng, known - studied, len(owner))
    entry[places(owner) < STUDIED_PER_STAY] = ill.ravel()
    return owner, entry


def _billed(stays: pd.DataFrame, owner: np.ndarray, entry: np.ndarray, known: pd.DataFrame) -> pd.DataFrame:
    """A code is billed once for an admission. A row's index is its admission's."""
    once = ~pd.Index(owner * len(known) + entry).duplicated()
    owner, entry = owner[once], entry[once]
    version = stays["icd_version"].to_numpy()[owner]
    both = pd.concat([known["icd9"], known["icd10"]]).array
    return pd.DataFrame(
        {
            "subject_id": stays["subject_id"].to_numpy()[owner],
            "hadm_id": stays["hadm_id"].to_numpy()[owner],
            "seq_num": places(owner) + 1,
            "icd_code": both[entry + len(known) * (version == 10)],
            "icd_version": version,
        },
        index=owner,
    )
