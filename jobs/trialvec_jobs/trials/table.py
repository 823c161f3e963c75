"""A plain table of enrolment: `nct_id,attribute,label,count`."""

from collections import defaultdict
from collections.abc import Iterator

from trialvec.io.cells import MISSING, plain_numbers
from trialvec.io.citations import trial_id
from trialvec.io.delimited import read_table
from trialvec.io.files import File
from trialvec.io.headers import Column
from trialvec.io.repeats import REPEATED, repeats
from trialvec.runtime.errors import UserError
from trialvec.study.groups import GROUPS
from trialvec_jobs.trials.age_tables import people_by_age
from trialvec_jobs.trials.counting import MOST_OVERLAP
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.lines import lines_of, people_in
from trialvec_jobs.trials.rules import attributes_of, plain, rank
from trialvec_jobs.trials.trial import Denominator, Measure, Reason, Row, Trial

COLUMNS: list[Column] = ["nct_id", "attribute", ("label", "group"), "count"]


def read(file: File, labels: Labels, notes: list[str]) -> Iterator[Trial]:
    """Adds to `notes` what the report should say."""
    table = read_table(file, COLUMNS, as_written=["label"])
    if (again := repeats(table, file, COLUMNS)).any():
        notes.append(f"Rows of the enrolment table that were {REPEATED} were left out: {again.sum():,}.")
        table = table[~again]
    # Spellings that the rules know are kept, or a trial's `N/A` and `Missing` would be one label twice.
    unknown = labels.read("race", "Missing")
    strange = [word for word in MISSING if word not in labels.mapped and labels.read("race", word) != unknown]
    table["label"] = table["label"].replace(dict.fromkeys(strange, "Missing"))
    if (table["nct_id"] == "").any():
        raise UserError(f"{file.name} has a row with no nct_id; fill it in on every row")
    titles = {attribute: plain(attribute) for attribute in table["attribute"].unique()}
    for attribute in titles:
        if not attributes_of(attribute):
            raise UserError(f"{file.name} has the attribute '{attribute[:40]}'; use {', '.join(GROUPS)}")
    counts = _counts(list(table["count"].unique()), file)
    numbers = table["nct_id"].map({cell: trial_id(cell) for cell in table["nct_id"].unique()})
    trials: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    columns = numbers, table["attribute"].map(titles), table["label"], table["count"]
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
            Denominator(
                people, False, any(found == people for other, found in sums.items() if other != title)
            ),
            Reason.REPEATED if len({row.label.lower() for row in rows}) < len(rows) else None,
        )
        for title, rows in tables.items()
        for attribute in attributes_of(title)
    ]


def _counts(texts: list[str], file: File) -> dict[str, int | None]:
    """A fraction is no count of people."""
    found = plain_numbers(
        texts, f"{file.name} has the count", "a number of people, or nothing", 1e9, counts=True
    )
    return {
        text: int(number) if number.is_integer() else None for text, number in zip(texts, found, strict=True)
    }
