from fractions import Fraction

import pandas as pd
import pytest

from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec_jobs.corpus.weights import known_documents, known_trials

ENROLMENT = pd.DataFrame(
    [
        ("A", "black", 10, 100),
        ("A", "white", 90, 100),
        ("B", "black", 30, 40),
        ("B", "white", 0, 40),
        ("C", "white", 67, 77),
        ("D", "black", 5, 50),
    ],
    columns=["nct_id", "group", "count", "total"],
)
DOCUMENTS = pd.DataFrame({"doc_id": ["both", "half known", "no black count", "no white count"]})
LINKS = pd.DataFrame(
    {"doc_id": DOCUMENTS["doc_id"].repeat([2, 2, 1, 1]), "nct_id": ["A", "B", "A", "C", "C", "D"]}
)


def documents(kind, group="black", attrition=None):
    trials = known_trials(ENROLMENT, group, "white", kind)
    return known_documents(DOCUMENTS, LINKS, trials, group, attrition or Attrition()).to_numpy().tolist()


def test_a_document_enters_once_with_its_known_trials_summed():
    attrition = Attrition()
    assert documents("ratio", attrition=attrition) == [["both", 40, 90, 140], ["half known", 10, 90, 100]]
    assert attrition.table()["removed"].tolist() == [0, 2]


def test_a_count_needs_no_reference_group():
    assert [row[0] for row in documents("count")] == ["both", "half known", "no white count"]


def test_no_document_at_all():
    with pytest.raises(UserError, match="'asian' enrolment is known"):
        documents("ratio", "asian")


def test_an_intersection_has_exact_expected_counts_where_a_trial_gives_both_margins():
    sexes = [("A", "female", 33, 100), ("A", "male", 67, 100), ("B", "female", 10, 30), ("B", "male", 20, 30)]
    others = [("C", "female", 7, 77), ("D", "female", 0, 50)]
    enrolment = pd.concat([ENROLMENT, pd.DataFrame(sexes + others, columns=ENROLMENT.columns)])

    def found(kind):
        trials = known_trials(enrolment, "black+female", "white+male", kind)
        return known_documents(DOCUMENTS, LINKS, trials, "black+female", Attrition()).to_numpy().tolist()

    # B's tables cover 40 and 30 people: three quarters of those 30 are Black, and a third are women.
    assert found("ratio") == [
        ["both", Fraction("3.3") + Fraction("7.5"), Fraction("60.3"), 130],
        ["half known", Fraction("3.3"), Fraction("60.3"), 100],
    ]
    assert found("count")[2] == ["no white count", 0, 0, 50]
