from pathlib import Path

import pandas as pd
import pytest

from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of, counts_people

LABELS = {
    ("race", "white"): [
        "Caucasian",
        "White - Arabic/North African Heritage",
        "Non-Hispanic White",
        "WHITE, NOT OF HISPANIC ORIGIN",
        "White, Hispanic or Latino",
        "White South African",
        "Other White",
    ],
    ("race", "black"): [
        "Black, non-Hispanic",
        "Black or African American",
        "African-American",
        "Afro-Caribbean",
    ],
    ("race", "asian"): [
        "Asian - Japanese Heritage",
        "Asian (other than Chinese or Japanese)",
        "Asian Indian",
    ],
    ("race", "native_american"): ["American Indian or Alaska Native", "native_american"],
    ("race", "pacific_islander"): ["Native Hawaiian or Other Pacific Islander"],
    ("race", "multiple"): ["More than one race", "White & Black", "Mixed (White/Asian)", "Biracial"],
    ("race", "other"): ["All Other Races", "Middle Eastern", "Other: Guyanese"],
    ("race", None): [
        "Non-White",
        "Nonwhite",
        "Non-White, Non-Asian",
        "Not Black or African American",
        "Other than White",
        "White or Asian",
        "Black/Other",
        "Asian/Pacific Islander",
        "Black or Hispanic",
        "Hispanic",
        "Unknown or Not Reported",
        "West Indian",
    ],
    ("ethnicity", "hispanic"): ["Hispanic or Latino", "Latina", "White, Hispanic", "Non-White Hispanic"],
    ("ethnicity", "not_hispanic"): [
        "Not Hispanic or Latino",
        "Non-Hispanic/Non Latino",
        "Black, not Hispanic",
    ],
    ("ethnicity", None): ["White (including Hispanic)", "White or Hispanic", "Unknown"],
    ("sex", "female"): ["Female", "Women", "Gender - females", "F", "Cisgender woman"],
    ("sex", "male"): ["Male", "Men", "Boys", "M"],
    ("sex", None): ["Transgender female", "Male to female", "Non-binary", "Female or male", "Missing"],
    ("age", "older"): [
        ">=65 years",
        "> 64",
        "65+",
        "65 to 74 years",
        "≥ 75",
        "85 years and over",
        "Greater than or equal to (>=) 65 years",
        "From 65-84 years",
        ">=65 and <75",
    ],
    ("age", "younger"): [
        "<65 years",
        "<=18 years",
        "18 to <65",
        "Adults (18-64 years)",
        "72 to 96 months",
        "Less than 65 years old",
        "Newborns (0-27 days)",
        "Children (2-11 years)",
        "64 or younger",
    ],
    ("age", None): ["60-69", ">=18 years", "<=65 years", "<75", "50 and older", "Adults", "Postmenopausal"],
}


@pytest.mark.parametrize(
    ("attribute", "group", "label"), [(*key, label) for key, labels in LABELS.items() for label in labels]
)
def test_a_label_gives_its_group_or_none(attribute, group, label):
    assert Labels({}).read(attribute, label).group == group


def test_the_users_labels_come_before_the_rules():
    labels = Labels({"Zulu": "black", "european": "unknown", "<=65": "younger"})
    assert labels.read("race", " ZULU ").group == "black"
    assert labels.read("race", "European").group is None
    assert labels.read("age", "<=65").group == "younger"
    assert labels.read("race", "White").group == "white"


@pytest.mark.parametrize("sample", [0, 1])
def test_the_rules_agree_with_model_labelled_samples_of_real_labels(data, sample):
    real = pd.read_csv(data / "paper-race" / "race_labels.csv", keep_default_na=False)["label"]
    expected = pd.read_csv(Path(__file__).with_name("race_labels_model_labelled.csv")).query(
        "sample == @sample"
    )
    found = [Labels({}).read("race", label).group or "unknown" for label in real[expected["row"]]]
    assert len(found) == 200
    assert (expected["group"] == found).mean() >= 0.97


@pytest.mark.parametrize(
    ("title", "attributes"),
    [
        ("Sex: Female, Male", ("sex",)),
        ("Sex/Gender, Customized", ("sex",)),
        ("Race/Ethnicity, Customized", ("race", "ethnicity")),
        ("Age, Categorical", ("age",)),
        ("Age, Continuous", ()),
        ("Age at diagnosis", ()),
        ("Gender Identity", ()),
        ("Sex of infant", ()),
        ("Sexual Orientation", ()),
    ],
)
def test_only_measures_of_the_participants_themselves_are_read(title, attributes):
    assert attributes_of(title) == attributes


@pytest.mark.parametrize(
    ("kind", "unit", "people"),
    [
        ("Count of Participants", "Participants", True),
        ("NUMBER", "number of subjects", True),
        ("NUMBER", "percentage of participants", False),
        ("NUMBER", "% participants", False),
        ("NUMBER", "eyes", False),
        *(
            ("NUMBER", unit, True)
            for unit in ("articipants", "Subjets", "pateints", "Participants (n)", "pts")
        ),
        ("COUNT_OF_UNITS", "Subjects", True),
        *(
            ("NUMBER", unit, False)
            for unit in ("parents", "partners", "patient-years", "participants (&#37;)")
        ),
        ("NUMBER", "precentage of participants", False),
        ("COUNT_OF_UNITS", "number", False),
        ("COUNT_OF_UNITS", "lesions", False),
        ("MEAN", "participants", False),
    ],
)
def test_only_counts_of_people_are_counts(kind, unit, people):
    assert counts_people(kind, unit) is people
