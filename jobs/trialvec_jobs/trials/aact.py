"""An AACT export: one pipe-delimited file per table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from trialvec.io.delimited import read_batches
from trialvec.io.files import File, Files
from trialvec.runtime.errors import UserError
from trialvec_jobs.trials.baseline import Baseline, Reported, is_participants, measures
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of, is_people
from trialvec_jobs.trials.trial import Registration, Trial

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


def read(files: Files, labels: Labels) -> Iterator[Trial]:
    names = ("studies", "result_groups", "baseline_counts", "baseline_measurements")
    studies_file, groups, counts, measurements = map(files.require, names)
    studies = {
        nct_id: (Registration.of(kind, status, _date(submitted, studies_file)), enrolled)
        for nct_id, kind, status, submitted, enrolled in _rows(
            _select(
                studies_file,
                ["nct_id", "study_type", "overall_status"],
                ["study_first_submitted_date", "enrollment"],
            )
        )
    }
    titles = _by_column(groups, "title", "result_type", lambda kind: kind.lower() == "baseline")
    sizes = _by_column(counts, "count", "units", is_people)
    cells = _select(measurements, _CELL, ["description"], "title", lambda title: bool(attributes_of(title)))
    # The sort is stable, so a trial's rows keep their order.
    for nct_id, rows in groupby(_rows(cells, pc.sort_indices(cells["nct_id"])), itemgetter(0)):
        registration, enrolled = studies.pop(nct_id, (None, ""))
        if registration is None:
            raise UserError(f"{studies_file.name} lacks trial {nct_id[:20]}; use the tables of one export")
        baseline = Baseline(titles[nct_id], sizes[nct_id], enrolled, _reported(rows))
        yield Trial(nct_id, measures(baseline, labels), registration)
    for nct_id, (registration, _) in studies.items():
        yield Trial(nct_id, [], registration)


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
    file: File,
    columns: list[str],
    optional: list[str],
    by: str = "nct_id",
    wanted: Callable[[str], bool] = bool,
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


def _date(cell: str, file: File) -> date | None:
    try:
        return date.fromisoformat(cell[:10]) if cell else None
    except ValueError:
        raise UserError(
            f"{file.name} has the date '{cell[:40]}'; use AACT's own file, with YYYY-MM-DD"
        ) from None
