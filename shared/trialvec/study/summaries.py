"""The small facts that a stage leaves beside its tables. Nothing here may be about a single patient."""

from collections.abc import Sequence

from pydantic import BaseModel
from typing_extensions import TypedDict  # which pydantic needs before Python 3.12


class Summary(BaseModel, frozen=True):
    pass


class DownloadSummary(Summary, frozen=True):
    """A download outlasts upgrades, so what an earlier release did not record has a default."""

    notes: list[str]
    sha256: dict[str, str] = {}  # of each published file, as it arrived
    former_numbers: bool = False  # whether its trials come with their former NCT numbers


class TrialsSummary(Summary, frozen=True):
    source: str
    trials: int
    notes: list[str]


class LiteratureSummary(Summary, frozen=True):
    source: str
    documents: int
    notes: list[str]


class ConceptsSummary(Summary, frozen=True):
    vocabulary: str
    metamap: bool
    concepts: int
    documents: int
    mentioning: int  # documents with any concept


class CorpusSummary(Summary, frozen=True):
    documents: int
    tokens: int  # of one pass, repeats included


class GroupDeaths(TypedDict):
    group: str
    patients: int
    admissions: int
    deaths: int


class RecordsSummary(Summary, frozen=True):
    """Its counts are of every row, before any rule."""

    source: str
    called: str  # in a report's sentences
    true_dates: bool
    patients: int
    admissions: int
    icu_stays: int
    diagnoses: int
    los_mean_days: float | None
    groups: dict[str, dict[str, int]]  # patients, by attribute and group
    deaths: list[GroupDeaths]
    notes: list[str]
    warnings: list[str] = []  # those of the notes that a user should hear before a run


class RouteCount(TypedDict):
    route: str  # from a code to what the embedding sees
    codes: int
    diagnoses: int


class CodesSummary(Summary, frozen=True):
    routes: list[RouteCount]


class CohortSummary(Summary, frozen=True):
    examples: int
    features: list[str]
    fields: list[str]  # of text
    notes: list[str]


class WordVectorsSummary(Summary, frozen=True):
    words: int


class BertSummary(Summary, frozen=True):
    held_out_loss_before: float
    held_out_loss: float
    held_out_documents: int
    documents: int
    tokens: int
    tokens_cut: int
    tokens_per_second: float
    steps: int
    device: str
    mixed_precision: str


class FieldCoverage(TypedDict):
    field: str
    texts: int
    texts_without_vector: int
    items: int
    items_without_vector: int


class FitSummary(Summary, frozen=True):
    ran: str  # the class
    converged: bool
    validation: dict[str, float]  # by metric
    training_rows: int
    coverage: list[FieldCoverage]


class ReportSummary(Summary, frozen=True):
    """What the terminal shows."""

    title: str
    columns: list[str]
    rows: Sequence[Sequence[str | int]]
    notes: list[str]
