"""The registry's baseline table, from AACT or the API, as measures of the whole trial."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from trialvec.io.escapes import unescaped
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of, counts_people, may_count_people
from trialvec_jobs.trials.trial import Denominator, Measure, Reason, Row

MOST_OVER_ENROLLED = 1.1  # beyond this, arms hold the same people twice (crossover) or people not enrolled


class Reported(NamedTuple):
    """One measure as the registry holds it."""

    title: str
    kind: str
    unit: str
    rows: list[tuple[str, str, dict[str, str]]]  # class, category, and the value of each column


class Baseline(NamedTuple):
    titles: dict[str, str]  # of the columns, by their ids
    sizes: dict[str, str]  # the columns' numbers of participants
    enrolled: str
    measures: list[Reported]


class Columns(NamedTuple):
    total: str | None
    arms: list[str]  # those with anyone in them

    def people(self, values: dict[str, str]) -> int | None:
        """The Total, or else the sum of the arms: never both."""
        if self.total and (found := _whole(values.get(self.total, ""))) is not None:
            return found
        parts = [_whole(values.get(arm, "")) for arm in self.arms]
        return None if None in parts or not parts else sum(part or 0 for part in parts)


def measures(baseline: Baseline, labels: Labels) -> list[Measure]:
    """Measures under one title become parts of one, since they may be cohorts or the same people again."""
    columns = _columns(baseline)
    size = columns.people(baseline.sizes) or 0
    fault = _fault(baseline, columns, size)
    merged: dict[tuple[str, str, Reason | None], list[Row]] = defaultdict(list)
    for number, reported in enumerate(baseline.measures):
        unusable = _not_counts(reported, baseline.sizes) or fault
        for attribute in attributes_of(reported.title):
            merged[attribute, reported.title, unusable] += [
                Row(label, columns.people(values), f"{number + 1}. {part}", values)
                for label, part, values in _labelled(attribute, reported, labels)
            ]
    return [
        Measure(attribute, title, rows, Denominator(size), unusable)
        for (attribute, title, unusable), rows in merged.items()
    ]


def is_participants(unit: str) -> bool:
    """The registry's own denominator, which goes before any other of people."""
    return unit.strip().lower() == "participants"


def _labelled(attribute: str, reported: Reported, labels: Labels) -> list[tuple[str, str, dict[str, str]]]:
    """A row's label is its category, unless only its class tells the group. The other names its part."""
    telling = {heading for heading, category, _ in reported.rows if labels.read(attribute, category).telling}
    asked = {heading for heading, category, _ in reported.rows if category.lower() in ("yes", "no")}
    rows = []
    for heading, category, values in reported.rows:
        if heading in asked:  # as in "White: Yes, No"
            rows += [(heading, "", values)] if category.lower() == "yes" else []
        elif not category or (heading not in telling and labels.read(attribute, heading).telling):
            rows.append((heading, category, values))
        else:
            rows.append((category, heading, values))
    return rows


def _columns(baseline: Baseline) -> Columns:
    ids = sorted(baseline.titles.keys() | baseline.sizes.keys(), key=lambda name: (len(name), name))
    totals = [
        name for name in ids if re.fullmatch(r"total( title)?", baseline.titles.get(name, "").strip().lower())
    ]
    total = totals[-1] if totals else None
    return Columns(
        total, [name for name in ids if name != total and _whole(baseline.sizes.get(name, "")) != 0]
    )


def _adds_up(reported: Reported, sizes: dict[str, str]) -> bool:
    """To the number of participants, in every column."""
    return all(
        sum(_whole(cells.get(column, "")) or 0 for *_, cells in reported.rows) == _whole(size)
        for column, size in sizes.items()
    )


def _not_counts(reported: Reported, sizes: dict[str, str]) -> Reason | None:
    kind, unit = reported.kind, reported.unit
    if not (counts_people(kind, unit) or (may_count_people(kind, unit) and _adds_up(reported, sizes))):
        return Reason.UNITS
    # One fraction shows that the whole numbers beside it are percentages too.
    values = (value for *_, cells in reported.rows for value in cells.values())
    return Reason.VALUES if any("." in value and _whole(value) is None for value in values) else None


def _fault(baseline: Baseline, columns: Columns, size: int) -> Reason | None:
    in_arms = columns._replace(total=None).people(baseline.sizes)
    if size == 0 or (in_arms is not None and size > in_arms):
        return Reason.SIZE
    enrolled = _whole(baseline.enrolled)
    if enrolled and len(columns.arms) > 1 and size > enrolled * MOST_OVER_ENROLLED:
        return Reason.ARMS
    return None


@cache
def _whole(value: str) -> int | None:
    found = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:,\d{3}){1,2})(\.0*)?", unescaped(value).strip())
    return int(found[1].replace(",", "")) if found else None
