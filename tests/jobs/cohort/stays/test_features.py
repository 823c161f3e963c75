import pandas as pd
import pytest

from tests.support.records import Study, admission, write_mimic
from trialvec.study.records import NOT_ICD
from trialvec_jobs.cohort.stays import items

FIRST = admission(0, 2, diagnoses=["4019", "0389"], procedures=["3995", "3995"], race="BLACK/CAPE VERDEAN")
SECOND = admission(10, 12, diagnoses=["4280", "4019"], race="UNKNOWN")
THIRD = admission(
    400,
    405,
    diagnoses=["V270"],
    procedures=["0389"],
    drugs=[(400.5, "Heparin"), (403, "HEParin"), (401, "Insulin"), (402, "Aspirin"), (None, "Senna")],
    icu=[(402, 406, "MICU")],
)


def test_a_stay_at_hour_24(study):
    found = study(THIRD, FIRST, SECOND).examples("los")[2]
    assert {name: found[name] for name in list(found)[5:]} == {
        "admission_type": "URGENT",
        "admission_location": "CLINIC",
        "insurance": "OTHER",
        "race": "white",
        "sex": "female",
        "days_since_last_admission": 388,
        "previous_admissions": 2,
        "previous_procedures": 2,
        "age": 51,
        "drugs": [(0, "insulin"), (1, "heparin")],
        "previous_diagnoses": [(0, "Heart failure"), (0, "Hypertension"), (1, "Sepsis")],
    }


def test_at_discharge_the_stays_own_codes_are_known(study):
    first, _, third = study(FIRST, SECOND, THIRD).examples("readmission")
    assert first["procedures"] == [(0, "Dialysis")]
    assert "days_since_last_admission" not in first
    assert (third["diagnoses"], third["procedures"]) == ([(0, "Live birth")], [(0, "Spinal operation")])
    assert third["drugs"] == [(0, "aspirin"), (1, "insulin"), (2, "heparin")]
    assert third["first_care_unit"] == "MICU"


def test_an_icu_stay_that_ends_after_discharge_still_has_no_codes(study):
    (found,) = study(THIRD).examples("icu_readmission")
    assert not {"diagnoses", "procedures"} & set(found)


def test_published_sees_the_whole_admission(study):
    (found,) = study(THIRD).examples("los", strict=False)
    assert (found["diagnoses"], found["first_care_unit"]) == ([(0, "Live birth")], "MICU")
    assert [name for _, name in found["drugs"]] == ["senna", "aspirin", "insulin", "heparin"]


def test_the_race_feature_is_the_admissions_own_and_the_group_the_patients(study):
    found = study(FIRST, SECOND, admission(20, 22, race="BLACK/AFRICAN"), THIRD)
    assert found.column("los", "race") == ["black", None, "black", "white"]
    assert found.records.patients["group_race"].tolist() == ["black"]


def test_groups_come_from_known_labels_and_the_latest_of_equals(study):
    labels = [["UNKNOWN", "ASIAN - KOREAN", "UNABLE TO OBTAIN"], ["WHITE", "BLACK"], ["HISPANIC OR LATINO"]]
    stays = [
        admission(9 * n, 9 * n + 2, p, race=r) for p, some in enumerate(labels) for n, r in enumerate(some)
    ]
    patients = study(*stays).records.patients.fillna({"group_race": "unknown"})
    assert patients["group_race"].tolist() == ["asian", "black", "unknown"]
    assert patients["group_ethnicity"].tolist() == ["not_hispanic", "not_hispanic", "hispanic"]


def test_an_admission_is_history_only_once_it_is_over(study):
    found = study(
        admission(0, 10, diagnoses=["4019"]),
        admission(3, 5, diagnoses=["0389"]),
        admission(5, 5, diagnoses=["4280"]),
        admission(10, 12),
    )
    assert found.column("readmission", "previous_admissions") == [0, 0, 1, 3]
    assert found.column("readmission", "previous_diagnoses") == [
        None,
        None,
        [(0, "Sepsis")],
        [(0, "Hypertension"), (1, "Heart failure"), (2, "Sepsis")],
    ]


def test_a_drug_with_only_a_date_is_known_at_that_days_end(study):
    found = study(admission(0.5, 5, drugs=[(0, "Heparin"), (1, "Insulin")]), iii=True)
    assert found.column("los", "drugs") == [[(0, "heparin")]]


@pytest.mark.parametrize(("age", "read"), [(64, 64), (300, 91)])
def test_ages_in_mimic_iii(study, age, read):
    assert study(admission(364, 367), people={1: {"age": age}}, iii=True).column("los", "age") == [read]


def test_a_code_is_titled_by_its_version_or_else_by_the_vocabulary(tmp_path):
    stays = [
        admission(0, 2, diagnoses=["V270", "042"], version=10),
        admission(0, 2, 2, diagnoses=["042", "0389"]),
    ]
    titles = pd.DataFrame({"code": ["042", "0389"], "version": 9, "title": ["HIV", "Not the source's title"]})
    found = Study(write_mimic(tmp_path, stays), titles)
    assert found.column("readmission", "diagnoses") == [
        [(0, "Motorcycle accident")],
        [(0, "HIV"), (0, "Sepsis")],
    ]
    assert found.removed("diagnoses") == {"with no title": 1}
    assert ("042", NOT_ICD) in set(found.records.diagnoses[["code", "version"]].itertuples(index=False))


def test_items_do_not_depend_on_how_examples_are_batched(study, monkeypatch):
    found = study(*(stay | {"patient": p} for p in (1, 2, 3) for stay in (FIRST, SECOND, THIRD)))
    whole = found.examples("readmission")
    monkeypatch.setattr(items, "_AT_ONCE", 2)
    assert found.examples("readmission") == whole
