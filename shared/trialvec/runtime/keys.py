"""The second key of a costly task: what its result depends on, and no more.

A plan's key changes with any byte of code upstream. This one holds the content of what the task reads, so
that when cheap stages run again and leave equal tables, the models and fits that were made from them stay.
"""

import ast
import hashlib
import json
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from trialvec.runtime.artifact import SUMMARY, Artifact
from trialvec.runtime.code import Code
from trialvec.runtime.listing import fetch_source
from trialvec.runtime.reach import imported, reach
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store
from trialvec.runtime.task import Source, Task, digest

CARRIERS = ("pyarrow",)  # libraries that only carry tables, whose content is in the key
ROWS_AT_ONCE = 1 << 16


class SecondKeys:
    """Those of one stage's tasks."""

    def __init__(self, stage: str, code: Code, store: Store, scratch: Path) -> None:
        self._reach = reach(STAGES[stage].job, STAGES[stage].function)
        self._libraries = {name: found for name, found in code.libraries.items() if name not in CARRIERS}
        self._store, self._scratch = store, scratch
        self._contents: dict[str, str] = {}  # by a table's SHA-256
        self._imports: dict[str, set[str]] = {}  # by the fingerprint of a user's file

    def of(self, task: Task, inputs: dict[str, Artifact]) -> str | None:
        """None for a task that runs code which no key covers, or reads a source that was not hashed."""
        sources = {role: source.fingerprint for role, source in task.sources.items()}
        if not (all(sources.values()) and all(map(self._covers, self._packages_named(task)))):
            return None
        read = {
            role: {name: self._content(artifact, name) for name in artifact.record.files if self._reads(name)}
            for role, artifact in inputs.items()
        }
        return f"{task.stage}/{digest([self._reach.digest, self._libraries, task.settings, read, sources])}"

    def _reads(self, name: str) -> bool:
        """Code cannot read a table without naming it. Any other file counts, but for the summary."""
        if name == SUMMARY:
            return "summary" in self._reach.attributes
        table = name.removesuffix(".parquet")
        return table == name or not self._reach.strings.isdisjoint([table, name])

    def _content(self, artifact: Artifact, name: str) -> str:
        """A table is read for this only once in a store's life."""
        written = artifact.record.files[name]
        if not name.endswith(".parquet"):
            return written
        if written not in self._contents:
            memory = f"hashes/{digest(['table', written])}"
            if not (known := self._store.read(memory)):
                known = table_digest(artifact.path(name)).encode()
                self._store.create(memory, known)
            self._contents[written] = known.decode(errors="replace")
        return self._contents[written]

    def _packages_named(self, task: Task) -> set[str]:
        """Where an estimator's code comes from: what the user's file imports, or else the class's package."""
        if file := task.sources.get("class"):
            if file.fingerprint not in self._imports:
                self._imports[file.fingerprint] = self._imported_by(file)
            return self._imports[file.fingerprint]
        return {task.settings["estimator"].partition(".")[0]} if "estimator" in task.settings else set()

    def _imported_by(self, file: Source) -> set[str]:
        code = fetch_source(file, min(file.stamps), self._scratch).read_bytes()
        try:
            return {module.partition(".")[0] for module, _ in imported(ast.parse(code), "")}
        except (SyntaxError, ValueError, ImportError):  # the job will say what is wrong with it
            return {""}

    def _covers(self, package: str) -> bool:
        if package in sys.stdlib_module_names:
            return package != "importlib"
        return any(package in _packages_of(library) for library in self._libraries)


@cache
def _packages_of(library: str) -> set[str]:
    return {file.parts[0] for file in metadata.files(library) or ()}


def table_digest(path: Path) -> str:
    """Of the values as a job gets them, whatever the writer, its compression and its groups of rows."""
    found = hashlib.sha256()

    def add(values: pa.Array) -> None:
        found.update(f"{len(values)};".encode())
        if pa.types.is_dictionary(values.type):  # a job sees the order of the categories too
            add(values.dictionary)
            values = values.indices
        for start in range(0, len(values), ROWS_AT_ONCE):
            part = values.slice(start, ROWS_AT_ONCE)
            found.update(part.is_null().to_numpy(zero_copy_only=False).tobytes())
            if pa.types.is_primitive(part.type):
                found.update(part.drop_null().to_numpy(zero_copy_only=False).tobytes())
            else:
                found.update(json.dumps(part.to_pylist(), default=str).encode())

    with pyarrow.parquet.ParquetFile(path) as file:
        found.update(file.metadata.metadata[b"trialvec"])
        for field in file.schema_arrow:
            found.update(json.dumps([field.name, str(field.type)]).encode())
            column = file.read([field.name]).column(0)
            add((column.cast(pa.large_string()) if field.type == pa.string() else column).combine_chunks())
    return found.hexdigest()
