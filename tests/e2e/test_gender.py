"""The gender study from the command line: on real files cut short, and on simulated histories."""

import numpy as np
import pandas as pd
import pytest

from tests.support.browser import look_at
from tests.support.product import sets, trialvec
from tests.support.study import every_tenth_document
from trialvec.results import tables


@pytest.fixture(scope="module")
def on_mimic(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gender")
    keys = sets(
        trials__path=data / "open-trials/enrolment.csv.gz",
        documents__path=every_tenth_document(data, folder),
        records__path=data / "mimic-iii-demo-1.4",
        vocabulary__path=data / "terminologies",
        seeds="{embedding: 1, estimator: 1}",
        arms="none,neutral,weighted",
        word2vec__epochs=1,
    )

    def run(name):
        printed = trialvec("run", name, *keys, cwd=folder).stdout
        return tables(folder / "out" / name), printed, folder / "out" / name

    return run


@pytest.mark.parametrize("name", ["gender", "gender-published"])
def test_100_patients_are_too_few_for_diseases_and_the_stays_go_on(on_mimic, name, subtests):
    found, printed, out = on_mimic(name)
    assert "comorbidity needs 15 diseases that are each in 30 of the group's patients" in printed
    assert "next_diagnosis needs 30 adults with diagnoses over 5 years" in printed
    estimators = found["metrics"].groupby("outcome")["estimator"].unique().map(list).to_dict()
    assert estimators == {"icu_readmission": ["ReadmissionNetwork"], "los": ["StayNetwork"]}
    routes = found["concepts"].set_index("embedded_as")["diagnoses"]
    assert routes.sum() == pytest.approx(1761, abs=5 * len(routes))  # the rows of DIAGNOSES_ICD, rounded
    assert ("nothing" in routes) == (name == "gender-published") != ("the words of its title" in routes)
    with subtests.test("the page"):
        seen = look_at(out / "report.html")
        assert (seen.errors, seen.too_wide) == ([], 0)
        assert "Figure 5 of the gender paper" in seen.text
        assert ("Agmon et al. (2022) had 4.65" in seen.text) == (name == "gender-published")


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


def test_diagnoses_with_dates_are_enough_and_only_an_embedding_knows_an_unseen_disease(tmp_path, subtests):
    write_families(tmp_path)
    trialvec("run", "study.yaml", cwd=tmp_path)
    found = tables(tmp_path / "out/study")
    auroc = (
        found["metrics"]
        .query("metric == 'auroc' and group == 'female'")
        .set_index(["outcome", "arm"])["value"]
    )
    assert auroc["comorbidity", "weighted"] > 0.9
    assert auroc["comorbidity", "none"] < 0.65
    assert auroc["next_diagnosis"].min() > 0.8
    by_disease = found["next_diagnosis-word2vec-by-disease"]
    assert len(by_disease) == FAMILIES * PER_FAMILY
    assert (by_disease["participant_share"] == 0.4).all()
    assert (by_disease["patient_share"] == 1).all()
    assert (tmp_path / "out/study/figures/next_diagnosis-word2vec-by-bias.svg").exists()
    with subtests.test("the page"):
        seen = look_at(tmp_path / "out/study/report.html")
        assert (seen.errors, seen.too_wide) == ([], 0)
        assert "Half of the patients were kept for the other outcome" in seen.text
        assert "none (no embedding, or for comorbidity random vectors)" in seen.text
        assert "For next_diagnosis, no feature was known later" in seen.text
        for of_stays_or_controls in ("text field", "readmitted", "first split", "What a control gains"):
            assert of_stays_or_controls not in seen.text
