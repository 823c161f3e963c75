"""Each kind of trap, in both of the registry's forms: these rows in, those counts or that reason out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.registry import measure, study, write_aact, write_json
from trialvec_jobs.trials.api import trial_of
from trialvec_jobs.trials.enrolment import enrolment
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.trial import Reason

ARMS = {"Drug": 6, "Placebo": 4, "Total": 10}
SHOWN = ("white", "black", "hispanic", "not_hispanic", "female", "male", "older", "younger")


def sex(*rows, **options):
    return measure("Sex: Female, Male", *rows, **options)


def race(*rows, **options):
    return measure("Race/Ethnicity, Customized", *rows, **options)


def age(*rows):
    return measure("Age, Customized", *rows)


BANDS, WOMENS = [("<65", 7), (">=65", 3)], [("Female <= 50 years", 2), ("Female > 50 years", 3)]
RACES = ("White", 8), ("Black", 2)

TRAPS = {
    "total beside the arms": (study(ARMS, sex(("Female", 4, 3, 7), ("Male", 2, 1, 3))), "female 7 male 3"),
    "arms with no total, one of them named like it": (
        study({"Partial knee": 5, "Total knee": 5}, sex(("Female", 4, 3), ("Male", 1, 2))),
        "female 7 male 3",
    ),
    "total given where arms are not": (
        study(ARMS, sex(("Female", "NA", "NA", 7), ("Male", "NA", "NA", 3))),
        "female 7 male 3",
    ),
    "an empty arm has no values": (
        study({"A": 10, "B": 0}, sex(("Female", 7, None), ("Male", 3, None))),
        "female 7 male 3",
    ),
    "NA is not zero": (study(10, sex(("Female", 9), ("Male", "NA"))), "female 9"),
    "all NA": (study(10, sex(("Female", "NA"), ("Male", "NA"))), Reason.VALUES),
    "crossover arms hold the same people": (
        study({"A": 5, "B": 5, "Total": 10}, sex(("Female", 3, 3, 6), ("Male", 2, 2, 4)), enrolled=5),
        Reason.ARMS,
    ),
    "denominators contradict each other": (
        study({"A": 3, "B": 2, "Total": 10}, sex(("Female", 2, 1, 7), ("Male", 1, 1, 3))),
        Reason.SIZE,
    ),
    "percentages": (
        study(100, sex(("Female", 70), ("Male", 30), kind="NUMBER", unit="percent of participants")),
        Reason.UNITS,
    ),
    "percentages called participants": (
        study(90, race(("White", 70), ("Black", 30), kind="NUMBER")),
        Reason.OVERLAP,
    ),
    "a fraction among whole numbers": (
        study(75, race(("White", 70), ("Black", 20.5), ("Asian", 9.5))),
        Reason.VALUES,
    ),
    "eyes": (study(10, sex(("Female", 7), ("Male", 3), kind="COUNT_OF_UNITS", unit="eyes")), Reason.UNITS),
    "disjoint cohorts": (
        study(10, sex((("A", "Female"), 4), (("A", "Male"), 2), (("B", "Female"), 3), (("B", "Male"), 1))),
        "female 7 male 3",
    ),
    "patients beside their carers": (
        study(
            10,
            sex(
                (("Care partner sex", "Female"), 4),
                (("Care partner sex", "Male"), 6),
                (("Patient sex", "Female"), 9),
                (("Patient sex", "Male"), 1),
            ),
        ),
        "female 9 male 1",
    ),
    "a later period repeats people": (
        study(10, sex((("2", "Female"), 4), (("2", "Male"), 2), (("1", "Female"), 7), (("1", "Male"), 3))),
        "female 7 male 3",
    ),
    "periods named within labels": (
        study(
            10, sex(("Female, week 1", 7), ("Female, week 9", 5), ("Male, week 1", 3), ("Male, week 9", 2))
        ),
        "female 7 male 3",
    ),
    "overlapping cohorts, none of them everyone": (
        study(10, sex((("A", "Female"), 5), (("A", "Male"), 3), (("B", "Female"), 3), (("B", "Male"), 1))),
        Reason.OVERLAP,
    ),
    "patients and their carers": (
        study(10, sex((("P", "Female"), 7), (("P", "Male"), 3), (("C", "Female"), 4), (("C", "Male"), 6))),
        Reason.OVERLAP,
    ),
    "one cohort only": (study(20, sex(("Female", 7), ("Male", 3))), Reason.PART),
    "the same measure twice": (
        study(10, sex(("Female", 7), ("Male", 3)), sex(("Female", 7), ("Male", 3))),
        "female 7 male 3",
    ),
    "sex comes before gender": (
        study(10, measure("Gender", ("Woman", 6), ("Man", 3), ("Other", 1)), sex(("Female", 7), ("Male", 3))),
        "female 7 male 3",
    ),
    "only women": (study(10, sex(("Female", 10))), "female 10 male 0"),
    "sub-labels, in the class": (
        study(
            10, race((("White - European", ""), 6), (("White - North African", ""), 3), (("Black", ""), 1))
        ),
        "white 9 black 1",
    ),
    "no room for an unlisted group": (study(10, race(("White", 8), ("Asian", 2))), "white 8 black 0"),
    "room under Other": (study(10, race(("White", 8), ("Other", 2))), "white 8"),
    "room under Unknown": (study(10, race(("White", 8), ("Unknown", 2))), "white 8"),
    "room under a label that no rule knows": (study(10, race(("White", 8), ("Xhosa", 2))), "white 8"),
    "room among people not listed": (study(20, race(("White", 17), ("Asian", 2))), "white 17"),
    "an empty Other leaves no room": (study(10, race(("White", 10), ("Other", 0))), "white 10 black 0"),
    "Non-White": (study(10, race(("White", 8), ("Non-White", 2))), "white 8"),
    "everyone Non-Black": (study(10, race(("Non-Black", 10))), "black 0"),
    "a row that pools a listed group": (
        study(10, race(("White", 6), ("Black", 2), ("Black or Asian", 2))),
        "white 6",
    ),
    "zeros beside everyone Unknown": (
        study(10, race(("White", 0), ("Black", 0), ("Unknown", 10))),
        Reason.UNPLACED,
    ),
    "several races ticked": (study(20, race(("White", 17), ("Asian", 5))), "white 17"),
    "a heading row above its sub-labels": (
        study(10, race(("White", 5), ("White - European", 5), ("Black", 1), ("Unknown", 4))),
        Reason.OVERLAP,
    ),
    "yes and no": (
        study(
            10, race((("White", "Yes"), 8), (("White", "No"), 2), (("Black", "Yes"), 2), (("Black", "No"), 8))
        ),
        "white 8 black 2",
    ),
    "Hispanic among the races": (
        study(10, race(("White", 6), ("Black", 1), ("Hispanic", 2), ("Unknown", 1))),
        "white 6 black 1 hispanic 2 not_hispanic 7",
    ),
    "Hispanic on top of the races": (
        study(10, race(("White", 8), ("Black", 2), ("Hispanic", 3))),
        "white 8 black 2 hispanic 3",
    ),
    "race and ethnicity as two lists": (
        study(10, race(("White", 8), ("Black", 2), ("Hispanic", 3), ("Not Hispanic", 7))),
        "white 8 black 2 hispanic 3 not_hispanic 7",
    ),
    "race crossed with ethnicity": (
        study(
            10,
            race((("Hispanic", "White"), 2), (("Non-Hispanic", "White"), 5), (("Non-Hispanic", "Black"), 3)),
        ),
        "white 7 black 3 hispanic 2 not_hispanic 8",
    ),
    "only one race split by ethnicity": (
        study(10, race(("White, Hispanic", 2), ("White, non-Hispanic", 5), ("Black", 3))),
        "white 7 black 3",
    ),
    "two measures of race": (
        study(
            10, race(("White", 8), ("Non-White", 2)), measure("Race (NIH/OMB)", ("White", 8), ("Black", 2))
        ),
        "white 8 black 2",
    ),
    "two measures of race with one title": (
        study(10, race(("White", 8), ("Non-White", 2)), race(("Black", 2), ("White", 8))),
        "white 8 black 2",
    ),
    "the registry's age bands": (
        study(10, age(("<=18 years", 1), ("Between 18 and 65 years", 6), (">=65 years", 3))),
        "older 3 younger 7",
    ),
    "a band across 65": (study(10, age(("<60", 5), ("60-69", 2), (">=70", 3))), Reason.UNPLACED),
    "an empty band across 65": (study(10, age(("<60", 7), ("60-69", 0), (">=70", 3))), "older 3 younger 7"),
    "65 itself among the younger": (study(10, age(("18-65", 7), (">65", 3))), Reason.UNPLACED),
    "a band that cannot be read": (study(10, age(("<50", 5), ("Middle", 2), (">=70", 3))), Reason.UNPLACED),
    "a second table of the women's ages": (study(10, age(*BANDS), age(*WOMENS)), "older 3 younger 7"),
    "the women's ages first, in the same measure": (study(10, age(*WOMENS, *BANDS)), "older 3 younger 7"),
    "a second table that cannot be read": (
        study(10, age(*BANDS), age(("Before menopause", 2), ("After menopause", 3))),
        "older 3 younger 7",
    ),
    "a few women's ages, where some ages are missing": (
        study(11, age(*BANDS, ("Female >=65", 1))),
        "older 3 younger 7",
    ),
    "the ages of a trial of women": (study(5, age(("Women <65", 4), ("Women >=65", 1))), "older 1 younger 4"),
    "a band within another": (study(10, age(*BANDS, (">=75", 1))), "older 3 younger 7"),
    "two cuts, interleaved": (
        study(10, age(("<65", 7), ("<75", 9), (">=65", 3), (">=75", 1))),
        "older 3 younger 7",
    ),
    "age crossed with sex": (
        study(10, age(("Female <65", 4), ("Female >=65", 1), ("<65, male", 3), (">=65, male", 2))),
        "older 3 younger 7",
    ),
    "only the women's ages": (study(10, age(("Women <65", 4), ("Women >=65", 1))), Reason.UNPLACED),
    "a second table of the women's races": (
        study(10, race(*RACES, ("White women", 4), ("Black women", 1))),
        "white 8 black 2",
    ),
    "a list of origins after the races tells nobody's ethnicity but the Hispanic": (
        study(10, race(*RACES, ("Hispanic", 1), ("Japanese", 1), ("No particular origin", 8))),
        "white 8 black 2 hispanic 1",
    ),
    "a misspelt title": (study(10, measure("Race/Ethinicity, Custmized", *RACES)), "white 8 black 2"),
    "a title escaped for the web": (study(10, measure("Race (NIH&#x2F;OMB)", *RACES)), "white 8 black 2"),
    "labels escaped for the web": (
        study(10, age(("&lt;50", 5), ("\\>=50 and &amp;lt;65", 2), ("&#8805;65", 3))),
        "older 3 younger 7",
    ),
    "an escaped sign between races": (
        study(10, race(("White", 8), ("Black &amp; White", 1), ("Black&#x2F;African American", 1))),
        "white 8 black 1",
    ),
    "the labels' unit, where the rows add up": (
        study(10, measure("Age", *BANDS, kind="NUMBER", unit="years")),
        "older 3 younger 7",
    ),
    "no unit, where they do not": (study(11, measure("Age", *BANDS, kind="NUMBER", unit="")), Reason.UNITS),
    "no unit, and percentages that add up by chance": (
        study({"A": 90, "B": 110}, race(("White", 80, 70), ("Black", 20, 30), kind="NUMBER", unit="")),
        Reason.UNITS,
    ),
}


@pytest.mark.parametrize("write", [write_json, write_aact])
@pytest.mark.parametrize("trap", TRAPS)
def test_traps(trap, write, read, tmp_path):
    record, expected = TRAPS[trap]
    found = read(write(tmp_path, [record]))
    counts = " ".join(
        f"{group} {n}" for group, n in found.table[["group", "count"]].to_numpy() if group in SHOWN
    )
    if isinstance(expected, Reason):
        assert found.table.empty
        assert expected in set(found.attrition.table()["rule"])
    else:
        assert counts == expected


@pytest.mark.parametrize("write", [write_json, write_aact])
@pytest.mark.parametrize("units", [["Partcipants"], ["Eyes", "Subjects"], ["Subjects", "Participants"]])
def test_the_size_is_the_denominator_of_people(units, write, read, tmp_path):
    record = study(10, race(*RACES))
    record["resultsSection"]["baselineCharacteristicsModule"]["denoms"] = [
        {"units": unit, "counts": [{"groupId": "BG000", "value": "10" if unit == units[-1] else "20"}]}
        for unit in units
    ]
    assert set(read(write(tmp_path, [record])).table["total"]) == {10}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*BANDS, *WOMENS], [3, 7]),
        ([("18-44", 2), ("45-64", 5), ("65-74", 2), ("75+", 1), *BANDS], [3, 7]),
        ([("&lt;65", 7), ("&gt;=65", 3)], [3, 7]),
        ([("Part A: <65", 4), ("Part A: >=65", 1), ("Part B: <65", 3), ("Part B: >=65", 2)], [3, 7]),
        ([("Female <65", 4), ("Female >=65", 1)], []),
    ],
)
def test_a_plain_tables_ages_count_nobody_twice(rows, expected, read, tmp_path):
    lines = ["nct_id,attribute,label,count", "NCT1,sex,Female,5", "NCT1,sex,Male,5"]
    (tmp_path / "t.csv").write_text("\n".join([*lines, *(f"NCT1,age,{label},{n}" for label, n in rows)]))
    table = read(tmp_path / "t.csv").table
    assert table.query("attribute == 'age'")["count"].tolist() == expected
    assert set(table["total"]) == {10}


def test_a_second_table_that_pools_races_costs_the_first_nothing(read, tmp_path):
    table = read(write_json(tmp_path, [study(10, race(*RACES), race(("Black or Asian", 2)))])).table
    assert table.query("group == 'black'")["count"].tolist() == [2]


WORDS = [
    "White",
    "White - Other",
    "Black",
    "Non-White",
    "Hispanic",
    "Not Hispanic",
    "Unknown",
    "Female",
    "<65",
]
ROWS = st.lists(
    st.tuples(st.tuples(st.sampled_from(["", "A", "B"]), st.sampled_from(WORDS)), st.integers(0, 12))
)


@given(st.integers(0, 12), ROWS, ROWS)
def test_a_count_never_exceeds_the_trials_size(size, first, second):
    labels, record = Labels({}), study(size, race(*first), race(*second), sex(*first), age(*second))
    table = enrolment([trial_of("NCT00000001", record, labels)], labels, filtered=False).table
    assert table["count"].between(0, size).all()
    assert (table["total"] == size).all()
