"""The gender paper's Figures 1 and 2, for any group."""

from textwrap import fill, shorten
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator, PercentFormatter

from trialvec_jobs.report.audit import Audit
from trialvec_jobs.report.page.contents import Figure
from trialvec_jobs.report.page.figures import BLUE, ORANGE, figure
from trialvec_jobs.report.page.sentences import named

DRAWN, BOX = 30, "#f3d9c1"


def shares(audit: Audit, ranked: pd.DataFrame) -> Figure:
    group, gaps = named(audit.experiment.group), ranked["gap"].notna().any()
    largest = ranked["gap"].abs() if gaps else ranked["trials"]
    rows = ranked[ranked.index.isin(largest.nlargest(DRAWN).index)]
    canvas, heights = Canvas((9.6, 1.1 + 0.22 * len(rows)), layout="constrained"), range(len(rows))
    plot = canvas.add_subplot()
    plot.hlines(heights, rows["share_low"], rows["share_high"], color=ORANGE, linewidth=1.3)
    plot.plot(
        rows["participant_share"], heights, "D", color=ORANGE, markersize=4.5, label="trial participants"
    )
    if gaps:
        plot.plot(rows["patient_share"], heights, "o", color=BLUE, markersize=5, label="patients")
    labels = [f"{shorten(row.disease, 55, placeholder='…')} ({row.trials})" for row in rows.itertuples()]
    plot.set_yticks(heights, labels)
    plot.set(xlabel=f"Share who are {group}", xlim=(-0.01, None), ylim=(len(rows) - 0.4, -0.6))
    plot.xaxis.set_major_formatter(PercentFormatter(1))
    plot.tick_params(axis="y", length=0)
    plot.grid(axis="y", color="#e9edf1")
    plot.spines["left"].set_visible(False)
    plot.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    which = "with the largest gaps, the most under-enrolled first" if gaps else "with the most trials"
    caption = (
        f"Figure 1. The {len(rows)} diseases {which}. Lines are 95% intervals for participants, and "
        "brackets hold the number of trials."
    )
    return figure("figure1-audit", caption, canvas)


def years(audit: Audit, ranked: pd.DataFrame) -> list[Figure]:
    dated = audit.trials.dropna(subset="year")
    rows = ranked[ranked["concept"].isin(dated["concept"])].nlargest(DRAWN, "trials")
    if rows.empty:
        return []
    gaps = rows["gap"]
    if gaps.notna().any():
        rows = rows.loc[list(dict.fromkeys([gaps.idxmin(), gaps.abs().idxmin(), gaps.idxmax()]))]
        which = "Of the most studied diseases, those with the lowest gap, that nearest zero and the highest"
    else:
        rows, which = rows.head(3), "The most studied diseases"
    canvas = Canvas((1.2 + 2.8 * len(rows), 3.1), layout="constrained")
    plots = canvas.subplots(1, len(rows), sharex=True, sharey=True, squeeze=False)[0]
    for plot, row in zip(plots, rows.itertuples(), strict=True):
        _years(plot, row, dated[dated["concept"] == row.concept], audit.table)
    plots[0].set(ylabel=f"Share who are {named(audit.experiment.group)}", ylim=(-0.01, None))
    plots[0].yaxis.set_major_formatter(PercentFormatter(1))
    plots[0].xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    plots[0].ticklabel_format(axis="x", useOffset=False)
    canvas.legend(*plots[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return [figure("figure2-audit-by-year", f"Figure 2. {which}, by year.", canvas)]


def _years(plot: Axes, disease: Any, trials: pd.DataFrame, table: pd.DataFrame) -> None:
    plot.use_sticky_edges = False
    by_year = (trials["members"] / trials["participants"]).groupby(trials["year"].astype(int))
    low, high = by_year.quantile(0.25), by_year.quantile(0.75)
    plot.bar(low.index, high - low, 0.7, low, color=BOX, label="the middle half of the year's trials")
    pooled = table[(table["concept"] == disease.concept) & (table["year"] != "all")]
    at = pooled["year"].astype(int)
    plot.plot(
        at, pooled["participant_share"], "^", color=ORANGE, markersize=4.5, label="the year's participants"
    )
    if pd.notna(disease.patient_share):
        plot.axhline(
            disease.patient_share, linestyle="--", color=BLUE, linewidth=1, label="patients, all years"
        )
    plot.set_title(fill(disease.disease, 34))
