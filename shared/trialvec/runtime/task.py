"""Tasks, plans and completion records: what planner, runners and workers say to each other."""

import hashlib
import json
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from trialvec.runtime.code import Code
from trialvec.runtime.errors import UserError

# Of plans and completion records. From 2 on, a record may point at another task's artifact, which a
# cleaning that knows only 1 would remove.
FORMAT = 2


def readable(found: int, newest: int = FORMAT, what: str = "this store") -> int:
    if found > newest:
        raise UserError(
            f"a newer trialvec wrote {what}, in format {found}, and this one reads up to {newest}; "
            "upgrade trialvec"
        )
    return found


# Its error gets past pydantic, so that a newer shape is never taken for a damaged one.
Format = Annotated[int, AfterValidator(readable)]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Source(BaseModel, frozen=True):
    """A user's file or folder as it was when the run was planned."""

    location: str
    stamps: dict[str, str]  # each file's relative name, and its size and time or its ETag
    fingerprint: str = ""  # of the content alone, so that moved files keep their results


class Task(BaseModel, frozen=True):
    """The key covers the stage, its code, `settings`, `inputs` and the fingerprints of `sources`."""

    stage: str
    key: str
    label: str
    settings: dict[str, Any] = {}
    inputs: dict[str, str] = {}  # by role, the ids of the tasks whose artifacts it reads
    sources: dict[str, Source] = {}
    after: tuple[str, ...] = ()  # tasks to wait for: if all of them are skipped, this one is pointless
    weight: float = 1  # rough seconds
    width: int = 0  # of the vectors that it gives to fits, whose memory follows from that
    notes: dict[str, Any] = {}  # join the provenance when a report is fetched: they hold paths

    @property
    def id(self) -> str:
        return f"{self.stage}/{self.key}"

    @property
    def waits_for(self) -> set[str]:
        return {*self.inputs.values(), *self.after}


class Plan(BaseModel, frozen=True):
    format: Format = FORMAT
    name: str
    code: dict[str, Code]  # by job
    tasks: dict[str, Task]  # by id, each after all that it waits for, the most urgent first
    reports: dict[str, str]  # the folder under `--out` of each experiment ("" if only one), and its report


class Record(BaseModel, frozen=True):
    """Says that a task is finished, and which attempt's files are its artifact."""

    format: Format = FORMAT
    prefix: str
    files: dict[str, str]  # name and SHA-256
    seconds: float
    cpu_seconds: float
    skipped: str | None = None
    made_from: str = ""  # a digest of its inputs' versions; empty in format 1
    second_key: str | None = None  # of a costly task
    reused: bool = False  # if so, the artifact and the times are those of an earlier task

    @property
    def version(self) -> str:
        """Differs when a task is done again and leaves other bytes."""
        return digest([self.files, self.skipped])
