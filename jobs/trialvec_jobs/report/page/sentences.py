"""The verdicts, and the names of things, in words."""

from typing import Any

import pandas as pd

from trialvec.settings.experiment import Experiment, Weighting
from trialvec.study.arms import ARMS, FLOOR, RIVALS, TREATMENT
from trialvec.study.groups import parts_of
from trialvec_jobs.report.audit import Audit
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.statistics.metrics import METRIC

GROUP_TITLES = {
    group: group.replace("_", " ").title()
    for group in ("white", "black", "asian", "native_american", "pacific_islander", "hispanic")
} | {"not_hispanic": "non-Hispanic", "multiple": "multiracial", "other": "other-race"}
PLAINLY = {
    "helps": "Weighting by enrolment improves the predictions for {group} patients",
    "harms": "Weighting by enrolment worsens the predictions for {group} patients",
    "no difference": "Weighting by enrolment makes no difference that matters for {group} patients",
    "explained by controls": "The predictions for {group} patients improve, but not because of who enrolled",
    "inconclusive": "This run cannot tell whether weighting by enrolment helps {group} patients",
}
MEASURES = {
    "ratio": "the ratio of {group} to {reference} participants",
    "share": "the share of {group} among {group} and {reference} participants",
    "count": "the number of {group} participants",
}
ESTIMATED = "estimated from each trial's margins as if the attributes were independent"


def named(group: str) -> str:
    return " ".join(GROUP_TITLES.get(part, part) for part in parts_of(group))


def measure(weighting: Weighting) -> str:
    group, reference, policy = weighting
    wording = MEASURES[policy.measure].format(group=named(group), reference=named(reference))
    return wording + (f", {ESTIMATED}" if len(parts_of(group)) > 1 else "")


def arms(run: Run) -> str:
    meanings = {name: arm.meaning for name, arm in ARMS.items()}
    paired = [run.experiment.outcome(name).paired for name in run.experiment.outcomes]
    if any(paired):
        meanings[FLOOR] = (
            "random vectors" if all(paired) else "no embedding, or for comorbidity random vectors"
        )
    return listed([f"{arm} ({meanings[arm]})" for arm in run.experiment.arms])


def of_pairs(run: Run) -> bool:
    return any(run.experiment.outcome(name).paired for name in run.facts.cohorts)


def held_out(experiment: Experiment) -> str:
    """The test patients of a split by date or site."""
    cohort = experiment.cohort
    where = f"from {cohort.test_from} on" if cohort.test_from else f"at {listed(list(cohort.test_sites))}"
    return f"the patients first admitted {where}"


def title(run: Run | Audit) -> str:
    return f"{run.experiment.name}, on simulated data" if run.simulated else run.experiment.name


def primary_comparisons(run: Run, verdict: Any) -> pd.DataFrame:
    """Those that one row of the verdicts rests on, by arm and against."""
    rows = run.comparisons[run.comparisons["primary"].astype(bool)]
    rows = rows[(rows["outcome"] == verdict.outcome) & (rows["embedding"] == verdict.embedding)]
    return rows.set_index(["arm", "against"]).sort_index()


def with_interval(row: pd.Series) -> str:
    if pd.isna(row["ci_low"]):
        return f"{row['difference']:+.4f}"
    return f"{row['difference']:+.4f} ({row['ci_low']:+.4f} to {row['ci_high']:+.4f})"


def plainly(verdict: Any) -> str:
    return f"{PLAINLY[verdict.verdict].format(group=named(verdict.group))}: {verdict.reason}."


def numbers(run: Run, verdict: Any) -> list[str]:
    """The sentences that give what one verdict rests on."""
    found, metric = primary_comparisons(run, verdict), METRIC[verdict.metric]
    sentences = []
    leads = [
        f"from {rival} by {with_interval(found.loc[TREATMENT, rival])}"
        for rival in RIVALS
        if (TREATMENT, rival) in found.index
    ]
    if leads:
        known = found["ci_low"].notna().any()
        sentences.append(
            f"Among {named(verdict.group)} patients, the {metric.title} of {verdict.estimator} with the "
            f"weighted embedding differs {listed(leads)}. {'Higher' if metric.better > 0 else 'Lower'} is "
            f"better, the margin is {verdict.margin:g}, and "
            f"{'brackets hold 95% intervals' if known else 'one seed gives no interval'}."
        )
    if pd.notna(verdict.embedded):
        sentences.append(f"About {verdict.embedded:.0%} of the group's examples had embedded text.")
    if pd.notna(verdict.detectable):
        sentences.append(
            "The smallest true gain that this run would call “helps” four times in five is "
            f"{verdict.detectable:.4f}."
        )
    return sentences


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items) or "nothing"
