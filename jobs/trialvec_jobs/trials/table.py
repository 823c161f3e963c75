"""A plain table of enrolment: `nct_id,attribute,label,count`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from trialvec.io.delimited import NO_VALUE, Column, read_table
from trialvec.io.files import File
from trialvec.runtime.errors import UserError
from trialvec.study.groups import GROUPS
from trialvec_jobs.trials.age_tables import people_by_age
from trialvec_jobs.trials.counting import MOST_OVERLAP
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.lines import lines_of, people_in
from trialvec_jobs.trials.rules import attributes_of, plain, rank
from trialvec_jobs.trials.trial import Measure, Reason, Row, Size, Trial

COLUMNS: list[Column] = ["nct_id", "attribute", ("label", "group"), "count"]


def read(file: File, labels: Labels) -> Iterator[Trial]:
    table = read_table(file, COLUMNS)
    if (table["nct_id"] == "").any():
        raise UserError(f"{file.name} has a row with no nct_id; fill it in on every row")
    titles = {attribute: plain(attribute) for attribute in table["attribute"].unique()}
    for attribute in titles:
        if not attributes_of(attribute):
            raise UserError(f"{file.name} has the attribute '{attribute[:40]}'; use {', '.join(GROUPS)}")
    counts = _counts(list(table["count"].unique()), file)
    trials: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    columns = table["nct_id"].str.upper(), table["attribute"].map(titles), table["label"], table["count"]
    for nct_id, title, label, cell in zip(*(column.tolist() for column in columns), strict=True):
        trials[nct_id][title].append(Row(label, counts[cell]))
    for nct_id, tables in trials.items():
        yield Trial(nct_id, _measures(tables, labels))


def _measures(tables: dict[str, list[Row]], labels: Labels) -> list[Measure]:
    """The trial's size is what its attributes add up to. It rules a group out only where two agree."""
    races = {title for title in tables if not rank(title, "race").borrowed}
    sums = {
        title: people_in((title in races and lines_of("race", rows, 0, labels)) or rows)
        for title, rows in tables.items()
    }
    sums |= {
        title: people_by_age(rows, labels) for title, rows in tables.items() if "age" in attributes_of(title)
    }
    people = max((found for title, found in sums.items() if title not in races), default=0)
    if max(sums.values()) > people * MOST_OVERLAP:
        people = max(sums.values())
    people = max(people, *(row.people or 0 for rows in tables.values() for row in rows))
    return [
        Measure(
            attribute,
            title,
            rows,
            Size(people, False, any(found == people for other, found in sums.items() if other != title)),
            Reason.REPEATED if len({row.label.lower() for row in rows}) < len(rows) else None,
        )
        for title, rows in tables.items()
        for attribute in attributes_of(title)
    ]


def _counts(cells: list[str], file: File) -> dict[str, int | None]:
    """Counts are whole, so 1,234 and 1.234 are thousands unless the column shows that mark as a decimal."""
    decimal = {
        mark
        for mark in ".,"
        if any(re.fullmatch(rf".*\d[{mark}](\d\d?|\d{{4,}})|(0|\d{{4,}})[{mark}]\d+", cell) for cell in cells)
    }
    counts: dict[str, int | None] = {}
    for cell in cells:
        text = re.sub(r"[\s'\u2019]", "", cell)
        grouped = re.fullmatch(r"\d{1,3}([.,])\d{3}(\1\d{3})*([.,]\d+)?", text)
        if grouped and grouped[1] not in decimal:
            if not decimal and not any(other.isdigit() for other in cells):
                raise UserError(f"{file.name}: the count {cell} can be read in two ways; use digits only")
            text = text.replace(grouped[1], "")
        if re.fullmatch(r"\d{1,9}([.,]\d+)?([eE]\+?0?\d)?", text):
            number = float(text.replace(",", "."))
            counts[cell] = int(number) if number.is_integer() else None
        elif text.lower() in NO_VALUE:
            counts[cell] = None
        else:
            raise UserError(f"{file.name} has the count '{cell[:40]}'; write a number of people, or nothing")
    return counts
