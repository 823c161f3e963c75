"""Who the examples of an outcome are, in rounded counts."""

from typing import Any

import numpy as np
import pandas as pd

from trialvec.settings.experiment import Experiment
from trialvec.study.groups import groups_of
from trialvec.study.outcomes import Outcome
from trialvec_jobs.report.disclosure.counts import rounded, share, total
from trialvec_jobs.report.disclosure.samples import Cells, Guard, shown_groups

LONGEST_STAY_DRAWN = 30


def groups(outcome: str, examples: pd.DataFrame, experiment: Experiment, guard: Guard) -> list[dict]:
    """A group of a few patients is in no total, and has a row only if the study is about it."""
    smallest, cells = guard.smallest, Cells(examples, f"group_{experiment.attribute}", guard)
    present = [group for group in groups_of(experiment.attribute) if group in cells.names]
    large = [group for group in present if cells.patients([group]) >= smallest]
    rest = [name for name in cells.names if name not in large]
    parts = {group: [cells.rows([group])] for group in large}
    parts["all"] = [cells.rows([group]) for group in large]
    parts["all"] += [cells.rows(rest)] if cells.patients(rest) >= smallest else []

    scored, clusters = shown_groups(examples, experiment.group, guard), examples["cluster"].to_numpy()
    firsts, died = ~examples["cluster"].duplicated().to_numpy(), examples["died"].eq(True).to_numpy()
    table = []
    for group in ("all", *groups_of(experiment.attribute)):
        if group not in {*parts, experiment.group, experiment.reference}:
            continue
        own = parts.get(group, [])
        # One patient may be in two age groups, and is one of all.
        patients = (firsts[rows].sum() if group == "all" else len(np.unique(clusters[rows])) for rows in own)
        row: dict[str, Any] = {"outcome": outcome, "group": group, "patients": total(patients, smallest)}
        row["examples"] = total(map(len, own), smallest)
        row |= _labels(experiment.outcome(outcome), examples["label"], scored, group, smallest)
        if examples["died"].notna().any():
            row["died"] = share(total((died[rows].sum() for rows in own), smallest), row["examples"])
        table.append(row)
    return table


def _labels(
    outcome: Outcome, labels: pd.Series, scored: dict[str, np.ndarray], group: str, smallest: int
) -> dict[str, float]:
    """Only where there are scores: beside their exact counts, even a rounded one narrows the rest down."""
    own = labels.take(scored.get(group, []))
    if outcome.kind == "regression":  # all the digits of a mean would give its denominator
        return {"mean_days": round(own.mean(), 2), "SD_days": round(own.std(), 2)}
    events = int(own.sum())
    if group == "all" and events:
        of_groups = [int(labels.take(rows).sum()) for name, rows in scored.items() if name != "all"]
        return {"events": total([*of_groups, events - sum(of_groups)], smallest)}
    return {"events": rounded(events, smallest)}


def sides(outcome: str, examples: pd.DataFrame, experiment: Experiment, guard: Guard) -> list[dict]:
    examples = examples.take(shown_groups(examples, experiment.group, guard).get("all", []))
    days = experiment.outcome(outcome).kind == "regression"
    label = np.floor(examples["label"].clip(upper=LONGEST_STAY_DRAWN)) if days else examples["label"]
    side = np.where(examples["fold"] == 0, "test", "training")
    counts = pd.DataFrame({"outcome": outcome, "side": side, "label": label.astype(int)}).value_counts()
    counts = counts[counts >= guard.smallest].map(lambda count: rounded(count, guard.smallest))
    return counts.sort_index().reset_index(name="examples").to_dict("records")
