"""Signs that delimited text has lost rows, though it can be parsed. Errors never quote a row."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io.files import File
from trialvec.runtime.errors import UserError

_ID_OR_DATE = re.compile(rb"\S*\d\S*( \d\S*)?")
_FEWEST_TO_COMPARE = 20


def check_quotes(batch: pa.RecordBatch, separator: str, file: File, before: int) -> None:
    """Where nothing is quoted, a cell that starts with a quote swallows the rows up to the next quote."""
    broken: set[int] = set()
    for column in batch.columns:
        text = column.buffers()[2].to_pybytes() if len(column) else b""
        if b"\n" in text or b"\r" in text:
            found = pc.match_substring_regex(column.cast(pa.binary()), r"[\r\n]")
            broken.update(pc.indices_nonzero(found).to_pylist())
    places = pa.array(sorted(broken), pa.int64())
    cells = (column.take(places).cast(pa.binary()) for column in batch.columns)
    records = pc.binary_join_element_wise(*cells, separator.encode())
    for place, record in zip(places.to_pylist(), records.to_pylist(), strict=True):
        if _are_rows(
            [line.split(separator.encode()) for line in record.splitlines() if line], batch, separator
        ):
            raise UserError(
                f"{file.name}: a quote opens in row {before + place + 1:,} under the header, and takes in "
                "the rows after it; remove the quote, or export the table with quotes around its text"
            )


def _are_rows(lines: list[list[bytes]], batch: pa.RecordBatch, separator: str) -> bool:
    """Prose has commas too, so its lines must also have ids or dates in one column."""
    if len(lines) < 2 or any(len(line) != batch.num_columns for line in lines):
        return False
    return (separator in "\t|" and batch.num_columns > 1) or any(
        2 * sum(bool(_ID_OR_DATE.fullmatch(cell)) for cell in column) > len(column)
        for column in zip(*lines, strict=True)
    )


def check_end(last_column: pa.Array, separator: str, file: File) -> None:
    """Many whole files lack the last line end too, so the last cell must also look cut."""
    if file.gzipped or not len(last_column):  # gzip has a check of its own
        return
    *others, last = last_column.to_pylist()
    unclosed = separator.encode() + b'"' + last.replace(b'"', b'""')
    with file.path().open("rb") as stream:
        stream.seek(max(0, file.path().stat().st_size - len(unclosed)))
        end = stream.read()
    if end == unclosed:
        raise UserError(
            f"{file.name}: a quote in its last cell is not closed; if it is cut short, get it again"
        )
    if not end.endswith((b"\n", b"\r", b'"')) and _looks_cut(last, Counter(filter(None, others))):
        raise UserError(
            f"{file.name} seems to be cut short in its last cell; get it again, or if it is whole, "
            "add a line end after its last row"
        )


def _looks_cut(last: bytes, others: Counter[bytes]) -> bool:
    """It is shorter than cells that all have one width, or the start of a usual one that is no number."""
    if not last or last in others or others.total() < _FEWEST_TO_COMPARE:
        return False
    widths = set(map(len, others))
    if len(widths) == 1 and len(last) < min(widths) and last[:1] in {cell[:1] for cell in others}:
        return True
    usual = (cell for cell, count in others.items() if count > 1 and re.search(rb"[^\d.,]", cell))
    return any(cell.startswith(last) for cell in usual)
