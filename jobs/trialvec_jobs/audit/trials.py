"""Which trials count for which disease, in which year, and with how many participants."""

from collections import Counter

import pandas as pd

from trialvec.study.attrition import Attrition
from trialvec.study.groups import GROUPS
from trialvec.study.kinds import with_broader
from trialvec.study.margins import participants

SUBJECT = "trials in the audit"
RAREST_NAMING = 0.1  # of a disease's documents; fewer name it only where it is a heading, like "eye disease"


def subjects(documents: pd.DataFrame, diseases: set[str]) -> pd.DataFrame:
    """`doc_id` and `concept`: the disease that a document names first, and those that it names most.

    Any other is a passing mention, such as of breast cancer in a trial of prostate cancer.
    """
    rows = []
    for doc_id, text in zip(documents["doc_id"].tolist(), documents["text"].tolist(), strict=True):
        times = Counter(filter(diseases.__contains__, text.split()))
        most = max(times.values(), default=0)
        rows += [(doc_id, name) for place, name in enumerate(times) if place == 0 or times[name] == most]
    return pd.DataFrame(rows, columns=["doc_id", "concept"], dtype="str")


def about(subjects: pd.DataFrame, kinds: pd.DataFrame) -> pd.DataFrame:
    """A document about a kind of a disease is about that disease too, as its patients have it."""
    rows = with_broader(subjects, kinds)
    naming = subjects["concept"].value_counts() / rows["concept"].value_counts()
    return rows[rows["concept"].map(naming) >= RAREST_NAMING]


def known_participants(enrolment: pd.DataFrame, group: str) -> pd.DataFrame:
    """`members` and `participants` by `nct_id`.

    Like patients, people of unknown group are left out. But only a trial with a count for every group
    tells how many those are: in any other, the rest may be of a group whose count is missing.
    """
    counts = enrolment.groupby(["nct_id", "attribute"])["count"]
    complete = counts.transform("size") == enrolment["attribute"].map(lambda name: len(GROUPS[name]))
    known = counts.transform("sum").clip(upper=enrolment["total"]).where(complete, enrolment["total"])
    found = participants(enrolment.assign(total=known)[known > 0], group)
    return pd.DataFrame({"members": found["count"].astype(float), "participants": found["total"]})


def by_disease(
    people: pd.DataFrame, links: pd.DataFrame, subjects: pd.DataFrame, attrition: Attrition
) -> pd.DataFrame:
    """AUDITED. `links` has each document's `year`, and a trial's is that of its earliest."""
    trials = links.groupby("nct_id")["year"].min().reset_index().join(people, on="nct_id")
    diseases = links.merge(subjects)[["concept", "nct_id"]].drop_duplicates()
    trials = attrition.drop(SUBJECT, "with no count of the group", trials, trials["members"].isna())
    trials = attrition.drop(
        SUBJECT, "that name no disease, or a heading", trials, ~trials["nct_id"].isin(diseases["nct_id"])
    )
    audited = diseases.merge(trials).astype({"year": "Int16", "participants": "int64"})
    return audited.sort_values(["concept", "nct_id"], ignore_index=True)
