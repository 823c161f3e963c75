"""Plans the fits of one arm and seed."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from trialvec.runtime.task import Source
from trialvec.settings.estimators import Estimator
from trialvec.settings.experiment import Experiment
from trialvec.study.arms import ARMS
from trialvec.study.embeddings import EMBEDDINGS, NO_EMBEDDING
from trialvec.study.estimators import FAST, STOCK
from trialvec.study.manifest import PlannedFit
from trialvec.study.outcomes import DEALS, FOLDS
from trialvec_workflows.plan.graph import Graph
from trialvec_workflows.plan.resolve import Place

ADMISSION_ROWS = 8  # as a multiple of the ICU stays that an estimator's weight is for
MOST_FITS = 500_000


class Cell(NamedTuple):
    """What the fits of one set of features have in common."""

    outcome: str
    embedding: str
    arm: str
    embedding_seed: int


def add_fits(
    graph: Graph,
    experiment: Experiment,
    inputs: dict[str, str],
    cell: Cell,
    sources: dict[Place, Source],
) -> Iterator[PlannedFit]:
    """An estimator's random state changes with the embedding seed, even in an arm that trains nothing,
    so that the spread between embedding seeds holds the estimator's own noise too.
    """
    outcome = experiment.outcome(cell.outcome)
    about = f"{cell.outcome}, {cell.embedding} {cell.arm} seed {cell.embedding_seed}"
    size = 1 if cell.embedding == NO_EMBEDDING else EMBEDDINGS[cell.embedding].fit_weight
    size *= ADMISSION_ROWS if outcome.of_stays and not outcome.icu else 1
    for fold, estimator, seed, candidate in _settings_to_fit(experiment, cell.outcome):
        settings = {
            "params": estimator.params | candidate,
            "seed": 1000 * cell.embedding_seed + seed if _seeded(estimator) else 0,
            "fold": fold,
            "validate": experiment.protocol == "strict" or bool(estimator.grid),
        }
        stage = "fit-sequence" if estimator.kind == "sequence" else "fit"
        if stage == "fit":
            of_stays = estimator.kind == "classification" and not outcome.paired
            settings |= {
                "estimator": estimator.path,
                "kind": estimator.kind,
                "fast": _fast(experiment, estimator),
                "pooling": experiment.pooling if "vectors" in inputs else None,
                "oversample": experiment.oversamples and of_stays,
            }
        label = f"{estimator.name} for {about}, fold {fold}"
        own = {"class": sources[Place(estimator.file)]} if estimator.file else {}
        task = graph.add(
            stage, label, {**inputs, **own}, settings, weight=size * _weight(experiment, estimator)
        )
        yield PlannedFit(
            **cell._asdict(),
            estimator=estimator.name,
            estimator_seed=seed,
            fold=fold,
            candidate=candidate,
            task=task,
        )


def count_fits(experiment: Experiment) -> int:
    """Without listing them, since a short grid can have billions of points."""
    arms = sum(1 if ARMS[arm].vectors == "absent" else len(experiment.embeddings) for arm in experiment.arms)
    each = sum(
        (_folds(experiment, outcome) if estimator.name == experiment.primary[outcome].estimator else 1)
        * prod(map(len, estimator.grid.values()))
        for outcome in experiment.outcomes
        for estimator in experiment.estimators_for(outcome)
    )
    return arms * experiment.seeds.embedding * experiment.seeds.estimator * each


def _settings_to_fit(
    experiment: Experiment, outcome: str
) -> Iterator[tuple[int, Estimator, int, dict[str, Any]]]:
    """Fits that share a feature matrix follow one another, the longest first."""
    estimators = sorted(experiment.estimators_for(outcome), key=partial(_weight, experiment), reverse=True)
    for fold, estimator in product(range(_folds(experiment, outcome)), estimators):
        if fold == 0 or estimator.name == experiment.primary[outcome].estimator:
            yield from product([fold], [estimator], range(experiment.seeds.estimator), estimator.candidates())


def _folds(experiment: Experiment, outcome: str) -> int:
    """Of the primary estimator. Any other is tested on the first."""
    row = experiment.outcome(outcome)
    if experiment.cohort.held_out and row.of_stays:
        return 1
    if experiment.protocol == "strict":
        return FOLDS * DEALS if row.unseen_diseases else FOLDS
    return FOLDS if row.paired else 1


def _fast(experiment: Experiment, estimator: Estimator) -> bool:
    return estimator.fast and experiment.protocol == "strict"


def _weight(experiment: Experiment, estimator: Estimator) -> float:
    if _fast(experiment, estimator) and estimator.name in FAST:
        return FAST[estimator.name].weight
    like = (stock for stock in STOCK.values() if stock.path == estimator.path)
    stock = STOCK.get(estimator.name) or next(like, None)
    return stock.weight if stock else 60


def _seeded(estimator: Estimator) -> bool:
    """Other parameters than the paper's may bring randomness in."""
    stock = STOCK.get(estimator.name)
    if stock is None or estimator.grid or (stock.path, stock.params) != (estimator.path, estimator.params):
        return True
    return stock.seeded
