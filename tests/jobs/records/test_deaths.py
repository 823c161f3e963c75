"""Every sign that a patient died, or cannot have."""

import pytest

from tests.support.records import Stages, Study, admission, write_mimic
from tests.support.ward import readmissions, stay, stays, write_ward
from trialvec.runtime.errors import UserError
from trialvec.study.tables import EXAMPLES


def with_column(name, dead, alive):
    """Patients 1 and 3 die in their only stay."""
    rows = [row | {name: dead if row["patient_id"] in (1, 3) else alive} for row in stays()]
    return [{key: cell for key, cell in row.items() if key != "destination"} for row in rows]


@pytest.mark.parametrize(
    ("name", "dead", "alive"),
    [
        ("Discharge Disposition", "Expired", "Home"),
        ("discharge_status", "Dead", "Alive"),
        ("hospital_expire_flag", 1, 0),
        ("died", "TRUE", "FALSE"),
    ],
)
def test_a_column_of_deaths_under_another_usual_name(tmp_path, name, dead, alive):
    assert readmissions(write_ward(tmp_path, with_column(name, dead, alive))) == (88, 30)


def test_a_time_of_death_among_the_admissions(tmp_path):
    rows = [row | {"deathtime": row["discharged"] if row["patient_id"] == 1 else None} for row in stays()]
    assert readmissions(write_ward(tmp_path, rows)) == (89, 30)


def test_a_column_that_the_user_named_is_not_also_taken_for_its_usual_sense(tmp_path):
    mapping = {"admissions": {"destination": "died"}, "values": {"destination": {2: "died", 1: "other"}}}
    assert readmissions(write_ward(tmp_path, with_column("died", 2, 1)), **mapping) == (88, 30)


def test_a_flag_that_is_the_patients_and_not_the_stays_is_refused(tmp_path):
    rows = [row | {"deceased": row["patient_id"] < 20} for row in stays()]
    with pytest.raises(UserError, match="die in more than one of their admissions"):
        Study(write_ward(tmp_path, rows))


def test_records_with_no_death_say_so_and_name_the_column_that_may_tell(tmp_path):
    stages = Stages(tmp_path, records=write_ward(tmp_path / "own", with_column("Dispo", "X", "H")))
    unknown, unused = stages.records.summary()["notes"][-2:]
    assert unknown.startswith("No deaths are known") and unused == "The column 'Dispo' was not used."
    assert stages.cohort("los").table(EXAMPLES)["died"].isna().all()

    known = Stages(tmp_path, records=write_ward(tmp_path / "own", with_column("died", 1, 0)))
    assert not any("deaths" in note for note in known.records.summary()["notes"])
    assert known.cohort("los").table(EXAMPLES)["died"].sum() == 2


@pytest.mark.parametrize("iii", [False, True])
def test_a_death_in_a_stay_within_another_ends_both(study, iii):
    found = study(admission(0, 10, icu=[(8, 9.9, "MICU")]), admission(8, 9.5, death=9.5), iii=iii)
    assert found.examples("readmission") == found.examples("icu_readmission") == []
    assert found.removed("readmission") == {"died in hospital": 2}


def test_a_death_in_a_stay_within_another_in_own_records(tmp_path):
    inner = stay("inner", 1, 2.5, days=1, destination="Expired")
    assert readmissions(write_ward(tmp_path, [*stays(), inner])) == (89, 30)


def test_mimics_flag_alone_is_a_death(tmp_path):
    path = write_mimic(tmp_path, [admission(0, 2), admission(0, 2, patient=2)]) / "admissions.csv"
    lines = zip(path.read_text().splitlines(), ["hospital_expire_flag", "1", "0"], strict=True)
    path.write_text("".join(f"{line},{cell}\n" for line, cell in lines))
    assert Study(tmp_path).column("readmission", "patient") == [1]


def test_a_date_of_death_days_before_the_discharge_is_a_death_in_hospital(study):
    assert study(admission(0, 9), people={1: {"dod": 4}}).examples("readmission") == []


@pytest.mark.parametrize("dod", [-2000, -1, 1, 20])
def test_a_date_of_death_before_a_stay_that_was_left_alive_is_not_believed(study, dod):
    icu_stays = (admission(day, day + 3, icu=[(day, day + 2, "MICU")]) for day in (0, 100))
    found = study(*icu_stays, people={1: {"dod": dod}})
    assert found.column("icu_readmission", "label", count_deaths=True) == [0, 0]
    assert found.column("readmission", "died") == [False, False]
    assert found.removed("dates of death") == {"before a later stay of the living patient": 1}


def test_a_time_of_death_long_before_its_own_stay_is_that_stays_end(study):
    found = study(admission(0, 2), admission(100, 102, death=1))
    assert found.column("readmission", "died") == [False]


@pytest.mark.parametrize(
    ("later", "died"),
    [
        (stay("x", 1, 50, destination=""), [False, False]),
        (stay("x", 1, 50, None, admission_type="Elective", destination=""), [True]),
        (stay("x", 1, 50, admission_type="Elective", destination=""), [True]),
        (stay("x", 1, 11, days=1, destination=""), [True]),
        (stay("x", 1, 50, days=0, admission_type="Outpatient"), [True]),
    ],
    ids=["a stay", "a booking", "a booking with a discharge", "a donor's account", "a visit"],
)
def test_only_a_true_stay_outweighs_a_date_of_death(tmp_path, later, died):
    found = Study(write_ward(tmp_path, [*stays(), later], patients={1: {"death_date": "2020-01-11"}}))
    rows = [row for row in found.examples("readmission") if row["patient"] == 1]
    assert [row["died"] for row in rows] == died
    assert not any(row["label"] for row in rows)


@pytest.mark.parametrize("told", [{"to": "DIED"}, {"death": 3}, {"to": "DIED", "death": 3}])
@pytest.mark.parametrize("dod", [None, 3])
def test_a_death_in_a_stay_is_not_believed_if_the_patient_came_back(study, told, dod):
    found = study(admission(0, 3, **told), admission(20, 22), people={1: {"dod": dod}})
    assert found.column("readmission", "label") == [1, 0]
    assert found.column("readmission", "died") == [False, False]
    assert found.removed("deaths in hospital") == {"before a later stay of the living patient": 1}


def test_of_two_deaths_the_later_is_true(study):
    found = study(admission(0, 3, death=3), admission(200, 202, death=202))
    assert found.column("readmission", "died") == [False]
    assert found.removed("readmission") == {"died in hospital": 1}


@pytest.mark.parametrize(
    "later",
    [
        admission(3.001, 3.5),
        admission(4.1, 9, to=""),
        admission(20, 22, type="ELECTIVE", to=""),
        admission(20, None),
    ],
    ids=["a donor's account", "a long one", "a booking with a discharge", "a booking"],
)
def test_what_follows_a_death_in_a_stay_need_not_disprove_it(study, later):
    found = study(admission(0, 3, death=3), later, people={1: {"dod": 3}})
    assert found.examples("readmission") == []
    assert found.removed("admissions") == {"of organ donors, or after death": 1}
