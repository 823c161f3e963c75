"""Which groups may have figures: those of a few patients are neither shown nor found by subtraction."""

import numpy as np
import pandas as pd

from trialvec.study.groups import FEWEST_PATIENTS_SHOWN, attribute_of

NEGLIGIBLE = 0.01
RULE = (
    f"A group with fewer than {FEWEST_PATIENTS_SHOWN} patients has no figures. If so few are outside the "
    f"groups shown, they are left out of “all” where they are under {NEGLIGIBLE:.0%} of it, and otherwise "
    "one more row is hidden."
)


def shown_groups(examples: pd.DataFrame, target: str) -> dict[str, np.ndarray]:
    """The rows of `all`, and of the groups of the target's attribute."""
    clusters, everyone = examples["cluster"].to_numpy(), np.arange(len(examples))
    if "partner" in examples:  # pairs of diseases, whose labels are those of the target group
        return {target: everyone}

    def patients(rows: np.ndarray) -> int:
        return len(np.unique(clusters[rows]))

    found = {"all": everyone} | examples.groupby(f"group_{attribute_of(target)}").indices
    shown = {group: rows for group, rows in found.items() if patients(rows) >= FEWEST_PATIENTS_SHOWN}
    groups = [group for group in shown if group != "all"]
    in_groups = np.isin(everyone, np.concatenate([everyone[:0], *(shown[group] for group in groups)]))
    rest = patients(everyone[~in_groups])
    if groups and 0 < rest < FEWEST_PATIENTS_SHOWN:
        if rest < NEGLIGIBLE * patients(everyone):
            shown["all"] = everyone[in_groups]
        else:
            spare = [group for group in groups if group != target]
            del shown[min(spare, key=lambda group: patients(shown[group]), default="all")]
    return shown


def shown_bands(examples: pd.DataFrame, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Some `rows`, by age band. Where a few patients are outside the bands shown, the smallest joins them."""
    found = examples.take(rows)
    sizes = found.groupby("band_age")["cluster"].nunique().sort_values(kind="stable")
    bands = sizes.index[sizes >= FEWEST_PATIENTS_SHOWN]
    if 0 < found.loc[~found["band_age"].isin(bands), "cluster"].nunique() < FEWEST_PATIENTS_SHOWN:
        bands = bands[1:]
    return {band: rows[(found["band_age"] == band).to_numpy()] for band in sorted(bands)}
