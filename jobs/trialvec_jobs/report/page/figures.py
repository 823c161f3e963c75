"""The figures, as SVG whose text stays text."""

from io import StringIO
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from trialvec.study.arms import BASELINE, FLOOR, TREATMENT
from trialvec.study.groups import parts_of
from trialvec_jobs.report.disclosure import counts
from trialvec_jobs.report.findings import Run
from trialvec_jobs.report.page.contents import Figure
from trialvec_jobs.report.page.sentences import named
from trialvec_jobs.report.people import LONGEST_STAY_DRAWN
from trialvec_jobs.report.statistics.metrics import METRIC

BLUE, ORANGE, GREY, GREEN, PURPLE, BLACK = "#0b5fa5", "#c8600a", "#77808a", "#0d8a5f", "#9a4fb5", "#1c2229"
mpl.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "trialvec",
        "text.parse_math": False,
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": f"cycler(color={[BLUE, ORANGE, GREY, GREEN, PURPLE, BLACK]})",
        "legend.frameon": False,
    }
)


def forest(run: Run, verdict: Any) -> list[Figure]:
    """Whether an embedding helps at all is drawn on a scale of its own, since it is often far larger."""
    rows = run.comparisons.merge(pd.DataFrame([verdict])[["outcome", "embedding", "estimator", "metric"]])
    rows = rows[
        rows["group"].isin([verdict.group, "all"])
        & ~((rows["arm"] == TREATMENT) & (rows["against"] == FLOOR))
    ]
    parts = [panel for _, panel in rows.groupby(rows["against"] == FLOOR)]
    if not parts:
        return []
    heights = [panel.groupby(["arm", "against"]).ngroups for panel in parts]
    canvas = Canvas((9.6, 0.95 + 0.33 * sum(heights)), layout="constrained")
    axes = canvas.subplots(len(parts), squeeze=False, height_ratios=heights)[:, 0]
    for plot, panel in zip(axes, parts, strict=True):
        _intervals(plot, panel, verdict)
    metric = METRIC[verdict.metric]
    better = "right" if metric.better > 0 else "left"
    axes[-1].set_xlabel(f"Difference in {metric.title} ({better} of zero: the first arm is better)")
    axes[0].legend(loc="upper left", bbox_to_anchor=(1, 1))
    lines = "with 95% intervals" if rows["ci_low"].notna().any() else "from one seed, so with no intervals"
    caption = f"{run.experiment.outcome(verdict.outcome).title}, {verdict.embedding}: differences, {lines}."
    return [figure(f"forest-{verdict.outcome}-{verdict.embedding}", caption, canvas)]


def _intervals(plot: Axes, rows: pd.DataFrame, verdict: Any) -> None:
    place, names = pd.factorize(rows["arm"] + " \N{MINUS SIGN} " + rows["against"])
    plot.axvspan(-verdict.margin, verdict.margin, color="#e9edf1", label="within the margin")
    plot.axvline(0, color="black", linewidth=0.7)
    for group, shift, colour in ((verdict.group, -0.15, BLUE), ("all", 0.15, GREY)):
        chosen = (rows["group"] == group).to_numpy()
        if chosen.any():
            found, heights = rows[chosen], place[chosen] + shift
            plot.hlines(heights, found["ci_low"], found["ci_high"], color=colour, linewidth=1.6)
            plot.plot(
                found["difference"],
                heights,
                "o",
                color=colour,
                markersize=4.5,
                label=f"{named(group)} patients",
            )
    plot.set_yticks(range(len(names)), names)
    plot.set_ylim(len(names) - 0.5, -0.5)
    plot.tick_params(axis="y", length=0)
    plot.spines["left"].set_visible(False)


def records(run: Run) -> Figure:
    """The race paper's Figure 3."""
    outcomes = run.sides.groupby("outcome", sort=False)
    attributes = parts_of(run.experiment.attribute)
    canvas, plots = panels(len(attributes) + outcomes.ngroups)
    for plot, attribute in zip(plots, attributes, strict=False):
        _patients(plot, attribute, pd.Series(run.facts.records.groups[attribute]).sort_values())
    for plot, (outcome, rows) in zip(plots[len(attributes) :], outcomes, strict=True):
        days = run.experiment.outcome(outcome).kind == "regression"
        for side, shift in (("training", -0.2), ("test", 0.2)):
            found = rows[rows["side"] == side]
            plot.bar(found["label"] + shift, found["examples"], 0.4, label=side)
        plot.set(title=run.experiment.outcome(outcome).title, ylabel="examples")
        plot.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        if days:
            plot.set_xlabel(f"whole days ({LONGEST_STAY_DRAWN}: or more)")
        else:
            plot.set_xticks([0, 1], ["no", "yes"])
        plot.legend()
    stays = ", and each outcome's stays in the first split" if outcomes.ngroups else ""
    caption = f"Figure 3. All patients, admitted or not{stays}. {counts.note(run.experiment.smallest_count)}"
    return figure("figure3-records", caption.strip(), canvas)


def _patients(plot: Axes, attribute: str, patients: pd.Series) -> None:
    shown = patients[patients > 0]
    bars = plot.barh(shown.index.map(named), shown)
    plot.bar_label(bars, [f"{count:,}" for count in shown], padding=2)
    plot.set(title=f"Patients by {attribute}", xticks=[], xmargin=0.25)
    plot.spines["bottom"].set_visible(False)


def calibration(run: Run) -> list[Figure]:
    figures = []
    drawn = run.calibration[run.calibration["arm"].isin([BASELINE, TREATMENT])]
    for outcome, of_outcome in drawn.groupby("outcome", sort=False):
        parts = list(of_outcome.groupby(["estimator", "embedding"]))[:18]
        canvas, plots = panels(len(parts))
        for plot, ((estimator, embedding), rows) in zip(plots, parts, strict=True):
            top = np.max(rows[["predicted", "observed"]].to_numpy()) * 1.05
            plot.plot([0, top], [0, top], ":", color="black", linewidth=0.8)
            for arm, points in rows.groupby("arm"):
                plot.plot(points["predicted"], points["observed"], "o-", markersize=3, linewidth=1, label=arm)
            plot.set(title=f"{estimator}, {embedding}", xlabel="predicted risk", ylabel="observed risk")
        plots[0].legend()
        title = run.experiment.outcome(outcome).title
        caption = f"{title}: calibration over all test rows, by bands of predicted risk."
        figures.append(figure(f"calibration-{outcome}", caption, canvas))
    return figures


def panels(count: int, width: float = 3.2) -> tuple[Canvas, list[Axes]]:
    across = min(count, 3)
    down = -(-count // across)
    canvas = Canvas((width * across + 0.6 * (across == 1), 2.4 * down), layout="constrained")
    return canvas, [canvas.add_subplot(down, across, place + 1) for place in range(count)]


def figure(name: str, caption: str, canvas: Canvas) -> Figure:
    svg = StringIO()
    canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Figure(name, caption, svg.getvalue())
