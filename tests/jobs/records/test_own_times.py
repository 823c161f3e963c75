"""Zones, dates among times, and repeated rows in a hospital's own tables."""

import pytest

from tests.support.records import Study
from tests.support.ward import readmissions, stay, stays, write_ward
from trialvec.runtime.errors import UserError


@pytest.fixture
def own(tmp_path):
    def own(*stays, more=None, **settings):
        tables = {
            "patients": "patient_id,age\n1,50\n2,50",
            "admissions": "\n".join(
                [
                    "admission_id,patient_id,admitted,discharged",
                    *(f"{n},{stay}" for n, stay in enumerate(stays)),
                ]
            ),
            "diagnoses": "admission_id,code,title\n0,I10,Hypertension",
        }
        for name, text in (tables | (more or {})).items():
            (tmp_path / f"{name}.csv").write_text(text)
        return Study(tmp_path, **settings)

    return own


def test_a_date_among_times_makes_whole_days_of_that_stay_alone(own):
    found = own(
        "1,2020-01-01 00:00,2020-01-03 12:00",
        "1,2020-03-01 20:00,2020-03-04",
        "1,2020-03-04 09:00,2020-03-07 21:00",  # may have begun before the one above ended
        "2,2020-05-01 06:00,2020-05-04 12:00",
    )
    assert found.column("los", "label") == [2.5, 3, 3.5, 3.25]
    assert found.column("readmission", "label") == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("back", "label"), [("03-04 23:00", 0), ("03-05 00:10", 1), ("04-03 23:00", 1), ("04-04 00:10", 0)]
)
def test_after_a_discharge_with_no_time_the_30_days_are_whole(own, back, label):
    icu = {"icu_stays": f"admission_id,entered,left\n0,2020-03-01,2020-03-04\n1,2020-{back},2020-06-01 09:00"}
    found = own("1,2020-03-01,2020-03-04", f"1,2020-{back},2020-06-01 10:00", more=icu)
    assert found.column("readmission", "label") == found.column("icu_readmission", "label") == [label, 0]


def test_a_few_dates_written_as_midnight_are_dates(tmp_path):
    rows = [stay(f"a{n}", n, n + n / 1440) for n in range(60)]
    transfers = [stay(f"t{n}", n, n + 2 + n / 1440) for n in range(8)]
    for row in rows[:8]:
        row["discharged"] = row["discharged"].normalize()
    assert readmissions(write_ward(tmp_path, rows + transfers)) == (68, 0)


@pytest.mark.parametrize("far", ["2030-12-31", "2038-01-19 03:14:07", "2099-06-30"])
def test_a_discharge_years_after_the_last_admission_is_none(own, far):
    found = own("1,2020-01-01 10:00,2020-01-04 10:00", f"2,2020-02-01 10:00,{far}")
    assert found.column("los", "label") == [3]
    assert found.removed("los") == {"with no end time": 1}


def test_an_age_that_nobody_has_is_none(tmp_path):
    found = Study(write_ward(tmp_path, stays(), patients={1: {"age": 999}, 3: {"age": -1}, 5: {"age": 110}}))
    assert len(found.examples("readmission")) == 88
    assert found.removed("readmission") == {"of unknown age": 2}


def test_a_transfer_stays_one_across_a_change_of_the_clocks(own):
    found = own(
        "1,2020-10-30T01:30-04:00,2020-11-01T01:30-04:00", "1,2020-11-01T00:30-05:00,2020-11-03T06:30Z"
    )
    assert found.column("readmission", "label") == [0, 0]
    assert found.column("los", "label") == [2, pytest.approx(2 + 1 / 24)]


def test_tables_with_and_without_a_zone_need_the_setting(own):
    zoned = "1,2020-01-01T13:00Z,2020-01-04T13:00Z"
    drugs = {"drugs": "admission_id,started,name\n0,2020-01-02 07:30,early\n0,2020-01-02 08:30,late"}
    with pytest.raises(UserError, match=r"'admitted' .* with a zone, .*'started' .* set records.timezone"):
        own(zoned, more=drugs)
    assert own(zoned, more=drugs, timezone="america/new york").column("los", "drugs") == [[(0, "early")]]
    with pytest.raises(ValueError, match="no time zone"):
        own(zoned, timezone="Eastern")


def test_a_day_is_the_hospitals_and_utc_does_not_tell_it(own):
    assert own("1,2020-01-01T22:00-05:00,2020-01-04").column("los", "label") == [3]
    assert own("1,2020-01-02T03:00Z,2020-01-04", timezone="America/New_York").column("los", "label") == [3]
    with pytest.raises(UserError, match=r"dates with no time.* set records\.timezone"):
        own("1,2020-01-02T03:00Z,2020-01-04")


def test_identical_rows_count_once_unless_another_column_tells_them_apart(own):
    procedures = "admission_id,code,day\n0,3995,1\n0,3995,2\n0,3995,2\n,,\n0,3995,2"
    patients = "patient_id,age\n1,50\n01,50.0"
    found = own("1,2020-01-01,2020-01-04", more={"procedures": procedures, "patients": patients})
    assert found.records.admissions["procedures"].tolist() == [2]
    assert found.removed("rows of procedures") == {"identical to an earlier row": 2}
    assert found.removed("rows of patients") == {"identical to an earlier row": 1}


def test_a_mapped_spelling_of_missing_is_only_that_spelling(own):
    patients = "patient_id,race\n1,NA\n2,N/A\n3,na\n4,<NA>\n5,.\n6,\\N\n7,N"
    values = {"race": {"NA": "native_american", "N": "black"}}
    found = own("1,2020-01-01,2020-01-04", more={"patients": patients}, values=values)
    assert found.records.patients["group_race"].fillna("").tolist() == ["native_american", *[""] * 5, "black"]
