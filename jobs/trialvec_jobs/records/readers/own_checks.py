"""Signs that a hospital's own tables are not what their names say, though every cell can be read."""

import pandas as pd

from trialvec.io.files import File
from trialvec.io.headers import Column, has_columns
from trialvec.io.names import TABLE_SUFFIXES
from trialvec.io.table_files import several_files
from trialvec.runtime.errors import UserError
from trialvec.study.timeline import DAY

BRIEF = pd.Timedelta(hours=2)
FEWEST_TO_TELL = 11  # rows
MOST_MISMATCHED = 0.05  # patients whose records were merged leave a few


def check_no_visits(stays: pd.DataFrame, location: str) -> None:
    """Of the rows that no `patient_class` calls inpatient, few are like visits if all are stays."""
    start, end = stays["start"], stays["end"]
    ended = end.notna()
    early = ~stays["elective"] & (start < start[ended].median())  # a later one may be open, or a booking
    signs = {
        "end on the day that they began": ((end < start.dt.normalize() + DAY)[ended], 0.2),
        "last under two hours": (end.between(start, start + BRIEF)[ended & ~stays["whole_days"]], 0.05),
        "have no discharge": (~ended[early], 0.2),
    }
    for sign, (rows, most) in signs.items():
        if rows.sum() >= FEWEST_TO_TELL and rows.mean() > most:
            raise UserError(
                f"over {most:.0%} of the admissions of {location} {sign}, as clinic visits do; add a column "
                "`patient_class` that says inpatient or outpatient, or name yours as "
                "records.admissions.patient_class"
            )


def check_no_other_file(table: str, file: File, columns: list[Column], unread: list[File]) -> None:
    """For a table that lacks ids which others refer to: a file with most of its columns may hold them."""
    for other in unread:
        if other.suffix in TABLE_SUFFIXES and _shared(other, columns) >= max(2, 0.75 * len(columns)):
            raise several_files(table, file, other)


def _shared(file: File, columns: list[Column]) -> int:
    try:
        return sum(has_columns(file, [column]) for column in columns)
    except UserError:  # it is no table
        return 0


def check_same_patients(rows: pd.DataFrame, stays: pd.DataFrame, location: str) -> None:
    """Diagnoses that name both an admission and a patient show whether the two tables' ids agree."""
    both = rows.loc[(rows["admission"] >= 0) & (rows["patient"] >= 0), ["admission", "patient"]]
    others = stays["patient"].to_numpy()[both["admission"]] != both["patient"]
    if others.sum() >= FEWEST_TO_TELL and others.mean() > MOST_MISMATCHED:
        raise UserError(
            f"many diagnoses of {location} name an admission of another patient; "
            "export both tables again, with the same ids as text"
        )
