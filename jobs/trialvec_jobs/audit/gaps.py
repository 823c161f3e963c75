"""From the trials of each disease, and its patients, to the audit's rows."""

import numpy as np
import pandas as pd

from trialvec.study.attrition import Attrition
from trialvec_jobs.audit.intervals import binomial, pooled

SUBJECT = "diseases with a share of patients"


def table(
    audited: pd.DataFrame,
    prevalence: pd.DataFrame | None,
    kinds: pd.DataFrame,
    smallest: int,
    attrition: Attrition,
) -> pd.DataFrame:
    """The rows of all years first, from the most under-enrolled disease on; then each disease's years."""
    rows = participant_shares(audited)
    share, low, high = (rows[name] for name in ("participant_share", "share_low", "share_high"))
    if prevalence is None:
        rows = rows.assign(patient_share=np.nan, gap=np.nan, ci_low=low, ci_high=high)
    else:
        patients = patient_shares(prevalence, rows["concept"], kinds, smallest, attrition)
        patients = patients.reindex(rows["concept"])
        theirs, their_low, their_high = patients.to_numpy(float).T
        gap = share - theirs
        # Zou and Donner's interval for a difference, from those of its two sides.
        rows = rows.assign(
            patient_share=theirs,
            gap=gap,
            ci_low=gap - np.hypot(share - low, their_high - theirs),
            ci_high=gap + np.hypot(high - share, theirs - their_low),
        )
    overall = rows[rows["year"] == "all"].sort_values(
        ["gap", "trials", "concept"], ascending=[True, False, True]
    )
    return pd.concat([overall, overall[["concept"]].merge(rows[rows["year"] != "all"])], ignore_index=True)


def participant_shares(audited: pd.DataFrame) -> pd.DataFrame:
    dated = audited.dropna(subset="year").astype({"year": "str"})
    trials = pd.concat([audited.assign(year="all"), dated], ignore_index=True)
    cells = trials.groupby(["concept", "year"])
    found = pooled(trials["members"], trials["participants"], cells.ngroup().to_numpy())
    names = {"share": "participant_share", "low": "share_low", "high": "share_high"}
    return found.rename(columns=names).set_axis(cells.size().index).reset_index()


def patient_shares(
    prevalence: pd.DataFrame, studied: pd.Series, kinds: pd.DataFrame, smallest: int, attrition: Attrition
) -> pd.DataFrame:
    """`share`, `low` and `high` by concept. A share that came without counts is taken as exact."""
    rows = attrition.drop(SUBJECT, "with no trial", prevalence, ~prevalence["concept"].isin(studied))
    # A share and its interval would give away the counts on both sides.
    rows = rows.set_index("concept")
    sides = rows[["members"]].assign(others=rows["patients"] - rows["members"])
    rule = f"with fewer than {smallest} patients in the group, or outside it"
    rows = attrition.drop(SUBJECT, rule, rows, _few(sides, smallest))
    # So would the counts of a disease minus those of one of its kinds.
    nested = kinds[kinds.isin(set(rows.index)).all(axis=1)]
    close = _few(sides.loc[nested["broader"]] - sides.loc[nested["concept"]].to_numpy(), smallest)
    rule = f"within {smallest - 1} such patients of a broader disease"
    rows = attrition.drop(SUBJECT, rule, rows, rows.index.isin(nested["concept"][close]))
    while hidden := _completing(sides.loc[rows.index], kinds, smallest):
        rows = rows.drop(hidden)
        attrition.remove(SUBJECT, f"with its sibling kinds, {rule}", len(hidden))
    share, patients = rows["share"].to_numpy(float), rows["patients"].to_numpy(float)
    low, high = np.where(np.isnan(patients), share, binomial(share, patients))
    return rows[["share"]].assign(low=low, high=high)


def _completing(sides: pd.DataFrame, kinds: pd.DataFrame, smallest: int) -> list[str]:
    """The smallest kind of each disease whose nearest kinds together leave only a few of its patients."""
    nested = kinds[kinds.isin(set(sides.index)).all(axis=1) & (kinds["concept"] != kinds["broader"])]
    through = nested.merge(nested, left_on="broader", right_on="concept")[["concept_x", "broader_y"]]
    pairs = pd.MultiIndex.from_frame(nested[["concept", "broader"]])
    nearest = nested[~pairs.isin(pd.MultiIndex.from_frame(through))].join(sides, on="concept")
    sums = nearest.groupby("broader")[list(sides)].sum()
    nearest = nearest[nearest["broader"].isin(sums.index[_few(sides.loc[sums.index] - sums, smallest)])]
    return nearest.sort_values(list(sides)).drop_duplicates("broader")["concept"].unique().tolist()


def _few(sides: pd.DataFrame, smallest: int) -> np.ndarray:
    return ((sides > 0) & (sides < smallest)).any(axis=1).to_numpy()
