"""The folder `--out`, where a report is either whole and this run's, or absent."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from trialvec.runtime.artifact import PROVENANCE, RESOLVED, Artifact
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan

WRITTEN = ".trialvec-files.json"  # which of a folder's files are a report's: the user's own are left alone
EARLIER = "earlier-report"


def check(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=out).cleanup()
    except OSError as error:
        raise UserError(f"cannot write to {out}: {error.strerror}; set --out") from None


def set_aside(plan: Plan, out: Path) -> list[Path]:
    """Moves earlier reports to where none passes for this run's if it fails, and returns those folders."""
    folders = [out / folder for folder in sorted({"", *plan.reports}) if (out / folder / WRITTEN).exists()]
    for folder in folders:
        _remove(folder / EARLIER)
        _move([*_written(folder), WRITTEN], folder, folder / EARLIER)
    return [folder / EARLIER for folder in folders]


def download(store: Store, plan: Plan, out: Path) -> list[Path]:
    """Copies each report's files to its folder under `out`, and returns those folders."""
    check(out)
    with TemporaryDirectory() as scratch:
        for folder, task in plan.reports.items():
            report = Artifact(store, task, Path(scratch))
            files = {name: report.path(name).read_bytes() for name in report.record.files}
            _write(files | _with_paths(files[PROVENANCE], plan.tasks[task].notes), out / folder)
    return [out / folder for folder in plan.reports]


def _with_paths(provenance: bytes, notes: dict[str, Any]) -> dict[str, bytes]:
    """A stored report serves every run on the same data, wherever they lie. These add this run's paths."""
    return {
        PROVENANCE: json.dumps(notes | json.loads(provenance), indent=2).encode(),
        RESOLVED: yaml.safe_dump(notes["experiment"], sort_keys=False, allow_unicode=True, encoding="utf-8"),
    }


def _write(files: dict[str, bytes], folder: Path) -> None:
    """Files get their names only when all are whole."""
    folder.mkdir(exist_ok=True)
    files = {WRITTEN: json.dumps(list(files)).encode()} | files
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as unfinished:
        for name, content in files.items():
            Path(unfinished, name).parent.mkdir(parents=True, exist_ok=True)
            Path(unfinished, name).write_bytes(content)
        for name in _written(folder) - files.keys():
            (folder / name).unlink(missing_ok=True)
        _move(list(files), Path(unfinished), folder)
    _remove(folder / EARLIER)


def _written(folder: Path) -> set[str]:
    if not (folder / WRITTEN).exists():
        return set()
    names = json.loads((folder / WRITTEN).read_bytes())
    return {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}


def _move(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # the user has taken it, or another run has
            (source / name).replace(target / name)


def _remove(earlier: Path) -> None:
    if (earlier / WRITTEN).exists():
        shutil.rmtree(earlier, ignore_errors=True)
