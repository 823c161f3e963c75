"""A made-up gender study whose histories are long enough for both outcomes of diseases."""

import numpy as np
import pandas as pd

FAMILIES, PER_FAMILY, PATIENTS = 2, 12, 500
STUDY = """
extends: gender
trials: {path: enrolment.csv}
documents: {path: documents.csv}
records: {path: records}
vocabulary: {path: vocabulary}
word2vec: {dimensions: 4, window: 5, epochs: 8}
outcomes: [comorbidity, next_diagnosis]
arms: [none, neutral, weighted]
seeds: {embedding: 1}
estimators:
  - {name: LSTM, params: {hidden: 8, epochs: 4, learning_rate: 0.03}}
  - {name: ComorbidityNetwork, params: {learning_rate_init: 0.02}}
"""


def write_families(folder):
    """Diseases come in families, in documents and in patients alike."""
    rng, size = np.random.default_rng(0), FAMILIES * PER_FAMILY
    names, codes = (
        np.array([f"zorb{number}itis" for number in range(size)]),
        [f"A{n:02}" for n in range(size)],
    )

    def of_family(turn, count):
        return turn % FAMILIES * PER_FAMILY + rng.choice(PER_FAMILY, count, replace=False)

    for name in ("records", "vocabulary"):
        (folder / name).mkdir()
    terms = (f"[Term]\nid: Z:{n}\nname: {name}\n" for n, name in enumerate(names))
    (folder / "vocabulary/z.obo").write_text("\n".join(["ontology: z\n", *terms]))
    trials = pd.DataFrame({"nct_id": [f"NCT9{number:07}" for number in range(600)]})
    texts = [" and ".join(names[of_family(turn, 8)]) for turn in trials.index]
    trials.assign(doc_id=trials["nct_id"], year=2020, text=texts).to_csv(
        folder / "documents.csv", index=False
    )
    sexes = pd.DataFrame({"attribute": "sex", "label": ["Female", "Male"], "count": [20, 30]})
    trials.merge(sexes, how="cross").to_csv(folder / "enrolment.csv", index=False)
    patients = pd.DataFrame({"patient_id": range(PATIENTS), "sex": "F", "birth_year": 1950})
    patients.to_csv(folder / "records/patients.csv", index=False)
    rows = [
        (patient, f"{year}-01-01", codes[disease], names[disease])
        for patient in range(PATIENTS)
        for year, disease in zip(
            (2010, 2011, 2012, 2016, 2016, 2017, 2017, 2017), of_family(patient, 8), strict=True
        )
    ]
    pd.DataFrame(rows, columns=["patient_id", "date", "code", "title"]).to_csv(
        folder / "records/diagnoses.csv", index=False
    )
    (folder / "study.yaml").write_text(STUDY)
