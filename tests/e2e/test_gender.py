"""The gender study from the command line: on real files cut short, and on simulated histories."""

import pytest

from tests.support.browser import look_at
from tests.support.families import FAMILIES, PER_FAMILY, write_families
from tests.support.here import run_here
from tests.support.product import sets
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
        printed = run_here(name, *keys, cwd=folder)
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


def test_diagnoses_with_dates_are_enough_and_only_an_embedding_knows_an_unseen_disease(tmp_path, subtests):
    write_families(tmp_path)
    run_here("study.yaml", cwd=tmp_path)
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
