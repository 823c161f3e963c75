"""The folder `--out`, where a report is either whole and this run's, or absent."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from trialvec.runtime.artifact import PROVENANCE, RESOLVED, SUMMARY, Artifact
from trialvec.runtime.errors import UserError
from trialvec.runtime.receipts import OF_REPORT, listed, unchanged
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan
from trialvec_workflows.store import delivery

EARLIER = "earlier-report"
KEPT = "report-of-0.1.0"  # whose receipt has no hashes to prove a file unchanged, so that none may be removed
# Looked for before a run, so as not to refuse only at its end, when all its files are known.
USUAL = ("report.html", "metrics.csv", "comparisons.csv", "verdicts.csv", PROVENANCE, RESOLVED, SUMMARY)


def set_aside(plan: Plan, out: Path) -> list[Path]:
    """Moves earlier reports to where none passes for this run's if it fails, and returns those folders."""
    for folder in (out / name for name in plan.reports):
        delivery.check_writable(folder)
        with delivery.locked(folder):
            receipt = folder / OF_REPORT
            delivery.check_free(folder, [*USUAL, *listed(receipt)], unchanged(receipt))
    earlier = []
    for folder in sorted({out, *(out / name for name in plan.reports)}):
        with delivery.locked(folder):
            _keep_unhashed(folder)
            if (folder / OF_REPORT).exists():
                _remove_earlier(folder)
                earlier.append(_free(folder / EARLIER))
                delivery.move_all(folder / OF_REPORT, earlier[-1])
    return earlier


def download(store: Store, plan: Plan, out: Path) -> list[Path]:
    """Copies each report's files to its folder under `out`, and returns those folders."""
    with TemporaryDirectory() as scratch:
        for folder, task in plan.reports.items():
            report = Artifact(store, task, Path(scratch))
            files = {name: report.path(name).read_bytes() for name in report.record.files}
            write_report(files | _with_paths(files[PROVENANCE], plan.tasks[task].notes), out / folder)
    return [out / folder for folder in plan.reports]


def write_report(files: dict[str, bytes], folder: Path) -> None:
    with delivery.draft_in(folder) as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        with delivery.locked(folder):
            receipt = folder / OF_REPORT
            if not delivery.has_hashes(receipt):
                delivery.check_free(folder, files, unchanged(receipt))
            _keep_unhashed(folder)
            delivery.deliver(draft, receipt)
            _remove_earlier(folder)


def _with_paths(provenance: bytes, notes: dict[str, Any]) -> dict[str, bytes]:
    """A stored report serves every run on the same data, wherever they lie. These add this run's paths."""
    return {
        PROVENANCE: json.dumps(notes | json.loads(provenance), indent=2).encode(),
        RESOLVED: yaml.safe_dump(notes["experiment"], sort_keys=False, allow_unicode=True, encoding="utf-8"),
    }


def _keep_unhashed(folder: Path) -> None:
    if not delivery.has_hashes(folder / OF_REPORT):
        delivery.move_all(folder / OF_REPORT, _free(folder / KEPT))


def _remove_earlier(folder: Path) -> None:
    for earlier in list(takewhile(os.path.lexists, _numbered(folder / EARLIER))):
        with suppress(UserError):  # a damaged receipt: the files stay, and are in nobody's way
            delivery.remove_all(earlier / OF_REPORT)


def _free(path: Path) -> Path:
    return next(numbered for numbered in _numbered(path) if not os.path.lexists(numbered))


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_name(f"{path.name}-{number}") for number in count(2))
