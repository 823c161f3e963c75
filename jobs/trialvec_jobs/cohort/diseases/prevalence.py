"""A group's share of the patients who have each disease."""

import numpy as np
import pandas as pd

from trialvec.study.groups import attribute_of
from trialvec.study.kinds import with_broader
from trialvec.study.records import Records
from trialvec.study.timeline import changes
from trialvec_jobs.cohort.groups import of_admissions


def shares(records: Records, concepts: pd.Series, kinds: pd.DataFrame, group: str) -> pd.DataFrame:
    """PREVALENCE, among patients whose group is known. `concepts` has one for each text.

    A patient counts once for a disease, at their earliest known age with it or with any of its `kinds`.
    """
    attribute, admission = attribute_of(group), records.diagnoses["admission"].to_numpy()
    labels = of_admissions(records, records.admissions, attribute)[f"group_{attribute}"]
    usable = labels.notna().to_numpy()[admission]
    text, admission = records.diagnoses["text"].to_numpy()[usable], admission[usable]
    patient, member = records.admissions["patient"].to_numpy(), (labels == group).to_numpy()
    rows_of = pd.Series(text).groupby(text).indices

    own = concepts.dropna().rename("concept").reset_index().set_axis(["text", "concept"], axis=1)
    own = own[own["text"].isin(rows_of)]
    counted = []
    for concept, texts in with_broader(own, kinds).groupby("concept")["text"]:
        # A patient's admissions are numbered in a row, in order of time.
        found = np.sort(admission[np.concatenate([rows_of[each] for each in texts])])
        first = found[changes(patient[found])]
        counted.append((concept, member[first].sum(), len(first)))
    counts = pd.DataFrame(counted, columns=["concept", "members", "patients"])
    return counts.assign(share=counts["members"] / counts["patients"])
