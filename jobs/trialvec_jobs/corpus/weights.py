"""Which documents a study draws on, and what the policy gives each."""

from collections import Counter

import pandas as pd

from trialvec.runtime.errors import UserError
from trialvec.settings.policy import Policy
from trialvec.study.attrition import Attrition
from trialvec.study.groups import attribute_of
from trialvec.study.margins import participants
from trialvec.study.tables import BINS
from trialvec_jobs.corpus.policy import Number, measure, repeats, step_names, step_of

SUBJECT = "documents in the corpus"


def known_trials(enrolment: pd.DataFrame, group: str, reference: str, kind: str) -> pd.DataFrame:
    """`nct_id`, `target`, `reference` and `total` of the trials that give the counts the measure needs."""
    target = participants(enrolment, group).rename(columns={"count": "target"})
    if kind == "count":
        return target.assign(reference=0).reset_index()
    others = participants(enrolment, reference)["count"].rename("reference")
    return target.join(others, how="inner").reset_index()


def known_documents(
    documents: pd.DataFrame, links: pd.DataFrame, trials: pd.DataFrame, group: str, attrition: Attrition
) -> pd.DataFrame:
    """Each document once, with the enrolments of its known trials summed."""
    linked = links.drop_duplicates().merge(trials, on="nct_id")
    sums = linked.groupby("doc_id")[["target", "reference", "total"]].sum()
    unknown = ~documents["doc_id"].isin(sums.index)
    documents = attrition.drop(
        SUBJECT, f"no trial's {attribute_of(group)} counts are known", documents, unknown
    )
    if documents.empty:
        raise UserError(
            f"no document is linked to a trial whose '{group}' enrolment is known; "
            "check trials.path and group, or look with `trialvec inspect trials`"
        )
    return documents.join(sums, on="doc_id").reset_index(drop=True)


def measures(counts: pd.DataFrame, kind: str) -> list[Number]:
    pairs = zip(counts["target"].tolist(), counts["reference"].tolist(), strict=True)
    return [measure(kind, target, reference) for target, reference in pairs]


def bins(policy: Policy, trials: list[Number], documents: list[Number]) -> pd.DataFrame:
    """The race paper's Table 2, from the measures of the trials and of the documents."""
    place = step_of if policy.rule == "steps" else repeats
    of_trials, of_documents = (Counter(place(policy, x) for x in xs) for xs in (trials, documents))
    if policy.rule == "steps":
        named = {at: (name, policy.steps[at].repeats) for at, name in enumerate(step_names(policy))}
    else:
        named = {at: (f"{policy.rule} rule gives {at}", at) for at in sorted(of_trials | of_documents)}
    rows = [(name, times, of_trials[at], of_documents[at]) for at, (name, times) in named.items()]
    return pd.DataFrame(rows, columns=list(BINS.columns))
