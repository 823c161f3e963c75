"""Admissions booked for after the export move no end of the records, and are no examples."""

from datetime import date

import pytest

from tests.support.records import Stages, Study, removed
from tests.support.ward import stay, stays, write_ward
from trialvec.study.tables import ATTRITION, EXAMPLES
from trialvec_jobs.cohort.stays.ending import records_end

LAST_DAY = date(2020, 5, 7)  # day 127
BOOKED = {"admission_type": "Elective", "destination": ""}


def booked(days, length=None, **cells):
    return [stay(f"later{n}", n % 60, day, length, **BOOKED | cells) for n, day in enumerate(days)]


@pytest.mark.parametrize("without", [(), ("admission_type", "destination")], ids=["typed", "untyped"])
@pytest.mark.parametrize(
    "later",
    [
        booked([]),
        booked([220]),
        booked(range(130, 250)),
        booked(range(130, 190), length=3),
        booked(range(128, 190), length=3),
        booked([140, 141, 400], admission_type="Emergency"),
        booked([4000], length=2, admission_type="Emergency", destination="Home"),
    ],
    ids=[
        "none",
        "one",
        "every day",
        "with planned discharges",
        "from the next day",
        "of any type",
        "a mistyped year",
    ],
)
def test_the_records_end_with_the_last_admission_that_took_place(tmp_path, later, without):
    found = Study(write_ward(tmp_path, stays() + later, without=without))
    assert records_end(found.records.admissions) == LAST_DAY


def test_a_booking_with_the_code_of_its_reason_has_no_destination(tmp_path):
    rows = stays() + booked(range(128, 190), length=3)
    codes = [{"admission_id": row["admission_id"], "code": "I10", "title": "Hypertension"} for row in rows]
    assert records_end(Study(write_ward(tmp_path, rows, codes)).records.admissions) == LAST_DAY


def test_diagnoses_by_date_tell_a_stay_from_a_booking(tmp_path):
    code = {"code": "I10", "title": "Hypertension"}
    codes = [code | {"patient_id": row["patient_id"], "date": row["discharged"]} for row in stays()]
    rows = stays() + booked(range(131, 190), length=3)
    folder = write_ward(tmp_path, rows, codes, without=("admission_type", "destination"))
    assert records_end(Study(folder).records.admissions) == LAST_DAY


def test_a_mistyped_discharge_lets_no_booking_pass(tmp_path):
    rows = [stay("a0", 0, 0, days=4000), *stays()[1:], *booked(range(130, 250), admission_type="")]
    assert records_end(Study(write_ward(tmp_path, rows)).records.admissions) == LAST_DAY


def test_an_emergency_still_in_hospital_took_place(tmp_path):
    found = Study(write_ward(tmp_path, [*stays(), stay("open", 1, 128, None)]))
    assert records_end(found.records.admissions) == date(2020, 5, 8)


def test_a_booking_is_no_example_of_any_outcome(tmp_path):
    stages = Stages(tmp_path, records=write_ward(tmp_path / "own", stays() + booked([150, 160], length=3)))
    los = stages.cohort("los")
    assert removed(los.table(ATTRITION), "los") == {"booked or dated for after the records' end": 2}
    # A stay must end by day 97: the first ones of patients 0 to 47, and the returns of 0, 2 ... 42.
    labels = stages.cohort("readmission").table(EXAMPLES)["label"]
    assert (len(labels), labels.sum()) == (48 + 22, 24)
