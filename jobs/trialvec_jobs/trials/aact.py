"""An AACT export: one pipe-delimited file per table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io.cells import MISSING
from trialvec.io.citations import trial_id
from trialvec.io.columns import DAY, TEXT
from trialvec.io.delimited import read_batches
from trialvec.io.files import File, Files
from trialvec.io.headers import header
from trialvec.io.repeats import REPEATED
from trialvec.io.typed import Ambiguous, Tables, one_row_each
from trialvec.runtime.errors import UserError
from trialvec_jobs.trials.baseline import Baseline, Reported, is_participants, measures
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of, is_people
from trialvec_jobs.trials.trial import Registration, Trial

_STUDY, _SUBMITTED = ["nct_id", "study_type", "overall_status"], "study_first_submitted_date"
_LABELS = ("classification", "category")
_CELL = [
    "nct_id",
    "title",
    "param_type",
    "units",
    "classification",
    "category",
    "ctgov_group_code",
    "param_value",
]


def read(files: Files, labels: Labels, notes: list[str]) -> Iterator[Trial]:
    """Adds to `notes` what the report should say."""
    names = ("studies", "result_groups", "baseline_counts", "baseline_measurements")
    studies_file, groups, counts, measurements = map(files.require, names)
    studies = _studies(studies_file, notes)
    titles = _by_column(groups, "title", "result_type", lambda kind: kind.lower() == "baseline")
    sizes = _by_column(counts, "count", "units", is_people)
    cells = _cells(measurements, labels, notes)
    # The sort is stable, so a trial's rows keep their order.
    for nct_id, rows in groupby(_rows(cells, pc.sort_indices(cells["nct_id"])), itemgetter(0)):
        registration, enrolled = studies.pop(nct_id, (None, ""))
        if registration is None:
            raise UserError(f"{studies_file.name} lacks trial {nct_id[:20]}; use the tables of one export")
        baseline = Baseline(titles[nct_id], sizes[nct_id], enrolled, _reported(rows))
        yield Trial(trial_id(nct_id), measures(baseline, labels), registration)
    for nct_id, (registration, _) in studies.items():
        yield Trial(trial_id(nct_id), [], registration)


def _studies(file: File, notes: list[str]) -> dict[str, tuple[Registration, str]]:
    """Each trial's registration, and the number that it enrolled."""
    found, tables = header(file, _STUDY), Tables()
    kinds = dict.fromkeys([*_STUDY, "enrollment"], TEXT) | {_SUBMITTED: DAY}
    try:
        rows = tables.read(file, "studies", **{c: (c, kind) for c, kind in kinds.items() if found.name_of(c)})
    except Ambiguous:
        raise UserError(
            f"{file.name} has dates that can be read day first or month first; write them as YYYY-MM-DD"
        ) from None
    _note_repeats("studies", tables.repeated.get("studies", (0, 0))[1], notes)
    rows = one_row_each(rows, "nct_id", file, "nct_id").reindex(columns=list(kinds))
    days = [None if pd.isna(day) else day.date() for day in rows.pop(_SUBMITTED)]
    return {
        nct_id: (Registration.of(kind, status, day), enrolled)
        for (nct_id, kind, status, enrolled), day in zip(
            rows.to_numpy(object, na_value="").tolist(), days, strict=True
        )
    }


def _cells(file: File, labels: Labels, notes: list[str]) -> pa.Table:
    """Of the measures that may be of an attribute."""
    cells = _select(file, _CELL, ["description", "id"], "title", lambda title: bool(attributes_of(title)))
    # Two measures can have equal rows, so only a row's id tells that it is a repeat.
    ids = cells["id"].to_pandas()
    if (shared := (ids != "") & ids.duplicated(keep=False)).any():
        again = cells.filter(shared.to_numpy()).to_pandas().set_axis(ids.index[shared]).duplicated()
        cells = cells.filter(~again.reindex(ids.index, fill_value=False).to_numpy())
        _note_repeats("baseline_measurements", again.sum(), notes)
    # Where a missing label is an empty cell, `None` and `N/A` are labels that the trial wrote.
    as_written = any(pc.any(pc.equal(cells[name], "")).as_py() for name in _LABELS)
    missing = pa.array([word for word in MISSING if word not in labels.mapped])
    return pa.table(
        {
            name: column
            if as_written and name in _LABELS
            else pc.if_else(pc.is_in(column, missing), "", column)
            for name, column in zip(cells.column_names, cells.columns, strict=True)
            if name != "id"
        }
    )


def _note_repeats(table: str, rows: int, notes: list[str]) -> None:
    notes += [f"Rows of AACT's {table} that were {REPEATED} were left out: {rows:,}."] if rows else []


def _reported(cells: Iterator[tuple[str, ...]]) -> list[Reported]:
    """AACT does not number measures. Of two with one title, the second shows where the first row recurs."""
    tables: dict[tuple[str, ...], dict[tuple[str, str, int], dict[str, str]]] = defaultdict(dict)
    for _, title, kind, unit, heading, category, column, value, description in cells:
        rows, copy = tables[title, kind, unit, description], 0
        while column in rows.setdefault((heading, category, copy), {}):
            copy += 1
        rows[heading, category, copy][column] = value
    found = []
    for (title, kind, unit, _), rows in tables.items():
        first = next(iter(rows))[:2]
        for (heading, category, _), values in rows.items():
            if (heading, category) == first:
                found.append(Reported(title, kind, unit, []))
            found[-1].rows.append((heading, category, values))
    return found


def _by_column(file: File, value: str, by: str, wanted: Callable[[str], bool]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for nct_id, column, cell, kind in _rows(
        _select(file, ["nct_id", "ctgov_group_code", value, by], [], by, wanted)
    ):
        if column not in found[nct_id] or is_participants(kind):
            found[nct_id][column] = cell
    return found


def _select(
    file: File, columns: list[str], optional: list[str], by: str, wanted: Callable[[str], bool]
) -> pa.Table:
    """The rows whose cell `by` is wanted. Each distinct cell of a batch is judged once."""
    batches = []
    for batch in read_batches(file, columns, optional):
        good = [cell for cell in batch[by].unique().to_pylist() if wanted(cell)]
        batches.append(batch.filter(pc.is_in(batch[by], pa.array(good, pa.string()))))
    return pa.Table.from_batches(batches, pa.schema([(name, pa.string()) for name in columns + optional]))


def _rows(table: pa.Table, order: pa.Array | None = None) -> Iterator[tuple[str, ...]]:
    for batch in (table if order is None else table.take(order)).to_batches(50_000):
        yield from zip(
            *(column.to_numpy(zero_copy_only=False).tolist() for column in batch.columns), strict=True
        )
