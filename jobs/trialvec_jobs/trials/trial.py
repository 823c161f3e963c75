"""A trial as every source gives it."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """Why a trial has no counts of an attribute."""

    ABSENT = "not reported"
    UNITS = "not counted in people"
    SIZE = "no usable number of participants"
    ARMS = "arms add up to more than were enrolled"
    VALUES = "values missing or not whole"
    REPEATED = "a label is repeated"
    OVERLAP = "rows add up to more than the trial"
    PART = "rows cover only part of the trial"
    UNPLACED = "labels do not determine a group"


class Row(NamedTuple):
    label: str
    people: int | None  # in the whole trial
    part: str = ""  # the cohort, period or subgroup that the row is about
    values: dict[str, str] | None = None  # as reported, by arm


class Denominator(NamedTuple):
    people: int
    stated: bool = True  # by the registry; a plain table's is worked out, and its rows may list only some
    certain: bool = True


class Measure(NamedTuple):
    """The rows under one title, as they bear on one attribute."""

    attribute: str
    title: str
    rows: list[Row]
    size: Denominator
    unusable: Reason | None = None


class Registration(NamedTuple):
    interventional: bool
    completed: bool
    submitted: date | None
    updated: str = ""  # an ISO date: of two copies of a trial, the later is read

    @classmethod
    def of(cls, study_type: str, status: str, submitted: date | None, updated: str = "") -> "Registration":
        return cls(study_type.lower() == "interventional", status.lower() == "completed", submitted, updated)


class Trial(NamedTuple):
    nct_id: str
    measures: list[Measure]
    registration: Registration | None = None  # a plain table has none
    former: tuple[str, ...] = ()  # NCT numbers
