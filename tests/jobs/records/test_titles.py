"""A code has the title of an ICD code only if it is one, and counts once in an admission."""

import pandas as pd
import pytest

from tests.support.records import Study, admission, write_mimic
from tests.support.ward import stays, write_ward
from trialvec.runtime.errors import UserError
from trialvec.study.records import NOT_ICD

ICD9 = {"0389": "Sepsis", "03811": "Staphylococcal sepsis", "389": "Hearing loss", "4019": "Hypertension"}
ICD9 |= {"4280": "Heart failure", "80502": "Neck fracture"}
VOCABULARY = pd.DataFrame({"code": list(ICD9), "version": 9, "title": list(ICD9.values())})


@pytest.fixture
def coded(tmp_path):
    def read(codes, titles=None, **mapping):
        rows = [{"admission_id": f"a{n}", "code": code} for n, code in enumerate(codes)]
        rows = [row | {"title": title} for row, title in zip(rows, titles, strict=True)] if titles else rows
        return Study(write_ward(tmp_path, stays(), rows), VOCABULARY, **mapping)

    return read


@pytest.mark.parametrize(
    ("codes", "mapping"),
    [
        (["320128", "201826", "317009", "80502"], {}),
        (["320128", "201826", "317009", "80502"], {"icd": 9}),
        (["4019", "4280", "80502"], {"icd": 10}),
        (["10001", "10002", "10003", "80502"], {}),
        (["38341003", "44054006", "195967001", *["I10"] * 20], {}),
    ],
)
def test_numbers_of_another_system_are_refused(coded, codes, mapping):
    with pytest.raises(UserError, match="no ICD codes, and have no title"):
        coded(codes, **mapping)


def test_with_titles_of_their_own_they_are_texts_and_no_icd_codes(coded):
    found = coded(["320128", "201826", "80502"], ["Hypertension", "Diabetes", "Osteoporosis"])
    assert found.texts.tolist() == ["Diabetes", "Hypertension", "Osteoporosis"]
    assert set(found.records.diagnoses["version"]) == {NOT_ICD}


def test_a_column_can_tell_which_codes_are_of_another_system(tmp_path):
    systems = {"a0": "SNOMED", "a1": "ICD9CM", "a2": "ICD9CM"}
    rows = [{"admission_id": id, "code": "80502", "code_system": system} for id, system in systems.items()]
    assert Study(write_ward(tmp_path, stays(), rows), VOCABULARY).removed("diagnoses") == {"with no title": 1}


def test_icd9_with_a_filler_or_a_short_list_of_titles_is_read(coded):
    assert coded(["4019", "4280"] * 10 + ["999999"]).texts.tolist() == ["Heart failure", "Hypertension"]
    assert coded(["4019", "25000", "5849", "486"], icd=9).texts.tolist() == ["Hypertension"]


def test_lost_zeros_are_told_by_the_vocabulary(coded):
    with pytest.raises(UserError, match="lost their leading zeros"):
        coded(["389", "3811", "4019"], icd=9)
    with pytest.raises(UserError, match="lost their leading zeros"):
        coded(["3811", "4019"], ["Sepsis", "Hypertension"], icd=9)
    assert coded(["389", "03811"]).texts.tolist() == ["Hearing loss", "Staphylococcal sepsis"]


@pytest.mark.parametrize("iii", [False, True])
@pytest.mark.parametrize("table", ["diagnoses", "procedures"])
def test_lost_zeros_are_told_by_mimics_dictionaries(tmp_path, table, iii):
    folder = write_mimic(tmp_path, [admission(0, 2, **{table: ["389"]})], iii=iii)
    with pytest.raises(UserError, match=f"the codes of the {table} have lost their leading zeros"):
        Study(folder, VOCABULARY)


def test_a_diagnosis_counts_once_in_an_admission_and_a_procedure_each_time(study):
    first = admission(0, 2, diagnoses=["4280", "4019", "4280", "4280"], procedures=["3995", "3995"])
    found = study(first, admission(50, 52, diagnoses=["4280"]), admission(100, 102))
    assert found.column("readmission", "previous_diagnosis_count", paper="gender") == [0, 2, 3]
    assert found.column("readmission", "previous_procedures") == [0, 2, 2]
    assert found.removed("diagnoses") == {"listed again in that admission": 2}


def test_a_repeated_code_keeps_its_lowest_position(tmp_path):
    listed = [("428.0", 3), ("401.9", 2), ("4280", 1)]
    rows = [{"admission_id": "a0", "code": code, "position": position} for code, position in listed]
    found = Study(write_ward(tmp_path, stays(), rows), VOCABULARY)
    assert found.column("readmission", "primary_diagnosis", paper="gender")[0] == [(0, "Heart failure")]
