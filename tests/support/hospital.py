"""Made-up hospitals with rare groups and rare events, and studies of them that run in this process."""

from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from tests.support.here import count_here, run_here
from trialvec.runtime.store import FolderStore
from trialvec_workflows.plan import experiments, planner, resolve

TITLES = {"I10": "hypertension", "J45.909": "asthma", "I50.9": "heart failure"}
RACES = {
    "white": "White",
    "black": "Black",
    "asian": "Asian",
    "native_american": "American Indian or Alaska Native",
}
STUDY = """
trials: {path: enrolment.csv}
documents: {path: documents.csv}
records: {path: records}
embeddings: [word2vec]
word2vec: {dimensions: 2, window: 2, epochs: 1}
outcomes: [los, readmission]
primary: {los: {estimator: LinearRegression}}
cohort: {records_end: 2030-01-01}
arms: [weighted]
seeds: {embedding: 1}
"""


def write_hospital(folder, groups, short_stays=0, seed=0):
    """`groups` has each group's patients, and how many of them come back and how many die in hospital.

    The first `short_stays` White patients who do neither leave within a day. Returns the true counts.
    """
    rng, people, stays, truth = np.random.default_rng(seed), [], [], Counter()
    for group, (patients, events, deaths) in groups.items():
        for number in range(patients):
            people.append((len(people) + 1000, rng.integers(20, 90), rng.choice(["F", "M"]), RACES[group]))
            start, dies = (
                datetime(2023, 1, 1, 9) + timedelta(int(rng.integers(300))),
                number >= patients - deaths,
            )
            short = group == "white" and 0 <= number - events < short_stays
            for left in reversed(range(1 + (number < events))):
                end = start + timedelta(hours=6 if short else int(rng.integers(30, 200)))
                stays.append(
                    (len(stays) + 5000, people[-1][0], start, end, "Expired" if dies and not left else "Home")
                )
                start = end + timedelta(5)
        truth |= {(group, "patients"): patients, (group, "events"): events, (group, "deaths"): deaths}
        truth[group, "stays"] = patients + events
        truth["all", "deaths"] += deaths
    codes = rng.choice(list(TITLES), len(stays))
    trials = [f"NCT0000010{number}" for number in range(4)]
    tables = {
        "records/patients": pd.DataFrame(people, columns=["patient_id", "age", "sex", "race"]),
        "records/admissions": pd.DataFrame(
            stays, columns=["admission_id", "patient_id", "admitted", "discharged", "destination"]
        ),
        "records/diagnoses": pd.DataFrame(
            {"admission_id": [stay[0] for stay in stays], "code": codes, "title": map(TITLES.get, codes)}
        ),
        "enrolment": pd.DataFrame({"nct_id": trials}).merge(
            pd.DataFrame({"attribute": "race", "label": ["Black", "White"], "count": [40, 90]}), how="cross"
        ),
        "documents": pd.DataFrame(
            {"doc_id": range(4), "nct_id": trials, "year": 2015, "text": " and ".join(TITLES.values())}
        ),
    }
    (folder / "records").mkdir(parents=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "study.yaml").write_text(STUDY)
    return truth


def planned(folder, store, *sets):
    study = experiments.load(str(folder / "study.yaml"), sets)
    return planner.plan(study, resolve.resolve(study, FolderStore(store)))


def run(folder, store, *sets):
    """Into `folder / "out"`. Returns what is printed."""
    return run_here(
        "study.yaml", f"--store={store}", "--out=out", *(f"--set={key}" for key in sets), cwd=folder
    )


def count(folder, store, *sets):
    return count_here("study.yaml", f"--store={store}", *(f"--set={key}" for key in sets), cwd=folder)
