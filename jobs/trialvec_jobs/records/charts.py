"""Reads MIMIC's chart events a batch at a time: the file has 433 million rows in MIMIC-IV."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io.cells import ungrouped
from trialvec.io.columns import NUMBER, TEXT, TIME_OF_DAY, WHOLE
from trialvec.io.files import File
from trialvec.io.headers import header
from trialvec.io.repeats import Seen
from trialvec.io.typed import Columns, Tables
from trialvec.study.attrition import Attrition
from trialvec.study.charts import VARIABLES
from trialvec.study.records import CHARTS

FAHRENHEIT, INCHES, POUNDS = (678, 223761), (920, 1394, 226707), (226531,)

_VARIABLE_OF = pd.Series(
    {item: n for n, variable in enumerate(VARIABLES.values()) for item in variable.items}
)
_ITEMS = pa.array([str(item) for item in _VARIABLE_OF.index])
_LOW, _HIGH = np.array([variable[:2] for variable in VARIABLES.values()]).T
_COLUMNS: Columns = {
    "admission": ("hadm_id", WHOLE),
    "item": ("itemid", WHOLE),
    "time": ("charttime", TIME_OF_DAY),
    "known": ("storetime", TIME_OF_DAY),
    "words": ("value", TEXT),
    "value": ("valuenum", NUMBER),
}


def read_charts(
    file: File, tables: Tables, admissions: pd.Index, attrition: Attrition
) -> Iterator[pd.DataFrame]:
    """Rows of CHARTS. `admissions` has the source's id of each admission that was kept."""
    flagged = "error" in header(file, ["itemid"]).names  # in MIMIC-III
    removed: Counter[str] = Counter()
    read, seen = 0, Seen()

    def wanted(batch: pa.RecordBatch) -> pa.Array:
        nonlocal read
        items = batch["itemid"].dictionary_encode()
        kept = pc.is_in(ungrouped(items.dictionary), _ITEMS).take(items.indices)
        read += len(kept)
        removed["of other variables"] += kept.false_count
        return kept

    for rows in tables.batches(file, _COLUMNS | ({"error": ("error", NUMBER)} if flagged else {}), wanted):
        variable, value = rows["item"].map(_VARIABLE_OF).to_numpy(np.int8), _in_common_units(rows)
        rows = rows.assign(
            admission=admissions.get_indexer(rows["admission"]), variable=variable, value=value
        )
        faults = {
            "marked as errors": rows["error"] == 1 if flagged else False,
            "of no admission that was kept": rows["admission"] < 0,
            "with no time or no value": rows["time"].isna() | value.isna(),
            "outside what is possible": (value < _LOW[variable]) | (value > _HIGH[variable]),
        }
        left = np.ones(len(rows), dtype=bool)
        for rule, where in faults.items():
            removed[rule] += int(np.count_nonzero(left & where))
            left &= ~np.asarray(where)
        rows = rows[left]
        again = seen.again(_keys(rows, len(admissions)))
        removed["the same item, times and value as an earlier row"] += int(again.sum())
        yield rows.loc[~again, list(CHARTS.columns)]
    attrition.start("chart events", read)
    for rule, count in removed.items():
        attrition.remove("chart events", rule, count)


def _keys(rows: pd.DataFrame, admissions: int) -> np.ndarray:
    """Hashes that sort by admission, as the file roughly does, which makes them quick to look up."""
    each = np.uint64((2**64 - 1) // max(admissions, 1))
    cells = rows[["item", "time", "known", "value"]].astype({"item": "int64", "value": "float64"})
    hashes = pd.util.hash_pandas_object(cells, index=False).to_numpy()
    return rows["admission"].to_numpy(np.uint64) * each + hashes % each


def _in_common_units(rows: pd.DataFrame) -> pd.Series:
    """Celsius, centimetres, kilograms and percent. Capillary refill is only in words."""
    item, value = rows["item"], rows["value"]
    refill = rows.loc[item.isin(VARIABLES["slow_refill"].items), "words"].str.lower()
    slow = refill.str.partition(" ")[0].map({"normal": 0.0, "abnormal": 1.0}) if len(refill) else np.nan
    return value.case_when(
        [
            (item.isin(FAHRENHEIT), (value - 32) / 1.8),
            (item.isin(INCHES), value * 2.54),
            (item.isin(POUNDS), value * 0.45359237),
            (item.isin(VARIABLES["fio2"].items) & (value <= 1), value * 100),
            (item.isin(VARIABLES["slow_refill"].items), slow),
        ]
    )
