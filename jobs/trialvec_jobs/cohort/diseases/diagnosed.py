"""Who had which disease, and when: what both outcomes of diseases start from."""

import numpy as np
import pandas as pd

from trialvec.study.attrition import Attrition
from trialvec.study.records import NO_TEXT, Records

FEWEST_PATIENTS = 30  # of a disease, for the gender paper's z-test to hold
MOST_DISEASES = 2500  # the paper had 2,118, and pairs grow with the square


def diagnosed(records: Records, texts: pd.Series, subject: str, attrition: Attrition) -> pd.DataFrame:
    """`patient`, `admission`, `known` and `disease` of each diagnosis.

    Diagnoses that the embedding sees as one text are one disease, numbered by the first row of that text.
    """
    rows = records.diagnoses
    titles = np.flatnonzero(np.bincount(rows["text"].to_numpy() - NO_TEXT)[1:])
    named = texts.iloc[titles].set_axis(titles)
    named = named[named != ""]
    disease = np.full(len(texts) + 1, NO_TEXT, np.int32)  # NO_TEXT is the last place
    disease[named.index] = named.index.to_series().groupby(named).transform("min")
    rows = rows[["admission", "known"]].assign(
        patient=records.admissions["patient"].to_numpy(np.int32)[rows["admission"]],
        disease=disease[rows["text"]],
    )
    return attrition.drop(
        f"{subject}: diagnoses", "with no concept or title", rows, rows["disease"] == NO_TEXT
    )


def common(patients: np.ndarray, subject: str, rule: str, attrition: Attrition) -> np.ndarray:
    """The diseases to study, from each one's number of patients."""
    subject, ranked = f"{subject}: diseases", np.argsort(-patients, kind="stable")
    seen, enough = int((patients > 0).sum()), int((patients >= FEWEST_PATIENTS).sum())
    attrition.start(subject, seen)
    attrition.remove(subject, f"{rule} fewer than {FEWEST_PATIENTS} patients", seen - enough)
    attrition.remove(subject, f"not among the {MOST_DISEASES:,} commonest", max(0, enough - MOST_DISEASES))
    return np.sort(ranked[: min(enough, MOST_DISEASES)])


def in_half(patients: int, half: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(patients) % 2 == half
