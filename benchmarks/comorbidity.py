"""Comorbidity labels for 2 million patients and 2,000 diseases, against a dense matrix product in blocks."""

import argparse
import resource
import time

import numpy as np
import pandas as pd
from scipy.stats import norm

from trialvec.settings.records import Cohort
from trialvec.study.attrition import Attrition
from trialvec_jobs.cohort.diseases.comorbidity import pairs
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules

DISEASES, BLOCK = 2000, 20_000


def diagnoses(patients: int) -> pd.DataFrame:
    """About 20 a patient, some patients with many more, and some diseases far commoner than others."""
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(patients, dtype=np.int32), rng.negative_binomial(2, 2 / 22, patients))
    disease = (DISEASES * rng.random(len(patient), np.float32) ** 3).astype(np.int32)
    return pd.DataFrame({"patient": patient, "disease": disease}, copy=False)


def dense(rows: pd.DataFrame, patients: int) -> np.ndarray:
    both = np.zeros((DISEASES, DISEASES))
    for start in range(0, patients, BLOCK):
        some = rows.iloc[slice(*rows["patient"].searchsorted(np.int32([start, start + BLOCK])))]
        has = np.zeros((BLOCK, DISEASES), np.float32)
        has[some["patient"] - start, some["disease"]] = 1
        both += has.T @ has
    ill = both.diagonal()
    with_a, without_a = both / ill[:, None], (ill - both) / (patients - ill)[:, None]
    variance = with_a * (1 - with_a) / ill[:, None] + without_a * (1 - without_a) / (patients - ill)[:, None]
    with np.errstate(divide="ignore"):
        significant = norm.sf((with_a - without_a) / np.sqrt(variance)) < 0.05
    return significant & significant.T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=2_000_000)
    patients = parser.parse_args().patients
    rows, start = diagnoses(patients), time.process_time()
    examples, _ = pairs(rows, patients, OutcomeRules("comorbidity", True, Cohort(), Attrition()))
    ours, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    expected = dense(rows, patients)
    theirs = time.process_time() - start - ours
    assert (expected[examples["cluster"], examples["partner"]] == examples["label"]).all()
    print(
        "| diagnoses | pairs | CPU seconds | peak GB | dense product, CPU seconds | ratio |\n"
        + "|---" * 6
        + "|"
    )
    print(
        f"| {len(rows):,} | {len(examples) // 2:,} | {ours:.1f} | {peak:.1f} | {theirs:.1f} | "
        f"{theirs / ours:.1f}x |"
    )


if __name__ == "__main__":
    main()
