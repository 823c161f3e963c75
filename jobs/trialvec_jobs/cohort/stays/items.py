"""The texts of each example's fields. Time and memory follow the number of items, however long a history."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.study.records import NO_TEXT, Records
from trialvec.study.timeline import NEVER, changes, moments, ranges, seconds

FIELDS = ("procedures", "drugs", "primary_diagnosis", "diagnoses", "previous_diagnoses")
_AT_ONCE = 20_000  # examples

Part = tuple[np.ndarray, np.ndarray, np.ndarray]  # example, known, text: by example, newest first, text


def text_items(
    stays: pd.DataFrame, records: Records, fields: tuple[str, ...], own_codes: bool
) -> pd.DataFrame:
    """`stays` are in order of patient and admission, and see what was known by their `cutoff`."""
    parts = {
        "procedures": _own(stays, records.procedures) if own_codes else (),
        "drugs": _own(stays, records.drugs),
        "primary_diagnosis": _one(stays["primary" if own_codes else "reason"].to_numpy()),
        "diagnoses": _own(stays, records.diagnoses) if own_codes else (),
        "previous_diagnoses": _previous(stays, records),
    }
    blocks = [_positioned(field, *part) for field in FIELDS if field in fields for part in parts[field]]
    return pd.concat(blocks, ignore_index=True)


def join(items: pd.DataFrame, texts: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    """Each example's field as one item, and the distinct texts of these."""
    firsts = np.flatnonzero(changes(items["field"].cat.codes.to_numpy(), items["example"].to_numpy()))
    # Lists of numbers are compared, since the joined texts can take gigabytes.
    lists = np.split(items["text"].to_numpy(), firsts)[1:]
    found, distinct = pd.factorize(np.array([numbers.tobytes() for numbers in lists], dtype=object))
    titles, chunks = pa.array(texts.tolist(), pa.string()), []
    for start in range(0, len(distinct), _AT_ONCE):
        some = distinct[start : start + _AT_ONCE]
        edges = np.cumsum([0, *map(len, some)]) // np.int32().itemsize
        parts = titles.take(np.frombuffer(b"".join(some), np.int32))
        chunks.append(pc.binary_join(pa.ListArray.from_arrays(edges, parts), "; "))
    joined = items.take(firsts).assign(position=0, text=found).reset_index(drop=True)
    return joined, pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(chunks, pa.string())))


def _one(texts: np.ndarray) -> Iterator[Part]:
    example = np.flatnonzero(texts != NO_TEXT)
    yield example, np.zeros_like(example), texts[example]


def _own(stays: pd.DataFrame, events: pd.DataFrame) -> Iterator[Part]:
    admissions, times, texts = (events[name].to_numpy() for name in ("admission", "known", "text"))
    first, after = (np.searchsorted(admissions, stays["admission"], side) for side in ("left", "right"))
    cutoffs = stays["cutoff"].to_numpy()
    for start in range(0, len(stays), _AT_ONCE):
        example, event = ranges(first[start : start + _AT_ONCE], after[start : start + _AT_ONCE])
        example += start
        known, text = seconds(times[event]), texts[event]
        kept = (known <= cutoffs[example]) & (text != NO_TEXT) & changes(example, text)
        yield example[kept], known[kept], text[kept]


def _previous(stays: pd.DataFrame, records: Records) -> Iterator[Part]:
    """A diagnosis serves the examples admitted from when it was known until it was next given."""
    diagnoses = records.diagnoses
    patients = records.admissions["patient"].to_numpy()[diagnoses["admission"]]
    times, texts = diagnoses["known"].to_numpy(), diagnoses["text"].to_numpy()
    for start in range(0, len(stays), _AT_ONCE):
        some = stays.iloc[start : start + _AT_ONCE]
        low = np.searchsorted(patients, some["patient"].min(), "left")
        high = np.searchsorted(patients, some["patient"].max(), "right")
        latest = np.full(len(records.patients), -1)  # what came after a patient's last example serves none
        np.maximum.at(latest, some["patient"], seconds(some["admitted"]))
        rows = low + np.flatnonzero(
            (texts[low:high] != NO_TEXT) & (seconds(times[low:high]) <= latest[patients[low:high]])
        )
        rows = rows[np.lexsort((texts[rows], moments(patients[rows], NEVER - seconds(times[rows]))))]
        patient, known, text = patients[rows], seconds(times[rows]), texts[rows]

        alike = np.argsort(moments(patient, text), kind="stable")
        until = np.empty_like(known)
        until[alike] = np.where(changes(patient[alike], text[alike]), NEVER, np.roll(known[alike], 1))

        admitted = moments(some["patient"], seconds(some["admitted"]))
        event, example = ranges(*(np.searchsorted(admitted, moments(patient, t)) for t in (known, until)))
        example, event = np.divmod(np.sort(example * len(rows) + event), max(len(rows), 1))
        yield example + start, known[event], text[event]


def _positioned(field: str, example: np.ndarray, known: np.ndarray, text: np.ndarray) -> pd.DataFrame:
    step = changes(example, known).cumsum(dtype=np.int32)
    return pd.DataFrame(
        {
            "example": example.astype(np.int32),
            "field": pd.Categorical.from_codes(np.full(len(text), FIELDS.index(field), np.int8), FIELDS),
            "position": step - np.maximum.accumulate(step * changes(example)),
            "text": text,
        }
    )
