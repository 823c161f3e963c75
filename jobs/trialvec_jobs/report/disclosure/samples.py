"""Which sets of rows may have scores.

A score is exact, and gives away the counts behind it: accuracy times `n` is a count, and an AUROC's
denominator is events times non-events. So no scored set has a small count, nor has what lies between them.
"""

from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from trialvec.settings.experiment import Experiment
from trialvec.study.groups import FEWEST_PATIENTS_SHOWN, attribute_of
from trialvec_jobs.report.disclosure.counts import rounded

NEGLIGIBLE = 0.01
UNKNOWN = "unknown"


class Guard(NamedTuple):
    smallest: int = FEWEST_PATIENTS_SHOWN
    # The examples whose events must not be counted. Test rows may be a random part of these, and what
    # happened to so many of a random part says nothing of anyone, since its members are not known.
    labelled: pd.DataFrame | None = None


def guard_of(outcome: str, examples: pd.DataFrame, experiment: Experiment, made_up: bool = False) -> Guard:
    """Patients that the run itself has `made_up` have no events to hide."""
    row = experiment.outcome(outcome)
    if made_up or row.paired or row.kind == "regression":
        return Guard(experiment.smallest_count)
    known_part = experiment.cohort.held_out and row.of_stays
    return Guard(experiment.smallest_count, examples[examples["fold"] == 0] if known_part else examples)


def note(smallest: int, made_up: bool) -> str:
    if smallest == 1:
        return ""
    events = "" if made_up else f", or 1 to {smallest - 1} events or non-events"
    return (
        f"A group has no scores or shares of events if it has under {smallest} patients{events}. If the "
        "patients outside the groups shown are so few, they are left out of “all” where they are under "
        f"{NEGLIGIBLE:.0%} of it, and otherwise more rows are hidden."
    )


class Cells:
    """Some examples, parted by one column."""

    def __init__(self, examples: pd.DataFrame, column: str, guard: Guard) -> None:
        self._clusters, self._smallest = examples["cluster"].to_numpy(), guard.smallest
        self._rows = _parted(examples, column)
        self.names = sorted(self._rows)
        self._labels: dict[str, np.ndarray] = {}
        if guard.labelled is not None:
            labels = guard.labelled["label"].to_numpy(int)
            parts = _parted(guard.labelled, column)
            self._labels = {name: np.bincount(labels[rows], minlength=2) for name, rows in parts.items()}

    def rows(self, names: Collection[str]) -> np.ndarray:
        return np.sort(np.concatenate([np.zeros(0, int), *(self._rows[name] for name in names)]))

    def patients(self, names: Collection[str]) -> int:
        return len(pd.unique(self._clusters[self.rows(names)]))

    def safe(self, names: Collection[str]) -> bool:
        labels = np.sum(
            [np.zeros(2), *(self._labels[name] for name in names if name in self._labels)], axis=0
        )
        return self.patients(names) >= self._smallest and not any(
            0 < each < self._smallest for each in labels
        )

    def safe_alone(self) -> list[str]:
        """The smallest first."""
        named = (name for name in self.names if name != UNKNOWN and self.safe([name]))
        return sorted(named, key=lambda name: self.patients([name]))

    def unsafe_rest(self, shown: list[str]) -> list[str]:
        rest = [name for name in self.names if name not in shown]
        return [] if not shown or self.safe(rest) else rest


def shown_groups(examples: pd.DataFrame, target: str, guard: Guard) -> dict[str, np.ndarray]:
    """The rows of `all`, and of the groups of the target's attribute."""
    if "partner" in examples:  # pairs of diseases, whose labels are those of the target group
        return {target: np.arange(len(examples))}
    cells = Cells(examples, f"group_{attribute_of(target)}", guard)
    groups, everyone = cells.safe_alone(), cells.names if cells.safe(cells.names) else []
    while everyone and (rest := cells.unsafe_rest(groups)):
        if cells.patients(rest) < NEGLIGIBLE * cells.patients(everyone):
            everyone = groups
            break
        if groups == [target]:
            everyone = []
        else:
            groups.remove(next(group for group in groups if group != target))
    shown = {"all": everyone} | {group: [group] for group in sorted(groups)}
    return {group: cells.rows(names) for group, names in shown.items() if names}


def shown_bands(examples: pd.DataFrame, column: str, group: str, guard: Guard) -> dict[str, np.ndarray]:
    """One group's rows by age band. While the rows outside the bands shown are unsafe, a band joins them."""
    rows = np.flatnonzero(examples[column] == group)
    if guard.labelled is not None:
        guard = guard._replace(labelled=guard.labelled[guard.labelled[column] == group])
    cells = Cells(examples.take(rows), "band_age", guard)
    bands = cells.safe_alone()
    while cells.unsafe_rest(bands):
        del bands[0]
    return {band: rows[cells.rows([band])] for band in sorted(bands)}


def close_outcomes(metrics: pd.DataFrame, experiment: Experiment) -> set[str]:
    """Those whose test rows differ from another outcome's by a few in a group, or in the rest.

    Those few may be just the stays that ended in death, which are examples of one outcome and not the other.
    """
    held_out = experiment.cohort.held_out  # so that every estimator has the same test rows
    if experiment.protocol == "published" and not held_out:
        return set()  # each outcome is tested on a random part of its own
    sizes, close = {}, set[str]()
    for (outcome, estimator), rows in metrics.groupby(["outcome", "estimator"]):
        primary = estimator == experiment.primary[str(outcome)].estimator
        if experiment.outcome(str(outcome)).of_stays and (primary or held_out):
            sizes[str(outcome)] = rows.groupby("group")["n"].first()
    for one, other in combinations(sizes, 2):
        gaps = (sizes[one] - sizes[other]).dropna()
        rest = [gaps["all"] - gaps.drop("all").sum()] if "all" in gaps else []
        if any(0 < abs(gap) < experiment.smallest_count for gap in [*gaps, *rest]):
            close |= {one, other}
    return close


def without_sizes(table: pd.DataFrame, close: Collection[str], experiment: Experiment) -> pd.DataFrame:
    """The `close` outcomes get a rounded `n`, and errors in days to three decimals.

    The error of `all` is the groups' errors weighted by their sizes, so all its digits would give those back.
    """
    if table.empty or not close:
        return table
    of_days = table["outcome"].isin([name for name in close if experiment.outcome(name).kind == "regression"])
    scores = [name for name in table.select_dtypes("float") if not name.startswith("p_")]
    changed = {name: table[name].mask(of_days, table[name].round(3)) for name in scores}
    if "n" in table:
        sizes = table["n"].map(lambda n: rounded(n, experiment.smallest_count))
        changed["n"] = table["n"].mask(table["outcome"].isin(close), sizes)
    return table.assign(**changed)


def _parted(examples: pd.DataFrame, column: str) -> dict[str, np.ndarray]:
    codes, names = pd.factorize(examples[column])
    parts = {name: np.flatnonzero(codes == code) for code, name in enumerate([UNKNOWN, *names], -1)}
    return {name: rows for name, rows in parts.items() if len(rows)}
