"""Several tables of ages under one title: other bands for the same people, or the bands of one sex."""

from collections import Counter, defaultdict
from functools import cache
from itertools import count

from trialvec_jobs.trials.ages import band
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import plain
from trialvec_jobs.trials.trial import Row


def age_tables(rows: list[Row], labels: Labels) -> list[int]:
    """Numbers each row's table, whatever the rows' order. In a table no bands overlap, but at their ends.

    The bands of two sexes, or of two cohorts as in "Phase I: <65", are of different people.
    """
    bands = [
        (found[0], labels.read("sex", row.label).group or _cohort(row.label), found[1], place)
        for place, row in enumerate(rows)
        if (found := band(row.label))
    ]
    numbers = [0] * len(rows)
    ends = defaultdict[int, dict[str, float]](dict)  # of a table's last band, by whom it is of; "" is all
    for youngest, whose, oldest, place in sorted(bands):
        for number in count():
            same_people = (
                end for other, end in ends[number].items() if other == whose or not (other and whose)
            )
            if max(same_people, default=0) <= youngest:
                numbers[place], ends[number][whose] = number, oldest
                break
    return numbers


def people_by_age(rows: list[Row], labels: Labels) -> int:
    """Those of the fullest table."""
    sums = Counter[int]()
    for number, row in zip(age_tables(rows, labels), rows, strict=True):
        sums[number] += row.people or 0
    return max(sums.values())


@cache
def _cohort(label: str) -> str:
    return plain(label.rpartition(":")[0])
