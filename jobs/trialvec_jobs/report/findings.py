"""All that a report says, read from the run's artifacts and analysed. No patient's row leaves here."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import UserError
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import RunManifest
from trialvec.study.tables import BINS, EXAMPLES, UNKNOWN_LABELS
from trialvec_jobs.report import facts, models, people
from trialvec_jobs.report.collect import Collector
from trialvec_jobs.report.disclosure.samples import close_outcomes, guard_of, without_sizes
from trialvec_jobs.report.disease_names import with_names
from trialvec_jobs.report.facts import Facts
from trialvec_jobs.report.statistics import breakdowns
from trialvec_jobs.report.statistics.analysis import Analysis


class Run(NamedTuple):
    experiment: Experiment
    simulated: list[str]  # the sources that are made up
    made_up: bool  # whether this run simulated its own patients
    facts: Facts
    metrics: pd.DataFrame
    comparisons: pd.DataFrame
    verdicts: pd.DataFrame
    gaps: pd.DataFrame
    calibration: pd.DataFrame
    levels: pd.DataFrame
    diseases: dict[tuple[str, str], pd.DataFrame]  # by outcome and embedding
    skipped: pd.DataFrame
    fits: pd.DataFrame  # those whose predictions count
    models: pd.DataFrame
    groups: pd.DataFrame
    sides: pd.DataFrame  # examples by label, on the training and the test side of the first fold
    bins: dict[str, pd.DataFrame]  # by the group that sets the repeats
    attrition: pd.DataFrame
    unknown_labels: pd.DataFrame
    moved: dict[str, pd.DataFrame]  # by embedding, and part of the group


def read(
    artifact: Callable[[str], Artifact], experiment: Experiment, manifest: RunManifest, simulated: list[str]
) -> Run:
    cohorts = {outcome: artifact(task) for outcome, task in manifest.cohorts.items()}
    lost = {outcome: cohort.record.skipped for outcome, cohort in cohorts.items() if cohort.record.skipped}
    # Those that an outcome lacks are passed over.
    columns = [
        "cluster",
        "partner",
        "target",
        "fold",
        "label",
        "died",
        "band_age",
        f"group_{experiment.attribute}",
    ]
    examples = {
        outcome: cohorts[outcome].table(EXAMPLES, columns) for outcome in cohorts if outcome not in lost
    }
    smallest, made_up = experiment.smallest_count, bool(experiment.simulate) and "records" in simulated
    guards = {outcome: guard_of(outcome, found, experiment, made_up) for outcome, found in examples.items()}

    collector, analysis = Collector(artifact, experiment), Analysis(experiment)
    levels, diseases = [], {}
    for fitted in collector.fitted(manifest.fits, examples, guards):
        analysis.add(fitted)
        if fitted.estimator != experiment.primary[fitted.outcome].estimator:
            continue
        if experiment.outcome(fitted.outcome).of_stays:
            levels += breakdowns.levels(fitted, experiment)
        elif manifest.concepts:
            for embedding in experiment.embeddings:
                scored = breakdowns.by_disease(fitted, experiment, embedding)
                diseases[fitted.outcome, embedding] = with_names(artifact, manifest, scored)
    metrics, unscored = analysis.table("metrics"), collector.skipped + analysis.skipped
    if not collector.used:
        first = "{estimator} for {outcome}: {reason}".format_map(unscored[0])
        raise UserError(f"the records are too few for every estimator, such as {first}")
    unjudged = lost | {
        skip["outcome"]: f"{skip['estimator']} was skipped: {skip['reason']}"
        for skip in collector.skipped
        if skip["estimator"] == experiment.primary[skip["outcome"]].estimator
    }

    stages = [manifest.trials, manifest.literature, *manifest.weighted.values(), manifest.records]
    stages += [manifest.cohorts[outcome] for outcome in examples]
    stays = {outcome: found for outcome, found in examples.items() if experiment.outcome(outcome).of_stays}
    groups = [
        row
        for outcome in stays
        for row in people.groups(outcome, stays[outcome], experiment, guards[outcome])
    ]
    sides = [
        row for outcome in stays for row in people.sides(outcome, stays[outcome], experiment, guards[outcome])
    ]
    totals = {row["outcome"]: row["examples"] for row in groups if row["group"] == "all"}
    close = set() if made_up else close_outcomes(metrics, experiment)
    shown = partial(without_sizes, close=close, experiment=experiment)
    skipped = [{"outcome": outcome, "reason": reason} for outcome, reason in lost.items()] + unscored
    return Run(
        experiment=experiment,
        simulated=simulated,
        made_up=made_up,
        facts=facts.summaries(artifact, experiment, manifest, totals),
        metrics=shown(metrics),
        comparisons=shown(analysis.table("comparisons")),
        verdicts=analysis.verdicts(unjudged),
        gaps=shown(analysis.table("gaps")),
        calibration=analysis.table("calibration"),
        levels=shown(pd.DataFrame(levels, columns=breakdowns.LEVELS)),
        diseases=diseases,
        skipped=pd.DataFrame(skipped, columns=["outcome", "estimator", "embedding", "arm", "reason"]),
        fits=pd.DataFrame(collector.used),
        models=pd.DataFrame([row for model in manifest.models if (row := models.training(artifact, model))]),
        groups=pd.DataFrame(groups),
        sides=pd.DataFrame(sides, columns=["outcome", "side", "label", "examples"]),
        bins={group: artifact(task).table(BINS) for group, task in manifest.weighted.items()},
        attrition=facts.attrition(map(artifact, stages), smallest, totals),
        unknown_labels=artifact(manifest.trials).table(UNKNOWN_LABELS),
        moved=models.moved(artifact, experiment, manifest.models),
    )
