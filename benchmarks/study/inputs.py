"""A fraction of each source. A function that writes files returns the experiment's keys for them."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from trialvec.study.text import tokenise

DATA = Path(os.environ.get("TRIALVEC_TEST_DATA", Path(__file__).parents[3] / "shared" / "data")).resolve()
TRIALVEC = Path(sys.executable).with_name("trialvec")
PATIENTS = 227_000  # who have 60,000 ICU stays


def race_trials(work, fraction):
    enrolment, documents = (_read(f"open-trials/{name}.csv.gz") for name in ("enrolment", "documents"))
    with_race = enrolment.loc[enrolment["attribute"] == "race", "nct_id"].drop_duplicates()
    kept = with_race.sample(frac=fraction, random_state=0)
    enrolment[enrolment["nct_id"].isin(kept)].to_csv(work / "enrolment.csv", index=False)
    documents[documents["nct_id"].isin(kept)].to_csv(work / "documents.csv", index=False)
    return {
        "trials": {"path": str(work / "enrolment.csv")},
        "documents": {"path": str(work / "documents.csv")},
    }


def simulated_records(work, fraction):
    size = ["--patients", str(round(PATIENTS * fraction)), "--trials", "1"]
    subprocess.run([TRIALVEC, "simulate", work / "simulated", *size], check=True, stdout=subprocess.DEVNULL)
    return {"records": {"path": str(work / "simulated" / "records")}}


def uci_records(work, fraction):
    stays = _read("uci-diabetes-130/diabetic_data.csv.gz")
    kept = stays["patient_nbr"].drop_duplicates().sample(frac=fraction, random_state=0)
    path = work / "diabetic_data.csv"
    stays[stays["patient_nbr"].isin(kept)].to_csv(path, index=False)
    return {"records": {"path": str(path)}, "vocabulary": {"path": str(DATA / "terminologies")}}


def repeated_texts(tokens, least_repeats):
    """Texts and their repeats, of about so many tokens. Where the registry has too few, they repeat more."""
    texts = _read("open-trials/documents.csv.gz")["text"].sample(frac=1, random_state=0).to_numpy()
    lengths = np.array([len(tokenise(text)) for text in texts])
    mean = max(least_repeats, math.ceil(tokens / lengths.sum()))
    repeats = np.random.default_rng(0).integers(1, 2 * mean, len(texts))
    enough = np.searchsorted(np.cumsum(lengths * repeats), tokens) + 1
    return texts[:enough].tolist(), repeats[:enough].tolist()


def _read(name):
    return pd.read_csv(DATA / name, dtype=str, na_filter=False)
