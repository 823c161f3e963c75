"""The kinds of column that a table of patients can have."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io import cells, times


class Dated(NamedTuple):
    """What becomes of a column's dates once they are parsed."""

    placeholders: Callable[[np.ndarray], np.ndarray] = times.placeholders
    needs_time: bool = False
    days: bool = False  # the time of day is dropped
    flagged: bool = False  # a further column, NAME_timed, tells which cells have a time of day
    births: bool = False  # their zones are of other years and places, and say nothing of the hospital's


class Kind(NamedTuple):
    convert: Callable[..., pa.Array]  # raises ValueError for a cell that is not of this kind
    expected: str
    dated: Dated | None = None  # if so, `convert` also takes the order of day and month
    missing: tuple[str, ...] = cells.MISSING
    joins: bool = False  # an id, which other tables may have too


def by_value(tidy: Callable[[pa.Array], pa.Array]) -> Callable[[pa.Array], pa.Array]:
    """Tidies each distinct value once, and gives a categorical column."""

    def convert(texts: pa.Array) -> pa.Array:
        encoded = texts.dictionary_encode()
        return tidy(encoded.dictionary).dictionary_encode().take(encoded.indices)

    return convert


def _time(texts: pa.Array, order: str | None) -> pa.Array:
    found = times.written(texts, order)
    time = pc.struct_field(found, "time")
    bare = pc.and_(time.is_valid(), pc.invert(pc.struct_field(found, "timed"))).fill_null(False)
    if (
        bare.true_count
        and not times.placeholders(time.to_numpy(zero_copy_only=False))[np.asarray(bare)].all()
    ):
        raise ValueError  # read as midnight, it would be known too early
    return found


def _year(texts: pa.Array) -> pa.Array:
    years = cells.whole_numbers(texts)
    firsts = (years.fill_null(0).to_numpy().clip(0, 9999) - 1970).astype("datetime64[Y]")
    return pc.if_else(times.placeholders(firsts, births=True), None, years)


_A_DATE = "a date with a four-digit year, like 2180-07-23"

NUMBER = Kind(cells.numbers, "a number")
WHOLE = Kind(cells.whole_numbers, "a whole number with all its digits", joins=True)
ID = Kind(cells.ids, "an id with all its digits", missing=(*cells.MISSING, "Total", "TOTAL"), joins=True)
TIME_OF_DAY = Kind(_time, "a time with a four-digit year, like 2180-07-23 14:05:00", Dated(needs_time=True))
MOMENT = Kind(times.written, _A_DATE, Dated())
FLAGGED_MOMENT = Kind(times.written, _A_DATE, Dated(flagged=True))
DAY = Kind(times.written, _A_DATE, Dated(days=True))
BIRTH = Kind(times.written, _A_DATE, Dated(partial(times.placeholders, births=True), days=True, births=True))
BIRTH_YEAR = Kind(_year, "a year")
SHIFTED_BIRTH = Kind(times.written, _A_DATE, Dated(times.impossible, days=True, births=True))
TEXT = Kind(lambda texts: texts, "text")
LABEL = Kind(by_value(lambda texts: pc.utf8_rtrim(pc.utf8_upper(cells.words(texts)), ".")), "text")
NAME = Kind(by_value(lambda texts: pc.utf8_lower(cells.words(texts))), "text")
DIAGNOSIS = Kind(by_value(partial(cells.codes, before_dot=3)), "an ICD code with its leading zeros")
PROCEDURE = DIAGNOSIS._replace(convert=by_value(partial(cells.codes, before_dot=2)))


def choice(meanings: dict[str, str | float | None]) -> Kind:
    """One of a few words, in any letter case."""

    def convert(texts: pa.Array) -> pa.Array:
        places = pc.index_in(pc.utf8_lower(texts), pa.array([word.lower() for word in meanings]))
        if places.null_count > texts.null_count:
            raise ValueError
        return pa.array(meanings.values()).take(places)

    return Kind(convert, f"one of {', '.join(meanings)}")
