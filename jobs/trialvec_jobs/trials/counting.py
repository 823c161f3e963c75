"""From the rows of a measure to the people in each group. Every source is counted here."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from trialvec.study.groups import GROUPS
from trialvec_jobs.trials.age_tables import age_tables
from trialvec_jobs.trials.labels import Labels, remainder
from trialvec_jobs.trials.lines import Line, lines_of, people_in
from trialvec_jobs.trials.rules import attributes_of, rank
from trialvec_jobs.trials.trial import Denominator, Measure, Reason, Row, Trial

LEAST_COVER = 0.9  # of the trial, for a table's counts to be taken as the trial's
MOST_OVERLAP = 1.2  # people may tick several races, so these rows may add up to more than the trial

Counts = dict[str, int]


def choose(trial: Trial, attribute: str, labels: Labels) -> tuple[Measure, Counts] | Reason:
    """Measures of one attribute describe the same people, so one is read: the first that gives counts."""
    measures = [measure for measure in trial.measures if measure.attribute == attribute]
    reason = Reason.ABSENT
    for measure in sorted(measures, key=lambda measure: rank(measure.title, attribute)):
        found = count(measure, labels)
        if isinstance(found, dict):
            return measure, found
        if reason is Reason.ABSENT:
            reason = found
    return reason


def count(measure: Measure, labels: Labels) -> Counts | Reason:
    """Parts are added up if together they fit the trial. If not, one that covers everyone is read alone."""
    attribute, title, rows, size, unusable = measure
    lines = lines_of(attribute, rows, size.people, labels)
    if not lines:
        return Reason.ABSENT if rank(title, attribute).borrowed else unusable or Reason.UNPLACED
    if unusable:
        return unusable
    if all(line.people is None for line in lines):
        return Reason.VALUES
    # The excess may be a second table, whose coarser rows must not cost the first its counts.
    pooled = any(line.people and line.reading.pooled for line in lines)
    if people_in(lines) <= size.people or (_covers(lines, size) and not pooled):
        return _count(attribute, lines, size)

    def parts(keys: Iterable[object]) -> list[list[Line]]:
        grouped: dict[object, list[Row]] = defaultdict(list)
        for key, row in zip(keys, rows, strict=True):
            grouped[key].append(row)
        return [
            found for part in grouped.values() if (found := lines_of(attribute, part, size.people, labels))
        ]

    # "Patient sex" beside "Care partner sex": only the first would be read as a measure's title.
    own = [row for row in rows if attribute in attributes_of(row.part.partition(". ")[2])]
    if own and _covers(found := lines_of(attribute, own, size.people, labels), size):
        return _count(attribute, found, size)
    named = parts(row.part for row in rows)
    together = [line for part in named for line in part]
    if people_in(together) <= size.people:  # the excess was in parts about another attribute
        return _count(attribute, together, size)
    # The parts may be named, follow one another unnamed, or be named within labels: "Female, period 2".
    splits = [named, parts(_runs(rows, size.people)), parts(remainder(row.label) for row in rows)]
    if attribute != "sex":  # a second table may be of one sex
        splits.append(parts(labels.read("sex", row.label).group for row in rows))
    splits = [split for split in splits if len(split) > 1]
    if attribute == "age":  # here the other table may be one that gives no lines
        known = (labels.read("age", row.label).known for row in rows)
        splits += [parts(zip(age_tables(rows, labels), known, strict=True))]
    for split in splits:
        if whole := [part for part in split if _covers(part, size)]:
            return _agreed([_count(attribute, part, size) for part in whole])
    if _covers(lines, size):
        return _count(attribute, lines, size)
    return _count(attribute, together, size) if len(named) == 1 else Reason.OVERLAP


def _runs(rows: list[Row], size: int) -> list[int]:
    """Numbers the runs of rows that each add up to the trial, if the rows are nothing but such runs."""
    sums = list(accumulate(row.people or 0 for row in rows))
    exact = sums[-1] % size == 0 and all(end in sums for end in range(size, sums[-1], size))
    return [max(found - 1, 0) // size if exact else 0 for found in sums]


def _agreed(readings: list[Counts | Reason]) -> Counts | Reason:
    """What several accounts of the same people do not contradict, starting from the fullest."""
    found = [counts for counts in readings if isinstance(counts, dict)]
    found.sort(key=lambda counts: (_placed(counts), len(counts)), reverse=True)
    if not found:
        return readings[0]
    agreed = {group: n for group, n in found[0].items() if all(other.get(group, n) == n for other in found)}
    return agreed if _placed(agreed) else Reason.OVERLAP


def _placed(counts: Counts) -> int:
    return sum(n for group, n in counts.items() if group != "other")


def _count(attribute: str, lines: list[Line], size: Denominator) -> Counts | Reason:
    listed: dict[str, list[int]] = defaultdict(list)
    for reading, people in lines:
        if reading.group and people is not None:
            listed[reading.group].append(people)
    placed, everyone = sum(map(sum, listed.values())), people_in(lines)
    summed = {group for group, found in listed.items() if sum(map(bool, found)) > 1}
    like_percentages = size.stated and everyone > 90 and (everyone + 2) % 100 <= 4
    may_overlap = attribute == "race" and not summed and not like_percentages
    if placed > size.people * (MOST_OVERLAP if may_overlap else 1):
        return Reason.OVERLAP
    if size.stated and len(lines) > 1 and everyone < size.people * LEAST_COVER:
        return Reason.PART

    lost = {group for reading, people in lines if people != 0 for group in reading.pooled}
    if everyone < size.people:
        lost |= {reading.group for reading, people in lines if reading.group and people is None}
    if everyone > size.people != placed:  # one of a group's rows may include the others
        lost |= summed
    counts = {}
    for group in GROUPS[attribute]:
        if group not in listed:
            if size.certain and people_in(line for line in lines if _excludes(line, group)) == size.people:
                counts[group] = 0
        elif group not in lost and sum(listed[group]) <= size.people:
            counts[group] = sum(listed[group])
    # The zeros of a table that has everyone under "Unknown" are no finding.
    informative = any(line.people and line.reading.telling for line in lines)
    return counts if counts and informative else Reason.UNPLACED


def _excludes(line: Line, group: str) -> bool:
    return line.reading.group != group and group not in line.reading.room


def _covers(lines: list[Line], size: Denominator) -> bool:
    return size.people in (people_in(lines), people_in(line for line in lines if line.reading.group))
