"""Which rows of a measure belong to an attribute, and what they say in each other's company."""

from collections.abc import Iterable
from typing import NamedTuple

from trialvec.study.groups import GROUPS, OLDER_FROM
from trialvec_jobs.trials.ages import band
from trialvec_jobs.trials.labels import Labels, Reading
from trialvec_jobs.trials.trial import Row

_REGISTRYS_MIDDLE_BAND = "between 18 and 65 years"


class Line(NamedTuple):
    """A row as one attribute sees it."""

    reading: Reading
    people: int | None


def people_in(lines: Iterable[Line | Row]) -> int:
    return sum(line.people or 0 for line in lines)


def lines_of(attribute: str, rows: list[Row], size: int, labels: Labels) -> list[Line]:
    """None at all if no label tells of the attribute."""
    rows = _of_both_sexes(rows, size, labels) if attribute == "age" else rows
    lines = [Line(labels.read(attribute, row.label), row.people) for row in rows]
    if not any(line.reading.telling for line in lines):
        return []
    if attribute == "age":
        return _ages(rows, lines)
    if attribute == "sex":
        return lines
    races = [labels.read("race", row.label) for row in rows]
    # A row such as "Hispanic" has an ethnicity and no race.
    alone = [
        None if race.telling else labels.read("ethnicity", row.label).group
        for race, row in zip(races, rows, strict=True)
    ]
    if "not_hispanic" in alone:  # race and ethnicity are two lists in one table
        others = alone if attribute == "race" else [race.telling for race in races]
        return [line for line, other in zip(lines, others, strict=True) if not other]
    return lines if attribute == "race" else _among_races(lines, races, "hispanic" in alone, size)


def _among_races(lines: list[Line], races: list[Reading], own_row: bool, size: int) -> list[Line]:
    """Ethnicity from a table of races."""
    pairs = list(zip(lines, races, strict=True))
    if not own_row:  # where only some races are split by ethnicity, the others may hold anyone
        unsplit = any(
            line.people and not line.reading.telling and (race.telling or race.group or not race.known)
            for line, race in pairs
        )
        return [] if unsplit else lines
    if people_in(lines) > size:  # the Hispanic participants are under their races too
        return lines
    return [
        line._replace(reading=Reading("not_hispanic"))
        if (race.telling or race.group) and not line.reading.telling
        else line
        for line, race in pairs
    ]


def _of_both_sexes(rows: list[Row], size: int, labels: Labels) -> list[Row]:
    """Bands that name one sex and never the other are of a subgroup, unless they alone are the trial."""
    sexes = [labels.read("sex", row.label).group if band(row.label) else None for row in rows]
    subgroup = [row for row, sex in zip(rows, sexes, strict=True) if sex]
    if len({*sexes} - {None}) != 1 or people_in(subgroup) == people_in(rows) == size:
        return rows
    return [row for row, sex in zip(rows, sexes, strict=True) if not sex]


def _ages(rows: list[Row], lines: list[Line]) -> list[Line]:
    """A band "18 to 65" ends before 65 if another starts there. An unread band may be on either side."""
    bands = [band(row.label) for row in rows]
    next_start = min((found[0] for found in bands if found and found[0] >= OLDER_FROM), default=None)
    both = frozenset(GROUPS["age"])

    def reading(row: Row, found: tuple[float, float] | None, alone: Reading) -> Reading:
        ends_before = next_start == OLDER_FROM or (
            not next_start and row.label.lower() == _REGISTRYS_MIDDLE_BAND
        )
        if alone.pooled and found and found[1] == OLDER_FROM and ends_before:
            return Reading("younger")
        return alone if alone.known else Reading(None, both, both)

    return [
        Line(reading(row, found, line.reading), line.people)
        for row, found, line in zip(rows, bands, lines, strict=True)
    ]
