import pandas as pd
import pytest

from tests.support.records import removed
from trialvec.study.attrition import Attrition
from trialvec.study.tables import ENROLMENT
from trialvec_jobs.audit.trials import SUBJECT, about, by_disease, known_participants, subjects


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("a drug for prostate as used in breast since prostate is common", ["prostate"]),
        ("gout in men with asthma since asthma is common", ["gout", "asthma"]),
        ("gout and asthma", ["gout", "asthma"]),
        ("healthy volunteers", []),
    ],
)
def test_a_passing_mention_is_no_subject(text, named):
    documents = pd.DataFrame({"doc_id": ["1"], "text": [text]})
    assert subjects(documents, {"prostate", "breast", "gout", "asthma"})["concept"].tolist() == named


def test_a_disease_includes_its_kinds_but_a_mere_heading_is_no_disease():
    named = [("lung cancer", 2), ("small cell", 9), ("cancer", 1)]
    rows = [(f"{name} {n}", name) for name, count in named for n in range(count)]
    rows = pd.DataFrame([*rows, ("small cell 0", "lung cancer")], columns=["doc_id", "concept"])
    kinds = [("small cell", "lung cancer"), ("small cell", "cancer"), ("lung cancer", "cancer")]
    found = about(rows, pd.DataFrame(kinds, columns=["concept", "broader"]))
    assert found["concept"].value_counts().to_dict() == {"lung cancer": 11, "small cell": 9}


def test_people_of_unknown_group_are_left_out_only_where_they_can_be_told():
    rows = [
        ("30 unknown", "ethnicity", "hispanic", 10, 100),
        ("30 unknown", "ethnicity", "not_hispanic", 60, 100),
        ("30 unknown", "sex", "female", 25, 100),
        ("30 unknown", "sex", "male", 75, 100),
        ("no count of the rest", "ethnicity", "hispanic", 20, 100),
    ]
    enrolment = pd.DataFrame(rows, columns=list(ENROLMENT.columns))
    assert known_participants(enrolment, "hispanic").to_numpy().tolist() == [[10, 70], [20, 100]]
    assert known_participants(enrolment, "hispanic+female").to_numpy().tolist() == [[2.5, 70]]


def test_a_trial_counts_once_for_a_disease_and_in_one_year():
    people = pd.DataFrame({"members": [5.0, 1.0, 2.0], "participants": [10, 4, 8]}, ["A", "B", "healthy"])
    links = pd.DataFrame(
        [("1", "A", 2012), ("2", "A", 2010), ("3", "A", 2015), ("4", "B", None), ("4", "no count", None)],
        columns=["doc_id", "nct_id", "year"],
    )
    links.loc[len(links)] = ("5", "healthy", 2011)
    about = pd.DataFrame({"doc_id": ["1", "2", "3", "3", "4"], "concept": ["gout"] * 3 + ["asthma", "gout"]})
    attrition = Attrition()
    assert by_disease(people, links, about, attrition).fillna(0).to_numpy().tolist() == [
        ["asthma", "A", 2010, 5, 10],
        ["gout", "A", 2010, 5, 10],
        ["gout", "B", 0, 1, 4],
    ]
    assert removed(attrition.table(), SUBJECT) == {
        "with no count of the group": 1,
        "that name no disease, or a heading": 1,
    }
