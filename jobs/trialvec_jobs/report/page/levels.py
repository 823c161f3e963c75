"""Each arm's primary metric by group and by age: the gender paper's Figures 5 and 6, from this run."""

import pandas as pd

from trialvec.study.arms import ARMS
from trialvec.study.embeddings import NO_EMBEDDING
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.page import paper
from trialvec_jobs.report.page.contents import Figure, Sheet
from trialvec_jobs.report.page.figures import figure, panels
from trialvec_jobs.report.page.sentences import named
from trialvec_jobs.report.statistics.metrics import METRIC


def blocks(run: Run) -> list[Figure | Sheet]:
    found: list[Figure | Sheet] = []
    for verdict in run.verdicts.itertuples():
        rows = run.levels[run.levels["outcome"] == verdict.outcome]
        rows = rows[rows["embedding"].isin([verdict.embedding, NO_EMBEDDING])]
        title, metric = run.experiment.outcome(verdict.outcome).title, METRIC[verdict.metric].title
        about = f"{title}, {verdict.embedding}: {metric} of {verdict.estimator}"
        name, whole = f"{verdict.outcome}-{verdict.embedding}", rows["age"] == "all"
        if whole.any():
            found.append(_by_group(run, rows[whole], name, about))
        if not whole.all():
            found.append(_by_age(rows[~whole], name, about))
    return found


def _by_group(run: Run, rows: pd.DataFrame, name: str, about: str) -> Figure:
    experiment, outcome = run.experiment, rows["outcome"].iloc[0]
    canvas, (plot,) = panels(1, width=7)
    place, groups = pd.factorize(rows["group"])
    arms = _arms(rows)
    for turn, arm in enumerate(arms):
        chosen = (rows["arm"] == arm).to_numpy()
        at, found = place[chosen] + 0.11 * (turn - (len(arms) - 1) / 2), rows[chosen]
        (dots,) = plot.plot(at, found["value"], "o", markersize=4.5, label=arm)
        plot.vlines(at, found["ci_low"], found["ci_high"], color=dots.get_color(), linewidth=1.4)
    plot.set_xticks(range(len(groups)), [f"{named(group)} patients" for group in groups])
    plot.set(xlim=(-0.5, len(groups) - 0.5), ylabel=METRIC[experiment.primary[outcome].metric].title)
    plot.legend(loc="upper left", bbox_to_anchor=(1, 1))
    number = (
        f"Figure {paper.GENDER_FIGURE_NUMBERS[outcome]} of the gender paper. "
        if experiment.attribute == "sex" and outcome in paper.GENDER_FIGURE_NUMBERS
        else ""
    )
    noise = "patients and embedding seeds" if experiment.seeds.embedding > 1 else "patients alone"
    theirs = paper.GENDER_FIGURES.get(outcome, "") if paper.is_gender_paper(experiment) else ""
    caption = (
        f"{number}{about}, by group. The 95% intervals cover {noise}. Arms share their patients, so they can "
        f"differ although these overlap. {theirs}"
    )
    return figure(f"by-group-{name}", caption.strip(), canvas)


def _by_age(rows: pd.DataFrame, name: str, about: str) -> Sheet:
    table = rows.pivot(index=["group", "age", "patients"], columns="arm", values="value")[_arms(rows)]
    note = (
        "Exploratory. A band with few patients or events is left out, and with it any that would reveal them."
    )
    return Sheet(f"by-age-{name}", f"{about}, by age", table.rename_axis(columns=None).reset_index(), note)


def _arms(rows: pd.DataFrame) -> list[str]:
    return [arm for arm in ARMS if arm in set(rows["arm"])]
