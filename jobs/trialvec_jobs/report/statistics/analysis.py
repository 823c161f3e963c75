"""From every estimator's test predictions to the tables of metrics, comparisons and verdicts."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from trialvec.settings.experiment import Experiment
from trialvec.study.arms import ARMS, RIVALS, TREATMENT
from trialvec.study.embeddings import NO_EMBEDDING
from trialvec_jobs.report.disclosure.counts import rounded
from trialvec_jobs.report.disclosure.samples import Guard
from trialvec_jobs.report.statistics.difference import ALPHA, Difference, Scores, difference
from trialvec_jobs.report.statistics.metrics import METRIC
from trialvec_jobs.report.statistics.scores import Runs, calibration, sample_of, samples, score, size
from trialvec_jobs.report.statistics.verdict import (
    DECISIVE,
    FEWEST_PATIENTS,
    PAIRS,
    Evidence,
    Pair,
    differences,
    holm,
    obstacle,
    verdicts,
)

COLUMNS = {
    "metrics": "outcome embedding arm estimator embedding_seed estimator_seed group metric value n",
    "comparisons": "outcome embedding estimator group metric arm against difference ci_low ci_high "
    "p_value p_adjusted primary",
    "gaps": "outcome embedding metric arm gap gap_low gap_high change change_low change_high finding",
    "calibration": "outcome embedding arm estimator predicted observed examples",
}
RETROSPECTIVE = "the published protocol is retrospective, and its test sees no noise but the estimator's"
ONLY_SEEDS = "the published protocol's test sees no noise but that of seeds"


class Fitted(NamedTuple):
    outcome: str
    estimator: str
    test: pd.DataFrame  # the examples that the predictions are for
    arms: dict[tuple[str, str], Runs]  # by embedding and arm
    guard: Guard


class Analysis:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._strict = experiment.protocol == "strict"
        self._rows: dict[str, list[dict]] = {name: [] for name in COLUMNS}
        self.skipped: list[dict] = []  # an estimator that has predictions but lacks scores, and why
        self._evidence: dict[tuple[str, str], Evidence] = {}
        self._embedded: dict[tuple[str, str], float] = {}  # as shown: a share of rounded counts

    def add(self, fitted: Fitted) -> None:
        experiment, primary = self.experiment, self.experiment.primary[fitted.outcome]
        outcome = experiment.outcome(fitted.outcome)
        groups = samples(fitted.test, experiment.group, fitted.guard)
        if not groups:
            few = fitted.test["cluster"].nunique() < fitted.guard.smallest
            what = "test patients" if few else "events, or non-events"
            self._skip(
                fitted, f"it has fewer than {fitted.guard.smallest} {what}, so its scores are not shown"
            )
        for metric in outcome.metrics:
            scored: dict[str, dict[tuple[str, str], Scores]] = {group: {} for group in groups}
            for (group, sample), (arm, runs) in product(groups.items(), fitted.arms.items()):
                scores = score(runs, sample, metric)
                if np.isnan(scores.runs).any():
                    self._skip(
                        fitted,
                        f"no {METRIC[metric].title} for '{group}', whose test rows have too few of one label",
                    )
                else:
                    scored[group][arm] = scores
                    self._add_metrics(
                        fitted, arm, {"group": group, "metric": metric}, scores, len(sample.rows)
                    )
            for embedding in experiment.embeddings:
                by_group = {
                    group: {
                        arm: scores
                        for (kind, arm), scores in arms.items()
                        if kind in (embedding, NO_EMBEDDING)
                    }
                    for group, arms in scored.items()
                }
                where = {"outcome": fitted.outcome, "embedding": embedding, "metric": metric}
                named = (fitted.estimator, metric) == (primary.estimator, primary.metric) and self._strict
                for group, arms in by_group.items():
                    about = where | {"estimator": fitted.estimator, "group": group}
                    self._add_comparisons(about, arms, named and group == experiment.group)
                if named:
                    self._add_evidence(fitted, embedding, by_group.get(experiment.group, {}))
                    self._add_gaps(
                        where, by_group.get(experiment.group, {}), by_group.get(experiment.reference, {})
                    )
        # Of the rows that are scored: any more would be found by subtraction.
        everyone = groups.get(experiment.group if outcome.paired else "all")
        if everyone is None:
            return
        for (embedding, name), runs in fitted.arms.items():
            about = {
                "outcome": fitted.outcome,
                "embedding": embedding,
                "arm": name,
                "estimator": fitted.estimator,
            }
            points = calibration(runs, everyone, fitted.guard.smallest)
            self._rows["calibration"] += [about | point for point in points]

    def table(self, name: str) -> pd.DataFrame:
        table = pd.DataFrame(self._rows[name], columns=COLUMNS[name].split())
        if name == "comparisons" and self._strict:
            # As for the verdicts, each pair of arms over the outcomes and embeddings that can be judged.
            judged = {place for place, evidence in self._evidence.items() if not obstacle(evidence)}
            family = [
                f"{row.arm} {row.against}"
                if row.primary and (row.outcome, row.embedding) in judged
                else "rest"
                for row in table.itertuples()
            ]
            table["p_adjusted"] = table["p_value"].groupby(np.array(family)).transform(holm)
        return table

    def verdicts(self, unjudged: dict[str, str]) -> pd.DataFrame:
        """`unjudged` says for each outcome why its primary estimator would have no predictions."""
        experiment = self.experiment
        places = list(product(experiment.outcomes, experiment.embeddings))
        published = {
            name: RETROSPECTIVE if experiment.outcome(name).of_stays else ONLY_SEEDS
            for name in experiment.outcomes
        }
        study = [
            self._evidence.get((outcome, embedding))
            or Evidence({}, np.nan, 0, 0, None, np.nan, (published | unjudged)[outcome])
            for outcome, embedding in places
        ]
        return pd.DataFrame(
            {"outcome": outcome, "embedding": embedding, "group": experiment.group}
            | verdict._asdict()
            | experiment.primary[outcome].model_dump()
            | {"embedded": self._embedded.get((outcome, embedding), np.nan)}
            for (outcome, embedding), verdict in zip(places, verdicts(study), strict=True)
        )

    def _skip(self, fitted: Fitted, reason: str) -> None:
        self.skipped.append({"outcome": fitted.outcome, "estimator": fitted.estimator, "reason": reason})

    def _add_metrics(
        self, fitted: Fitted, arm: tuple[str, str], about: dict, scores: Scores, rows: int
    ) -> None:
        about |= {
            "outcome": fitted.outcome,
            "embedding": arm[0],
            "arm": arm[1],
            "estimator": fitted.estimator,
        }
        self._rows["metrics"] += [
            about | {"embedding_seed": seed, "estimator_seed": refit, "value": value, "n": rows}
            for (seed, refit), value in np.ndenumerate(scores.runs)
        ]

    def _add_comparisons(self, about: dict, arms: dict[str, Scores], primary: bool) -> None:
        found = differences(arms) if self._strict else _mann_whitney(arms)
        for (arm, against), result in found.items():
            row = {"arm": arm, "against": against, "difference": result.estimate, "p_value": result.p_value}
            low, high = result.interval
            row |= {"ci_low": low, "ci_high": high, "primary": primary and (arm, against) in DECISIVE}
            self._rows["comparisons"].append(about | row)

    def _add_evidence(self, fitted: Fitted, embedding: str, arms: dict[str, Scores]) -> None:
        experiment, primary = self.experiment, self.experiment.primary[fitted.outcome]
        target = (fitted.test[f"group_{experiment.attribute}"] == experiment.group).to_numpy()
        patients, events, unit = size(fitted.test[target], experiment.outcome(fitted.outcome))
        if not arms and patients >= FEWEST_PATIENTS:  # a verdict does not depend on what may be shown
            arms = _scores(fitted, embedding, np.flatnonzero(target), primary.metric)
        embedded = np.nan
        if arms and (weighted := fitted.arms.get((embedding, TREATMENT))):
            has_text = weighted[0][0]["embedded"][target]
            some, none = (rounded(rows.sum(), fitted.guard.smallest) for rows in (has_text, ~has_text))
            self._embedded[fitted.outcome, embedding] = some / (some + none) if some + none else np.nan
            embedded = has_text.mean()
        self._evidence[fitted.outcome, embedding] = Evidence(
            gains={
                pair: found.times(METRIC[primary.metric].better) for pair, found in differences(arms).items()
            },
            margin=primary.margin,
            seeds=experiment.seeds.embedding,
            patients=patients,
            events=events,
            unit=unit,
            embedded=embedded,
        )

    def _add_gaps(self, about: dict, target: dict[str, Scores], reference: dict[str, Scores]) -> None:
        """The target group's score minus the reference group's, and what weighting does to that."""
        gaps = {arm: target[arm].minus(reference[arm]) for arm in ARMS if arm in target and arm in reference}
        changes = differences(gaps)
        for arm, scores in gaps.items():
            gap = difference(scores)
            row = about | {"arm": arm} | _with_interval("gap", gap)
            if arm in RIVALS and (change := changes.get((TREATMENT, arm))):
                finding = _finding(gap, change, METRIC[about["metric"]].better)
                row |= _with_interval("change", change) | {"finding": finding}
            self._rows["gaps"].append(row)


def _scores(fitted: Fitted, embedding: str, rows: np.ndarray, metric: str) -> dict[str, Scores]:
    sample, own = sample_of(fitted.test, rows), (embedding, NO_EMBEDDING)
    found = {arm: score(runs, sample, metric) for (kind, arm), runs in fitted.arms.items() if kind in own}
    return {arm: scores for arm, scores in found.items() if not np.isnan(scores.runs).any()}


def _finding(gap: Difference, change: Difference, better: int) -> str:
    """With its direction, since a gap also narrows when the target group loses a lead."""
    if not change.p_value < ALPHA:
        return "one seed cannot tell" if np.isnan(change.p_value) else "no clear change"
    after = gap.estimate + change.estimate
    size = (
        "reverses" if after * gap.estimate < 0 else "narrows" if abs(after) < abs(gap.estimate) else "widens"
    )
    return f"{size}, to the target's {'gain' if better * change.estimate > 0 else 'cost'}"


class RankTest(NamedTuple):
    estimate: float
    p_value: float
    interval: tuple[float, float] = (np.nan, np.nan)


def _mann_whitney(arms: dict[str, Scores]) -> dict[Pair, RankTest]:
    """The race paper's test over estimator seeds. As there, an estimator that no seed changes has none."""
    from scipy.stats import mannwhitneyu  # slow to import

    # With several embeddings, those are the independent tries.
    tries = {arm: scores.values if len(scores.runs) > 1 else scores.runs[0] for arm, scores in arms.items()}

    def test(ours: np.ndarray, theirs: np.ndarray) -> RankTest:
        varies = np.ptp(ours) > 0 or np.ptp(theirs) > 0
        return RankTest(ours.mean() - theirs.mean(), mannwhitneyu(ours, theirs).pvalue if varies else np.nan)

    return {
        (arm, against): test(tries[arm], tries[against])
        for arm, against in PAIRS
        if arm in arms and against in arms
    }


def _with_interval(name: str, found: Difference) -> dict[str, float]:
    return {name: found.estimate, f"{name}_low": found.interval[0], f"{name}_high": found.interval[1]}
