"""Tables as people save them: Parquet, or text with any usual separator, letter case, titles and empty rows.

Every cell is read as text, so that codes keep their zeros and "NA" stays "NA". An empty cell is "".
Errors never quote a row, since it may be a patient's.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trialvec.io import parquet
from trialvec.io.files import PARQUET, File
from trialvec.runtime.errors import UserError

SEPARATORS = ",\t;|"
MOST_TITLE_LINES = 20
BLOCK_BYTES = 8 << 20  # also the longest row
NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")  # for readers that expect a number or an id

# A column's name, or its name followed by the other names that it goes by.
Column = str | tuple[str, ...]


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    alone: bool  # no row follows
    written: list[str]  # the names as the file has them

    def name_of(self, column: Column) -> str | None:
        """The first of the column's names that is here."""
        return next((name for name in _names(column) if _plain(name) in self.names), None)

    def place_of(self, column: Column) -> int | None:
        name = self.name_of(column)
        return None if name is None else self.names.index(_plain(name))

    def besides(self, columns: Sequence[Column]) -> list[str]:
        """The names of the file's other columns."""
        places = {self.place_of(column) for column in columns}
        return [
            name.strip() for place, name in enumerate(self.written) if place not in places and _plain(name)
        ]


def header(file: File, columns: Sequence[Column], advice: str = "") -> Header:
    """The first line that names all the columns."""
    if file.suffix in PARQUET:
        names = parquet.names(file)
        readings = [Header(0, "", [_plain(name) for name in names], False, names)]
    else:
        readings = _first_lines(file)
    best = min(readings, key=lambda reading: len(_missing(reading, columns)))
    if missing := _missing(best, columns):
        raise UserError(
            f"{file.name} has no column '{missing[0]}'; {advice or f'it needs {_listed(columns)}'}"
        )
    return best


def read_batches(
    file: File, columns: Sequence[Column], optional: Sequence[Column] = ()
) -> Iterator[pa.RecordBatch]:
    """The columns under their first names, a few megabytes at a time. Absent optional ones are empty."""
    found = header(file, columns)
    places = {_names(column)[0]: _place(file, found, column) for column in [*columns, *optional]}
    present = sorted({place for place in places.values() if place is not None})
    batches = parquet.as_text(file, present) if file.suffix in PARQUET else _parsed(file, found, present)
    return (_tidy(batch, places) for batch in batches)


def read_table(file: File, columns: Sequence[Column], optional: Sequence[Column] = ()) -> pd.DataFrame:
    schema = pa.schema([(_names(column)[0], pa.string()) for column in [*columns, *optional]])
    return pa.Table.from_batches(read_batches(file, columns, optional), schema).to_pandas()


def _first_lines(file: File) -> list[Header]:
    """Each of them, with each separator."""
    with file.open() as stream:
        start = stream.read(1 << 18)
    lines = re.split("\r\n|\r|\n", start.decode("utf-8-sig", errors="replace"), maxsplit=MOST_TITLE_LINES + 1)
    if "\0" in lines[0]:
        raise UserError(f"{file.name} is not UTF-8 text; save it as CSV UTF-8")
    return [
        Header(number, separator, [_plain(name) for name in names], number == len(lines) - 1, names)
        for number, line in enumerate(line[:100_000] for line in lines[: MOST_TITLE_LINES + 1])
        for separator in SEPARATORS
        for names in csv.reader([line], delimiter=separator)
    ]


def _parsed(file: File, found: Header, places: list[int]) -> Iterator[pa.RecordBatch]:
    """Each column is named by its place."""
    if found.alone:
        return
    last = str(len(found.names) - 1)
    kinds = {last: pa.binary()} | dict.fromkeys(map(str, places), pa.string())
    ragged, final_cell = [], b""

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(SEPARATORS + ' "'):
            return "skip"
        ragged.append(
            f"row {row.number} has {row.actual_columns} cells, and the header {row.expected_columns}"
        )
        return "error"

    with file.open() as stream:
        try:
            for batch in pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    skip_rows=found.line,
                    skip_rows_after_names=1,
                    column_names=[str(place) for place in range(len(found.names))],
                    block_size=BLOCK_BYTES,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=found.separator, newlines_in_values=True, invalid_row_handler=on_ragged_row
                ),
                pyarrow.csv.ConvertOptions(include_columns=list(kinds), column_types=kinds),
            ):
                final_cell = batch[last][-1].as_buffer().to_pybytes() if len(batch) else final_cell
                yield batch
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UserError(f"{file.name} is not UTF-8 text; save it as CSV UTF-8") from None
            cause = ragged[0] if ragged else f"a quote is not closed, or a row is over {BLOCK_BYTES >> 20} MB"
            raise UserError(f"{file.name}: {cause}; mend it, or get the file again") from None
    # Arrow lets a quote that opens in the last column run to the end of the file, and swallow the rows.
    swallowed = final_cell.splitlines()[1:] if final_cell.endswith(b"\n") else []
    if any(swallowed) and all(
        line.count(found.separator.encode()) >= int(last) for line in swallowed if line
    ):
        raise UserError(f"{file.name}: a quote in the last column is not closed; mend it")


def _tidy(batch: pa.RecordBatch, places: dict[str, int | None]) -> pa.RecordBatch:
    cells = {
        name: pa.repeat("", len(batch)) if place is None else pc.utf8_trim_whitespace(batch[str(place)])
        for name, place in places.items()
    }
    filled = reduce(pc.or_, (pc.not_equal(column, "") for column in cells.values()))
    return pa.record_batch(cells) if filled.false_count == 0 else pa.record_batch(cells).filter(filled)


def _plain(name: str) -> str:
    """`NCT ID`, `nct_id` and `nctid` are one name."""
    return re.sub(r"[\W_]", "", name).lower()


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join(" or ".join(_names(column)) for column in columns)


def _missing(found: Header, columns: Sequence[Column]) -> list[str]:
    return [_names(column)[0] for column in columns if not found.name_of(column)]


def _place(file: File, found: Header, column: Column) -> int | None:
    for name in _names(column):
        if found.names.count(_plain(name)) > 1:
            raise UserError(f"{file.name} has two columns '{name}'; remove one")
        if _plain(name) in found.names:
            return found.names.index(_plain(name))
    return None
