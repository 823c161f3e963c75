"""All that a report says, read from the run's artifacts and analysed. No patient's row leaves here."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import UserError
from trialvec.settings.experiment import Experiment
from trialvec.study.outcomes import OF_STAYS
from trialvec.study.tables import BINS, EXAMPLES, UNKNOWN_LABELS
from trialvec_jobs.report import facts, models, people
from trialvec_jobs.report.collect import Collector
from trialvec_jobs.report.disclosure.samples import guard_of, shown_sizes
from trialvec_jobs.report.diseases import with_names
from trialvec_jobs.report.parts import Parts
from trialvec_jobs.report.statistics import breakdowns
from trialvec_jobs.report.statistics.analysis import Analysis


class Run(NamedTuple):
    experiment: Experiment
    simulated: list[str]  # the sources that are made up
    made_up: bool  # whether this run simulated its own patients
    facts: dict[
        str, dict[str, Any]
    ]  # the summaries of trials, literature, each corpus, records and each cohort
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
    artifact: Callable[[str], Artifact], experiment: Experiment, parts: Parts, simulated: list[str]
) -> Run:
    cohorts = {outcome: artifact(task) for outcome, task in parts.cohorts.items()}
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
    for fitted in collector.fitted(parts.fits, examples, guards):
        analysis.add(fitted)
        if fitted.estimator != experiment.primary[fitted.outcome].estimator:
            continue
        if fitted.outcome in OF_STAYS:
            levels += breakdowns.levels(fitted, experiment)
        elif parts.concepts:
            for embedding in experiment.embeddings:
                scored = breakdowns.by_disease(fitted, experiment, embedding)
                diseases[fitted.outcome, embedding] = with_names(artifact, parts, scored)
    metrics, unscored = analysis.table("metrics"), collector.skipped + analysis.skipped
    if not collector.used:
        first = "{estimator} for {outcome}: {reason}".format_map(unscored[0])
        raise UserError(f"the records are too few for every estimator, such as {first}")
    unjudged = lost | {
        skip["outcome"]: f"{skip['estimator']} was skipped: {skip['reason']}"
        for skip in collector.skipped
        if skip["estimator"] == experiment.primary[skip["outcome"]].estimator
    }

    stages = {name: artifact(getattr(parts, name)) for name in ("trials", "literature")}
    stages |= {f"corpus {group}": artifact(task) for group, task in parts.weighted.items()}
    stages["records"] = artifact(parts.records)
    stages |= {outcome: cohorts[outcome] for outcome in examples}
    concepts = {name: artifact(task) for name in ("concepts", "codes") if (task := getattr(parts, name))}
    stays = {outcome: found for outcome, found in examples.items() if outcome in OF_STAYS}
    groups = [
        row
        for outcome in stays
        for row in people.groups(outcome, stays[outcome], experiment, guards[outcome])
    ]
    sides = [
        row
        for outcome in stays
        for row in people.sides(outcome, stays[outcome], experiment.group, guards[outcome])
    ]
    totals = {row["outcome"]: row["examples"] for row in groups if row["group"] == "all"}
    if not made_up:
        metrics["n"] = shown_sizes(metrics, experiment)
    skipped = [{"outcome": outcome, "reason": reason} for outcome, reason in lost.items()] + unscored
    return Run(
        experiment=experiment,
        simulated=simulated,
        made_up=made_up,
        facts=facts.summaries(stages | concepts, experiment, totals),
        metrics=metrics,
        comparisons=analysis.table("comparisons"),
        verdicts=analysis.verdicts(unjudged),
        gaps=analysis.table("gaps"),
        calibration=analysis.table("calibration"),
        levels=pd.DataFrame(levels, columns=breakdowns.LEVELS),
        diseases=diseases,
        skipped=pd.DataFrame(skipped, columns=["outcome", "estimator", "embedding", "arm", "reason"]),
        fits=pd.DataFrame(collector.used),
        models=pd.DataFrame([row for model in parts.models if (row := models.training(artifact, model))]),
        groups=pd.DataFrame(groups),
        sides=pd.DataFrame(sides, columns=["outcome", "side", "label", "examples"]),
        bins={group: artifact(task).table(BINS) for group, task in parts.weighted.items()},
        attrition=facts.attrition(stages, smallest, totals),
        unknown_labels=stages["trials"].table(UNKNOWN_LABELS),
        moved=models.moved(artifact, experiment, parts.models),
    )
