"""A user's Parquet table with every cell as text, so that `delimited` reads it as it would a CSV file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from trialvec.io.files import File
from trialvec.runtime.errors import UserError

BATCH_ROWS = 1 << 17
EXACT_BELOW = {16: 2.0**11, 32: 2.0**24, 64: 2.0**53}  # by a float's bits; a larger one may have lost digits


@lru_cache(maxsize=1)  # a table may have thousands of parts
def _nested(file: File) -> dict[str, bool]:
    """For each column of any part, whether it holds lists or the like."""
    found: dict[str, bool] = {}
    for part in file.parts or [file]:
        with _opened(part) as table:
            found |= {field.name: pa.types.is_nested(field.type) for field in table.schema_arrow}
        found |= dict.fromkeys(_partition(part, file), False)
    return found


def names(file: File) -> list[str]:
    return list(_nested(file))


def as_text(file: File, places: list[int], whole: bool) -> Iterator[pa.RecordBatch]:
    """Each column is named by its place. If `whole`, the others come too, unless they are nested."""
    wanted = {
        name: place
        for place, (name, nested) in enumerate(_nested(file).items())
        if place in places or (whole and not nested)
    }
    asked = [name for name, place in wanted.items() if place in places]
    for part in file.parts or [file]:
        with _opened(part) as table:
            stored, fixed = (
                [name for name in wanted if name in table.schema_arrow.names],
                _partition(part, file),
            )
            if absent := [name for name in asked if name not in (*stored, *fixed)]:
                raise UserError(
                    f"{part.name} lacks the other parts' column '{absent[0]}'; save the table anew"
                )
            for batch in table.iter_batches(BATCH_ROWS, columns=stored, use_threads=False):
                cells = [
                    _text(batch[name], name, file, name in asked)
                    if name in stored
                    else pa.repeat(fixed.get(name, ""), len(batch))
                    for name in wanted
                ]
                yield pa.record_batch(cells, names=list(map(str, wanted.values())))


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


def _text(cells: pa.Array, name: str, file: File, asked: bool) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    if pa.types.is_floating(cells.type):
        cells = _floats(cells)
    elif (
        pa.types.is_decimal(cells.type) and cells.type.scale > 2
    ):  # a database's 1234.0000000000; no ICD code
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.decimal256(76, 0))
    elif pa.types.is_timestamp(cells.type):
        cells = _times(cells)
    try:
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
            cells = pc.binary_join(cells.cast(pa.list_(pa.string())), ", ")
        return cells.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        if not asked:  # bytes, which need only be compared
            return cells.cast(pa.binary()).fill_null(b"")
        raise UserError(
            f"{file.name}: column '{name}' is not text, numbers or dates; save it as text"
        ) from None


def _floats(cells: pa.Array) -> pa.Array:
    """Pandas stores whole numbers so if some are missing. One that may have lost digits gets an exponent."""
    limit = EXACT_BELOW[cells.type.bit_width]
    cells = cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells
    cells = pc.if_else(pc.is_nan(cells), None, cells)
    if (rounded := pc.greater_equal(pc.abs(cells), limit)).true_count:
        texts = cells.cast(pa.string())
        return pc.if_else(rounded, pc.replace_substring_regex(texts, r"^([\d.]+)$", r"\1e+0"), texts)
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.int64())
    return cells


def _times(cells: pa.Array) -> pa.Array:
    """With their offsets, if they have a zone. Arrow's own cast does the same, twenty times slower."""
    plain = cells.cast(pa.timestamp("s"), safe=False)
    if not cells.type.tz:
        return plain
    local = pc.local_timestamp(plain.cast(pa.timestamp("s", cells.type.tz)))
    minutes = pc.minutes_between(plain, local).dictionary_encode()
    offsets = [
        f"{'-' if n < 0 else '+'}{abs(n) // 60:02}:{abs(n) % 60:02}" for n in minutes.dictionary.to_pylist()
    ]
    return pc.binary_join_element_wise(
        local.cast(pa.string()), pa.array(offsets, pa.string()).take(minutes.indices), ""
    )
