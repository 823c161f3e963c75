import pandas as pd
import pytest

from tests.support.records import Study, admission, removed, write_mimic
from trialvec.runtime.errors import Skip
from trialvec.settings.records import Cohort
from trialvec.study.attrition import Attrition
from trialvec_jobs.cohort.diseases import comorbidity
from trialvec_jobs.cohort.diseases import examples as diseases
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules

SEPSIS, HYPERTENSION, HEART_FAILURE = "0389", "4019", "4280"
YEAR = 366


def seen(patient, *visits, **facts):
    return [
        admission(year * YEAR, year * YEAR + 1, patient, diagnoses=codes, **facts) for year, codes in visits
    ]


def built(study, outcome, texts=None, within=None, halved=False):
    rules = OutcomeRules(outcome, True, Cohort(), Attrition())
    texts = study.texts if texts is None else study.texts.replace(texts)
    return *diseases.build(study.records, texts, rules, "race", within, halved)[:2], rules.attrition.table()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    stays = [
        *(
            s
            for p in range(70)
            for s in seen(p, (0, [SEPSIS]), (2, [HYPERTENSION, SEPSIS]), (6, [HEART_FAILURE, SEPSIS]))
        ),
        *seen(70, (0, [HYPERTENSION]), (6, [SEPSIS]), race="BLACK"),  # never has heart failure
        *seen(71, (0, [HEART_FAILURE]), (6, [HEART_FAILURE])),  # had it already
        *seen(72, (0, [SEPSIS]), (4, [HEART_FAILURE])),  # seen for four years
        *seen(73, (0, [SEPSIS]), (6, [HEART_FAILURE])),  # a child at first
    ]
    return Study(write_mimic(tmp_path_factory.mktemp("mimic"), stays, {73: {"age": 15}}))


def test_the_last_three_years_are_labels_for_what_a_patient_has_not_had(study):
    examples, items, attrition = built(study, "next_diagnosis")
    assert set(study.texts[examples["target"]]) == {"Heart failure"}
    assert examples["label"].tolist() == [1] * 70 + [0]
    assert examples["group_race"].tolist() == ["white"] * 70 + ["black"]
    history = items.assign(text=study.texts[items["text"]].to_numpy()).groupby("example")
    assert history.get_group(0)[["position", "text"]].to_numpy().tolist() == [
        [0, "Hypertension"],
        [1, "Sepsis"],
    ]
    assert history.get_group(70)["text"].tolist() == ["Hypertension"]
    assert removed(attrition, "next_diagnosis") == {
        "with diagnoses over less than 5 years": 1,
        "under 18 when their history ends, or of unknown age": 1,
        "with no example drawn": 1,
    }


def test_diagnoses_of_one_concept_are_one_disease(study):
    with pytest.raises(Skip, match="needs a disease that is new to 30 patients"):
        built(study, "next_diagnosis", {"Heart failure": "c1", "Hypertension": "c1"})


@pytest.fixture
def counted(monkeypatch):
    """What the z-tests are given."""
    given = {}

    def pairs(rows, patients, rules):
        given.update(rows=rows, patients=patients)
        return pd.DataFrame(), pd.DataFrame()

    monkeypatch.setattr(comorbidity, "pairs", pairs)
    return given


def test_comorbidity_counts_the_adults_of_the_group_and_diagnoses_with_a_concept(study, counted):
    built(study, "comorbidity", {"Sepsis": ""}, "black")
    assert (counted["patients"], study.texts[counted["rows"]["disease"]].tolist()) == (1, ["Hypertension"])
    built(study, "comorbidity", within="white")
    assert counted["patients"] == 73
    assert study.texts[counted["rows"].query("patient == 73")["disease"]].tolist() == ["Heart failure"]


def test_the_two_outcomes_share_no_patient(study, counted):
    built(study, "comorbidity", within="white", halved=True)
    theirs, ours = (
        set(counted["rows"]["patient"]),
        set(built(study, "next_diagnosis", halved=True)[0]["patient"]),
    )
    assert theirs.isdisjoint(ours)
    assert theirs | ours >= set(range(70))
