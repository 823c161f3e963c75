"""What a job's entry function is handed: its task's inputs, and a folder for its outputs."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet

from trialvec.io.files import File, Files
from trialvec.runtime.artifact import SUMMARY, Artifact
from trialvec.runtime.listing import fetch_source
from trialvec.runtime.store import Store
from trialvec.runtime.task import Source, Task
from trialvec.study.downloads import FOLDER
from trialvec.study.summaries import DownloadSummary, Summary
from trialvec.study.tables import DOCUMENTS, REPEATS, Table


class Job:
    def __init__(
        self, task: Task, store: Store, artifact: Callable[[str], Artifact], out: Path, scratch: Path
    ) -> None:
        self.task = task
        self.store = store
        self.artifact = artifact  # by task id
        self.out = out  # what is left here becomes the task's artifact
        self.scratch = scratch  # removed when the task ends
        self.fetched: list[tuple[Source, str]] = []  # the user's files that it has asked for

    def input(self, role: str) -> Artifact:
        return self.artifact(self.task.inputs[role])

    def models(self) -> list[str]:
        """The roles of the models whose vectors go side by side: one, or one for each part of a group."""
        return sorted(role for role in self.task.inputs if role.startswith("model")) or ["model"]

    def has(self, role: str) -> bool:
        return role in self.task.inputs or role in self.task.sources

    def files(self, role: str) -> Files:
        """The user's files for this role, or else a download's, or those left in a folder so named."""
        if role in self.task.sources:
            return Files.of(self.task.sources[role], self.scratch, self._fetch)
        artifact, folder = self.input(role), role.partition(" ")[0]  # "model black" is a model
        names = sorted(name for name in artifact.record.files if name.partition("/")[0] in (folder, FOLDER))
        return Files(role, [File(name, partial(artifact.path, name)) for name in names])

    def download_notes(self, role: str) -> list[str]:
        """What the report should say of where these files came from."""
        downloaded = self.task.inputs.get(role, "").startswith("download/")
        return self.input(role).summary(DownloadSummary).notes if downloaded else []

    def corpus(self) -> pd.DataFrame:
        """What a training task trains on: its arm's REPEATS, with each document's `text`."""
        documents = self.input("documents").table(DOCUMENTS, ["doc_id", "text"])
        return self.input("corpus").table(REPEATS).merge(documents, on="doc_id", validate="1:1")

    def write(self, table: Table, frame: pd.DataFrame) -> None:
        pyarrow.parquet.write_table(table.to_arrow(frame), self.out / f"{table.name}.parquet")

    def write_batches(self, table: Table, frames: Iterable[pd.DataFrame]) -> None:
        """For a table that is too large to hold."""
        schema = table.to_arrow(pd.DataFrame(columns=list(table.columns))).schema
        with pyarrow.parquet.ParquetWriter(self.out / f"{table.name}.parquet", schema) as file:
            for frame in frames:
                file.write_table(table.to_arrow(frame))

    def write_summary(self, summary: Summary) -> None:
        (self.out / SUMMARY).write_text(json.dumps(summary.model_dump(), allow_nan=False), encoding="utf-8")

    def _fetch(self, source: Source, name: str, scratch: Path) -> Path:
        self.fetched.append((source, name))
        return fetch_source(source, name, scratch)
