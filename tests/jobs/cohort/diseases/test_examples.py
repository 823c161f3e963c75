import pytest

from tests.support.records import Study, admission, removed, write_mimic
from trialvec.runtime.errors import Skip
from trialvec.settings.records import Cohort
from trialvec.study.attrition import Attrition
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


def with_families(folder, *more):
    """Each of 200 White adults has one of two families of eight diseases, half of them new in year 6."""
    stays = [
        stay
        for patient in range(200)
        for family in [[f"{100 + 8 * (patient % 2) + n}" for n in range(8)]]
        for stay in seen(patient, (0, family[:4]), (6, family[4:]))
    ]
    write_mimic(folder, [*stays, *more], {300: {"age": 15}, 301: {"age": 15}})
    with (folder / "d_icd_diagnoses.csv").open("a") as titles:
        titles.writelines(f"{code},9,Disease {code}\n" for code in range(100, 116))
    return Study(folder)


def given(patients, code, year=0.5, **facts):
    return [stay for patient in patients for stay in seen(patient, (year, [code]), **facts)]


def paired(study, **options):
    """The diseases beyond the families' that comorbidity studies, and its number of patients."""
    examples, _, attrition = built(study, "comorbidity", within="white", **options)
    (patients,) = attrition.query("subject == 'comorbidity: patients of the group'")["left"]
    return {name for name in study.texts[examples["cluster"]] if not name.startswith("Disease")}, patients


def test_comorbidity_counts_the_adults_of_the_group_and_diagnoses_with_a_concept(tmp_path):
    """A disease needs 30 patients. Patients 300 and 301 are 15 at first, and only 300 is seen as an adult."""
    study = with_families(
        tmp_path,
        *given(range(29), HYPERTENSION),
        *given([300, 301], HYPERTENSION),
        *given([302], HYPERTENSION, race="BLACK"),
        *given(range(29), HEART_FAILURE),
        *given([300], HEART_FAILURE, year=6),
        *given(range(30), SEPSIS),
    )
    assert paired(study) == ({"Heart failure", "Sepsis"}, 201)
    assert paired(study, texts={"Sepsis": ""}) == ({"Heart failure"}, 201)


def test_the_two_outcomes_share_no_patient(tmp_path):
    ours = set(built(with_families(tmp_path / "plain"), "next_diagnosis", halved=True)[0]["patient"])
    others = set(range(200)) - ours
    marked = with_families(tmp_path / "marked", *given(ours, SEPSIS), *given(others, HYPERTENSION))
    assert len(ours) == 100
    assert paired(marked, halved=True) == ({"Hypertension"}, 100)
    assert (
        built(marked, "comorbidity", within="white", halved=True)[2]
        .query("subject == 'comorbidity: diseases'")["left"]
        .iloc[0]
        == 16 + 1
    )  # not one of its patients has sepsis
