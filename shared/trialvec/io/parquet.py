"""A user's Parquet table with every cell as text, so that `delimited` reads it as it would a CSV file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from trialvec.io.files import File
from trialvec.runtime.errors import UserError

BATCH_ROWS = 1 << 17
EXACT_BELOW = 2.0**53  # a larger float has lost digits, and stays in a form that is refused as an id


def names(file: File) -> list[str]:
    first = file.parts[0] if file.parts else file
    with _opened(first) as table:
        return table.schema_arrow.names + [
            name for name in _partition(first, file) if name not in table.schema_arrow.names
        ]


def as_text(file: File, places: list[int]) -> Iterator[pa.RecordBatch]:
    """Each column is named by its place."""
    known = names(file)
    wanted = [known[place] for place in places]
    for part in file.parts or [file]:
        with _opened(part) as table:
            stored, fixed = (
                [name for name in wanted if name in table.schema_arrow.names],
                _partition(part, file),
            )
            if absent := [name for name in wanted if name not in (*stored, *fixed)]:
                raise UserError(
                    f"{part.name} lacks the other parts' column '{absent[0]}'; save the table anew"
                )
            for batch in table.iter_batches(BATCH_ROWS, columns=stored, use_threads=False):
                cells = [
                    _text(batch[name], name, file) if name in stored else pa.repeat(fixed[name], len(batch))
                    for name in wanted
                ]
                yield pa.record_batch(cells, names=list(map(str, places)))


def _partition(part: File, table: File) -> dict[str, str]:
    """The columns that a part has only in the names of its folders, as in `site=North`."""
    pairs = (folder.partition("=") for folder in part.name.removeprefix(table.name).split("/")[:-1] if folder)
    return {unquote(name): unquote(cell).replace("__HIVE_DEFAULT_PARTITION__", "") for name, _, cell in pairs}


@contextmanager
def _opened(file: File) -> Iterator[pyarrow.parquet.ParquetFile]:
    path = file.path()
    try:
        # Spark's times would be read in nanoseconds, in which the year 9999 wraps round to 1816.
        with pyarrow.parquet.ParquetFile(
            path, pre_buffer=False, buffer_size=1 << 20, coerce_int96_timestamp_unit="ms"
        ) as table:
            yield table
    except (pa.ArrowException, OSError):
        raise UserError(f"{file.name} cannot be read as Parquet; if it is cut short, get it again") from None


def _text(cells: pa.Array, name: str, file: File) -> pa.Array:
    if pa.types.is_floating(cells.type):  # as pandas stores whole numbers among which some are missing
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        with suppress(pa.ArrowInvalid):
            cells = (
                cells if pc.greater_equal(pc.abs(cells), EXACT_BELOW).true_count else cells.cast(pa.int64())
            )
    elif (
        pa.types.is_decimal(cells.type) and cells.type.scale > 2
    ):  # a database's 1234.0000000000; no ICD code
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.decimal256(76, 0))
    elif pa.types.is_timestamp(cells.type):
        cells = (pc.local_timestamp(cells) if cells.type.tz else cells).cast(pa.timestamp("s"), safe=False)
    try:
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
            cells = pc.binary_join(cells.cast(pa.list_(pa.string())), ", ")
        return cells.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        raise UserError(
            f"{file.name}: column '{name}' is not text, numbers or dates; save it as text"
        ) from None
