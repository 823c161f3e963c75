from datetime import date

import pytest

from tests.support.records import admission

HOUR, SECOND = 1 / 24, 1 / 86_400


def test_los_counts_each_stay_that_it_leaves_out(study):
    found = study(
        admission(0, 2.5),
        admission(10, 11),
        admission(20, 19),
        admission(30, None),
        admission(None, 41),
        admission(0, 3, patient=2),
        people={2: {"age": 17}},
    )
    assert found.column("los", "label") == [2.5]
    assert found.removed("admissions") == {"with no start time": 1}
    assert found.removed("los") == {
        "under 18": 1,
        "with no end time": 1,
        "ending before they start": 1,
        "of 24 hours or less": 1,
    }


def test_short_stays_count_when_published_or_predicted_sooner(study):
    found = study(admission(0, 0), admission(5, 5.25), admission(10, 10.75))
    assert found.column("los", "label", strict=False) == [0, 0.25, 0.75]
    assert found.column("los", "label", prediction_hour=6) == [0.75]
    assert found.column("los", "label", prediction_hour=1e300) == []


def test_icu_los_is_of_the_icu_stay(study):
    found = study(admission(0, 20, icu=[(8, 11, "CCU"), (1, 3, "MICU"), (5, 5.5, "CCU"), (15, None, "CCU")]))
    assert found.column("icu_los", "label") == [2, 3]
    assert found.column("icu_los", "first_care_unit") == ["MICU", "CCU"]


def test_an_icu_stay_is_not_predicted_from_an_admission_yet_to_begin(study):
    found = study(admission(0, 5, icu=[(-HOUR, 3, "MICU")]))
    assert found.examples("icu_los", prediction_hour=0) == []
    assert found.removed("icu_los") == {"to be predicted before the admission began": 1}


@pytest.mark.parametrize(
    ("later", "label"),
    [
        (admission(32, 33), 1),
        (admission(32 + SECOND, 33), 0),
        (admission(2, 3), 0),
        (admission(1, 3), 0),
        (admission(9, None), 1),
        (admission(9, 10, death=10), 1),
        (admission(9, 10, type="ELECTIVE"), 0),
        (admission(9, 10, type="SURGICAL SAME DAY ADMISSION"), 0),
        (admission(9, 10, patient=2), 0),
    ],
)
def test_what_is_a_readmission(study, later, label):
    assert study(admission(0, 2), later).column("readmission", "label")[0] == label


def test_an_elective_admission_hides_no_return_after_it(study):
    found = study(admission(0, 2), admission(5, 6, type="ELECTIVE"), admission(9, 10))
    assert found.column("readmission", "label") == [1, 1, 0]


def test_deaths_and_hospices_by_every_name(study):
    ends = ["DIED", "DEAD/EXPIRED", "HOSPICE", "HOSPICE-HOME", "HOSPICE-MEDICAL FACILITY", "HOME"]
    found = study(*(admission(0, 2, patient=n, to=to) for n, to in enumerate(ends)))
    assert found.column("readmission", "patient") == [5]
    assert found.removed("readmission") == {"died in hospital": 2, "discharged to a hospice": 3}


def test_newborns_and_organ_donors_are_no_examples_and_no_returns(study):
    found = study(
        admission(0, 3, death=3, icu=[(0, 2, "MICU")]),
        admission(3.1, 5, icu=[(3.1, 5, "MICU")]),
        admission(0, 3, patient=2, why="ORGAN DONOR ACCOUNT"),
        admission(0, 3, patient=3, type="NEWBORN", icu=[(0, 3, "NICU")]),
        people={3: {"age": 0}},
        iii=True,
    )
    assert found.column("icu_readmission", "label") == [0]
    assert found.removed("admissions") == {"of organ donors, or after death": 2}
    assert found.removed("icu_readmission") == {"under 18": 1}


def test_a_death_dated_before_its_own_admission_is_still_a_return(study):
    assert study(admission(0, 2), admission(9.5, 9.75, death=9)).column("readmission", "label") == [1]


def test_icu_readmission_with_and_without_deaths(study):
    found = study(
        admission(0, 9, death=8, icu=[(0, 2, "MICU"), (6, 8.5, "MICU")]),
        admission(0, 3, patient=2, icu=[(0, 2.5, "MICU")]),
        admission(0, 3, patient=3, icu=[(0, 2.5, "MICU")]),
        admission(0, 2.75, patient=4, icu=[(0, 2.5, "MICU")]),
        people={2: {"dod": 32}, 3: {"dod": 33}, 4: {"dod": 2}},  # the last left alive, and died that night
    )
    assert found.column("icu_readmission", "label") == [1, 0, 0, 0]
    assert found.removed("icu_readmission") == {"died in the ICU": 1}
    assert found.column("icu_readmission", "died") == [True, True, False, True]
    assert found.column("icu_readmission", "label", count_deaths=True) == [1, 1, 0, 1]


def test_stays_near_the_end_of_the_records_are_left_out(study):
    found = study(admission(0, 2), admission(10, 11))
    assert found.column("readmission", "label", records_end=date(2150, 2, 1)) == [1]
    assert found.column("readmission", "label", records_end=date(2150, 1, 31)) == []


def test_published_drops_the_negative_stays_of_patients_with_a_positive_one(study):
    found = study(admission(0, 2), admission(10, 11), admission(0, 2, patient=2))
    assert found.column("readmission", "label", strict=False) == [1, 0]
    assert found.removed("readmission") == {"negative, of a patient with a positive stay": 1}
