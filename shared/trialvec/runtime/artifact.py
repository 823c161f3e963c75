"""Reading what a finished task left in the store."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import TypeAdapter, ValidationError

from trialvec.runtime import lineage
from trialvec.runtime.errors import Failure, UserError
from trialvec.runtime.store import Store, record_name
from trialvec.runtime.task import Record, readable

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow.parquet

    from trialvec.study.tables import Table

SUMMARY = "summary.json"
PROVENANCE, RESOLVED = "provenance.json", "resolved-experiment.yaml"  # of a report
Form = TypeVar("Form")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Artifact:
    """Equal for equal files, so that a job can keep what it builds from one with `lru_cache`."""

    def __init__(self, store: Store, task_id: str, scratch: Path) -> None:
        self.id = task_id
        self._store = store
        self._scratch = scratch
        self._paths: dict[str, Path] = {}
        found = store.read(record_name(task_id))
        if found is None:
            raise Failure(f"task {task_id} has not finished in {store.location}; run the experiment again")
        try:
            self.record = Record.model_validate_json(found)
        except ValidationError:
            raise self._damaged("completion record") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Artifact) and self.record.prefix == other.record.prefix

    def __hash__(self) -> int:
        return hash(self.record.prefix)

    def path(self, name: str) -> Path:
        """A local path to one of its files, which is checked against its hash. The path may lack the name."""
        if name not in self._paths:
            expected = self.record.files[name]
            path = self._store.fetch(f"{self.record.prefix}/{name}", self._scratch)
            if not path.exists() or sha256(path) != expected:
                lineage.withdraw(self._store, self.record)
                raise self._damaged(name)
            self._paths[name] = path
        return self._paths[name]

    def table(self, table: "Table", columns: list[str] | None = None) -> "pd.DataFrame":
        with self._opened(table) as file:
            return file.read(columns).to_pandas()

    def batches(self, table: "Table") -> Iterator["pd.DataFrame"]:
        with self._opened(table) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group).to_pandas()

    def array(self, name: str) -> "np.ndarray":
        import numpy as np

        return np.load(self.path(name), allow_pickle=False)

    def summary(self, form: type[Form] = dict) -> Form:  # type: ignore[assignment]
        """`form` is the stage's type in `trialvec.study.summaries`; by default, the JSON as it is."""
        return TypeAdapter(form).validate_json(self.path(SUMMARY).read_bytes())

    @contextmanager
    def _opened(self, table: "Table") -> Iterator["pyarrow.parquet.ParquetFile"]:
        import pyarrow.parquet  # the command line reads artifacts too, and must start quickly

        with pyarrow.parquet.ParquetFile(self.path(f"{table.name}.parquet")) as file:
            version = int(file.metadata.metadata[b"trialvec"].split()[-1])
            readable(version, table.version, f"the table {table.name} of {self.id}")
            yield file

    def _damaged(self, name: str) -> Failure:
        lineage.forget(self._store, self.id)
        return UserError(
            f"{name} of task {self.id} is damaged in {self._store.location}; run again to redo it"
        )
