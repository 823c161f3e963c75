"""How many workers this machine's memory has room for."""

from pathlib import Path
from tempfile import TemporaryDirectory

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import Store
from trialvec.runtime.task import Plan, Task
from trialvec.study.estimators import FAST, STOCK
from trialvec.study.summaries import RecordsSummary

GB = 10**9
IDLE, IDLE_WITH_BERT = 1.5 * GB, 4 * GB  # the libraries, and a model in training
FIELDS, PLAIN_COLUMNS = 4, 50
# Of a feature matrix in float64: for the paper's estimators under `strict`, and for any other fit.
LEAN_COPIES, COPIES = 1.25, 2.5
CGROUPS = Path("/sys/fs/cgroup")


def sources_first(todo: list[Task]) -> list[list[Task]]:
    """The tasks of the stages up to `records`, and then the rest."""
    early = list(STAGES)[: list(STAGES).index("records") + 1]
    parts = [task for task in todo if task.stage in early], [task for task in todo if task.stage not in early]
    return [part for part in parts if part]


def workers(plan: Plan, store: Store, cores: int, free: int) -> int:
    each = needed(plan, _admissions(plan, store))
    count = max(1, min(cores, int(free // each)))
    if count < cores:
        print(
            f"Using {count} of {cores} cores: a worker may take {each / GB:.1f} GB, "
            f"and {free / GB:.1f} GB are free. --workers overrides this.",
            flush=True,
        )
    return count


def needed(plan: Plan, admissions: int) -> float:
    """The bytes that one worker may take, with an example for every admission."""
    width = max(task.width for task in plan.tasks.values())
    lean = all(is_lean(task) for task in plan.tasks.values() if task.stage == "fit")
    return (
        IDLE_WITH_BERT if any(STAGES[task.stage].gpu for task in plan.tasks.values()) else IDLE
    ) + matrix_bytes(admissions, width, lean)


def matrix_bytes(examples: int, width: int, lean: bool = False) -> float:
    """What a fit may take for its features, with vectors of this width."""
    return (LEAN_COPIES if lean else COPIES) * examples * (FIELDS * width + PLAIN_COLUMNS) * 8


def is_lean(task: Task) -> bool:
    """Other parameters than the paper's may bring in the stock class, and `published` trains on more rows."""
    given = task.settings
    return task.stage == "fit" and any(
        (stock.path, stock.params) == (given["estimator"], given["params"])
        and given["fast" if name in FAST else "validate"]
        for name, stock in STOCK.items()
    )


def available() -> int:
    """The machine's free memory, or less where a container or a batch job sets a limit."""
    import psutil  # no image has it, since a pod is told its size

    limits = [path.read_text().strip() for path in _limit_files() if path.exists()]
    return min([psutil.virtual_memory().available, *(int(limit) for limit in limits if limit.isdigit())])


def _limit_files() -> list[Path]:
    """Of this process's control groups and those above them, in both versions of cgroups."""
    own, files = Path("/proc/self/cgroup"), []
    for line in own.read_text().splitlines() if own.exists() else ():
        _, kind, group = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(kind):
            inner = Path(group.lstrip("/"))
            files += [CGROUPS / kind / folder / name for folder in (inner, *inner.parents)]
    return files


def _admissions(plan: Plan, store: Store) -> int:
    """Of the largest records that have been read so far."""
    read = {task.id for task in plan.tasks.values() if task.stage == "records"} & store.finished()
    with TemporaryDirectory() as scratch:
        return max(
            (Artifact(store, task, Path(scratch)).summary(RecordsSummary).admissions for task in read),
            default=0,
        )
