"""The table of stages, in an order in which they can run."""

from typing import NamedTuple

GPU_PROMISED = "TRIALVEC_GPU"  # a runner sets this variable to 1 for a task that it gives a GPU


class Stage(NamedTuple):
    job: str  # the package under `trialvec_jobs`, and the extra that installs its libraries
    function: str  # in that package's `entry` module: takes a `Job`, then the task's settings by name
    needs: tuple[str, ...] = ()  # the stages whose tasks its own tasks may wait for
    reads_skipped: bool = False  # if not, a task is skipped when one of its inputs is
    gpu: bool = False  # whether each task takes one GPU, where there are any
    checkpoints: bool = False  # whether its tasks leave any in the store until they are finished
    keyed_by_code: bool = True  # if not, its settings alone decide what it leaves
    costly: bool = False  # whether its tasks look for an earlier result under a second key


STAGES = {
    "simulate": Stage("simulate", "simulate"),
    "download": Stage("download", "download", checkpoints=True, keyed_by_code=False),
    "trials": Stage("trials", "trials", ("simulate", "download")),
    "literature": Stage("literature", "literature", ("simulate", "download", "trials")),
    "concepts": Stage("concepts", "concepts", ("simulate", "download", "literature")),
    "corpus": Stage("corpus", "corpus", ("trials", "literature", "concepts")),
    "records": Stage("records", "records", ("simulate", "download")),
    "codes": Stage("concepts", "codes", ("simulate", "download", "concepts", "records")),
    "cohort": Stage("cohort", "cohort", ("records", "codes")),
    "prevalence": Stage("cohort", "prevalence", ("concepts", "records", "codes")),
    "prevalence-table": Stage("concepts", "prevalence_table", ("simulate", "download", "concepts")),
    "audit": Stage("audit", "audit", ("trials", "concepts", "prevalence", "prevalence-table")),
    "wordvec-train": Stage("wordvec", "train", ("literature", "concepts", "corpus", "cohort"), costly=True),
    "wordvec-extract": Stage(
        "wordvec", "extract", ("wordvec-train", "records", "codes", "cohort"), costly=True
    ),
    "bert-mlm": Stage(
        "bert", "train", ("literature", "corpus", "cohort"), gpu=True, checkpoints=True, costly=True
    ),
    "bert-extract": Stage("bert", "extract", ("bert-mlm", "records", "cohort"), gpu=True, costly=True),
    "random-vectors": Stage("wordvec", "random", ("records", "codes")),
    "fit": Stage("fit", "fit", ("cohort", "wordvec-extract", "bert-extract", "random-vectors"), costly=True),
    "fit-sequence": Stage("sequence", "fit", ("cohort", "wordvec-extract", "bert-extract"), costly=True),
}
STAGES["report"] = Stage("report", "report", tuple(STAGES), reads_skipped=True)
