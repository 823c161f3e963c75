import pandas as pd
import pytest

from tests.support.ward import readmissions, stays, write_ward
from trialvec.runtime.errors import UserError


def test_the_rest_of_a_table_under_another_name_is_not_passed_over(tmp_path):
    write_ward(tmp_path, stays()[:60])
    (tmp_path / "notes.txt").write_bytes("café".encode("latin-1"))
    pd.DataFrame(stays())[["admission_id", "patient_id"]].to_csv(tmp_path / "bills.csv")
    assert readmissions(tmp_path) == (60, 0)

    pd.DataFrame(stays()[60:]).drop(columns="destination").to_csv(tmp_path / "adm2.csv")
    with pytest.raises(UserError, match=r"adm2\.csv seem to hold the table 'admissions'"):
        readmissions(tmp_path)
    assert readmissions(write_ward(tmp_path, stays())) == (90, 30)  # no id is lacking


def test_diagnoses_of_other_patients_admissions_are_refused(tmp_path):
    def coded(strays):
        rows = [{"admission_id": f"a{n}", "patient_id": n + (n < strays)} for n in range(60)]
        return [row | {"code": "I10", "title": "Hypertension"} for row in rows]

    assert readmissions(write_ward(tmp_path, stays(), coded(2))) == (90, 30)
    with pytest.raises(UserError, match="an admission of another patient"):
        readmissions(write_ward(tmp_path, stays(), coded(30)))
