"""Writes the folders `trials`, `documents`, `records` and `vocabulary`."""

from collections.abc import Iterator
from contextlib import ExitStack
from gzip import GzipFile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from trialvec.runtime.job import Job
from trialvec.runtime.listing import SIMULATED
from trialvec.settings.sources import Simulate
from trialvec_jobs.simulate import aact, mimic3, mimic4, pubmed
from trialvec_jobs.simulate.draws import stream
from trialvec_jobs.simulate.effect import diseases, ontology
from trialvec_jobs.simulate.trials import trials

FOLDERS = ("trials", "documents", "records", "vocabulary")
TRIALS_PER_CHUNK = 5000


def simulate(job: Job, settings: Simulate) -> None:
    write_sources(job.out, settings)


def write_sources(folder: Path, settings: Simulate) -> None:
    """`folder` is empty. Tables grow chunk by chunk, so that memory does not grow with the size."""
    studied = diseases(stream(settings.seed, "diseases"), settings.diseases, settings.effect)
    for name in FOLDERS:
        (folder / name).mkdir()
        (folder / name / SIMULATED).write_text("Made up by `trialvec simulate`: nothing here is real.\n")
    (folder / "vocabulary" / "diseases.obo").write_text(ontology(studied), encoding="utf-8")
    for number, first in enumerate(range(0, settings.trials, TRIALS_PER_CHUNK), 1):
        size = min(TRIALS_PER_CHUNK, settings.trials - first)
        drawn = trials(stream(settings.seed, "trials", first), first, size, len(studied))
        for name, table in aact.tables(stream(settings.seed, "registry", first), drawn, studied).items():
            path = folder / "trials" / f"{name}.txt"
            table.to_csv(path, sep="|", index=False, header=first == 0, mode="a", lineterminator="\n")
        with _gzipped(folder / "documents" / f"pubmed{number:04}.xml.gz") as file:
            file.write(pubmed.article_set(stream(settings.seed, "papers", first), drawn, studied).encode())
    _write_records(folder / "records", {"iv": mimic4, "iii": mimic3}[settings.mimic].files(settings, studied))


def _write_records(folder: Path, chunks: Iterator[tuple[str, pd.DataFrame]]) -> None:
    with ExitStack() as stack:
        files: dict[str, GzipFile] = {}
        for name, table in chunks:
            header = name not in files
            if header:
                (folder / name).parent.mkdir(exist_ok=True)
                files[name] = stack.enter_context(_gzipped(folder / name))
            files[name].write(_csv(table, header))


def _gzipped(path: Path) -> GzipFile:
    return GzipFile(path, "xb", compresslevel=1, mtime=0)  # with no time in it, equal text is equal bytes


def _csv(table: pd.DataFrame, header: bool) -> bytes | pa.Buffer:
    """Arrow is many times faster than pandas, but quotes all text or none. Only titles need quotes."""
    if "long_title" in table.columns.str.lower():
        return table.to_csv(index=False, header=header, lineterminator="\n").encode()
    text = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(include_header=header, quoting_style="none", quoting_header="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), text, options)
    return text.getvalue()
