"""Who the examples of an outcome of stays are."""

from typing import Any

import numpy as np
import pandas as pd

from trialvec.study.groups import attribute_of, groups_of
from trialvec.study.outcomes import OUTCOMES
from trialvec_jobs.report.statistics.disclosure import shown_groups

LONGEST_STAY_DRAWN = 30


def groups(outcome: str, examples: pd.DataFrame, target: str) -> list[dict]:
    """Of a group that may not be shown, not even the number is given."""
    attribute, shown = attribute_of(target), shown_groups(examples, target)
    present, rows = {"all", *examples[f"group_{attribute}"].unique()}, []
    for group in ("all", *groups_of(attribute)):
        row: dict[str, Any] = {"outcome": outcome, "group": group}
        if group in shown:
            found = examples.take(shown[group])
            row |= {"patients": found["cluster"].nunique(), "examples": len(found)}
            row |= {"mean": found["label"].mean(), "sd": found["label"].std()}
            row["died"] = found["died"].astype(float).mean()
        if group in present:
            rows.append(row)
    return rows


def sides(outcome: str, examples: pd.DataFrame) -> list[dict]:
    days = OUTCOMES[outcome].kind == "regression"
    label = np.floor(examples["label"].clip(upper=LONGEST_STAY_DRAWN)) if days else examples["label"]
    side = np.where(examples["fold"] == 0, "test", "training")
    counts = pd.DataFrame({"outcome": outcome, "side": side, "label": label.astype(int)}).value_counts()
    return counts.sort_index().reset_index(name="examples").to_dict("records")
