"""A coded value that decides a label needs a meaning, and a visit is no admission."""

import pytest

from tests.support.records import Study, admission, write_mimic
from tests.support.ward import readmissions, stay, stays, write_ward
from trialvec.runtime.errors import UserError


def typed(emergency, elective, column="admission_type"):
    """The returns of patients 0, 2 ... 18 are elective."""
    planned = {f"b{n}" for n in range(20)}
    return [row | {column: elective if row["admission_id"] in planned else emergency} for row in stays()]


def visits(**cells):
    return [stay(f"v{n}", n, 2 * n + 5, days=0.02, **cells) for n in range(60)]


@pytest.mark.parametrize("words", [("Emergency", "Elective"), ("URGENT", "scheduled"), ("", "Planned")])
def test_usual_types_need_no_mapping(tmp_path, words):
    assert readmissions(write_ward(tmp_path, typed(*words))) == (90, 20)


@pytest.mark.parametrize("codes", [(1, 3), ("EM", "EL"), ("Notfall", "Geplant")])
def test_other_types_need_one(tmp_path, codes):
    folder = write_ward(tmp_path, typed(*codes))
    with pytest.raises(UserError, match=r"column 'admission_type' .* records.values.admission_type"):
        Study(folder)
    values = {"admission_type": dict(zip(codes, ("unplanned", "elective"), strict=True))}
    assert readmissions(folder, values=values) == (90, 20)


def test_a_type_that_decides_nothing_is_only_a_feature(tmp_path):
    folder = write_ward(tmp_path, [row | {"admission_type": "K7"} for row in typed("no", "yes", "elective")])
    assert readmissions(folder) == (90, 20)
    assert set(Study(folder).column("readmission", "admission_type")) == {"K7"}


def test_beside_a_two_a_one_is_not_taken_for_yes(tmp_path):
    with pytest.raises(UserError, match="the values '1'"):
        Study(write_ward(tmp_path, typed(1, 2, "elective")), values={"elective": {2: "elective"}})


@pytest.mark.parametrize(
    ("coded", "column", "meaning", "labels"),
    [({"type": "3"}, "admission_type", "elective", [0, 0]), ({"to": "20"}, "destination", "died", [1])],
)
def test_mimics_layout_with_other_codes(tmp_path, coded, column, meaning, labels):
    folder = write_mimic(tmp_path, [admission(0, 2), admission(9, 10, **coded)])
    with pytest.raises(UserError, match=f"records.values.{column}"):
        Study(folder)
    values = {column: dict.fromkeys(coded.values(), meaning)}
    assert Study(folder, values=values).column("readmission", "label") == labels


@pytest.mark.parametrize(
    "told", [{"admission_type": "Outpatient"}, {"encounter_class": "AMB"}, {"patient_class": "O"}]
)
def test_a_visit_is_history_and_neither_an_example_nor_a_return(tmp_path, told):
    codes = [{"admission_id": "v0", "code": "J45", "title": "Asthma"}]
    found = Study(write_ward(tmp_path, stays() + visits(**told), codes))
    first, second, *others = found.examples("readmission")
    assert (2 + len(others), sum(row["label"] for row in (first, second, *others))) == (90, 30)
    assert (second["previous_admissions"], second["previous_diagnoses"]) == (1, [(0, "Asthma")])
    assert found.removed("admissions") == {"visits, which serve only as history": 60}


def test_a_visit_with_a_date_alone_leaves_the_hours_of_stays(tmp_path):
    visit = stay("v", 0, 0, admitted="2019-12-01", discharged="", admission_type="Clinic")
    found = Study(write_ward(tmp_path, [stay("a0", 0, 0, days=2.25), visit]))
    assert found.column("los", "label") == [2.25]


def test_a_visit_in_mimics_layout(study):
    found = study(admission(0, 2), admission(9, 9.1, type="OUTPATIENT", icu=[(9, 9.1, "MICU")]))
    assert found.column("readmission", "label") == [0]
    assert found.removed("ICU stays") == {"of a visit": 1}


def test_visits_that_nothing_tells_from_stays_are_refused(tmp_path):
    rows = stays() + visits()
    with pytest.raises(UserError, match=r"end on the day that they began.*patient_class"):
        Study(write_ward(tmp_path, rows))
    assert (
        readmissions(write_ward(tmp_path, [row | {"patient_class": "inpatient"} for row in rows]))[0] == 150
    )


@pytest.mark.parametrize(("days", "sign"), [(0.02, "under two hours"), (None, "no discharge")])
def test_so_are_a_few_brief_ones_and_those_with_no_discharge(tmp_path, days, sign):
    rows = stays() + [stay(f"v{n}", n, n + 5, days, admission_type="") for n in range(15)]
    with pytest.raises(UserError, match=f"{sign}.*patient_class"):
        Study(write_ward(tmp_path, rows))
