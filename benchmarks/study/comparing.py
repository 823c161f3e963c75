"""The parts that set trialvec beside the baselines, by the clock."""

import json
import os
import shutil
import sys

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error, roc_auc_score

from benchmarks.study import inputs, stock
from benchmarks.study.product import Product
from benchmarks.study.sheet import times
from benchmarks.study.watch import Watched
from trialvec.study.estimators import STOCK
from trialvec_jobs.fit.fast import in_place_of

UCI_SHARE, WIDE_SHARE = 1 / 2, 1 / 8  # of the study's fraction
FEWEST_WIDE = 0.004  # for 100 neighbours


def study(work, fraction, seeds, sheet):
    product = Product(
        work, inputs.race_trials(work, fraction) | inputs.simulated_records(work, fraction), seeds
    )
    ours = product.stages(product.run())
    shutil.rmtree(os.environ["NUMBA_CACHE_DIR"])  # so that the grid alone pays for compiling too
    ours["fit"] = product.run_grid()
    product.export()
    for name in ("competent", "recipe"):
        theirs = _baseline(name, work, "study")
        rows = [_row(sheet, stage, name, ours[stage], theirs[stage]) for stage in ours]
        sheet.table(f"The study at {fraction:.1%} of its size, against the baseline `{name}`:", rows)
        if name == "competent":
            sheet.table(f"Its grid, {_shapes(work)}:", _estimators(product))


def uci(work, fraction, seeds, sheet):
    keys = inputs.race_trials(work, fraction) | inputs.uci_records(work, fraction * UCI_SHARE)
    product = Product(work, keys | {"outcomes": ["readmission"], "arms": ["neutral"]}, seeds)
    _grid(product, "fit-uci", "The nine classifiers on UCI features", sheet)
    # Only `published` predicts a length of stay from these records, and it never takes a fast class.
    product.run(protocol="published", outcomes=["los"], estimators=[])
    product.export()
    data, name = dict(np.load(work / "los-neutral.npz")), "GradientBoostingRegressor"
    estimator = stock.build(name, random_state=0)
    stock.fit(in_place_of(stock.build(name, n_estimators=1)), data)  # loads the compiled code
    row = one_fit(name, data, stock.fit(in_place_of(estimator), data), stock.fit(estimator, data))
    sheet.table(
        "One fit of UCI's length of stay, on {:,} rows of {:,} columns:".format(*data["train"].shape), [row]
    )


def wide(work, fraction, seeds, sheet):
    """ICU outcomes have two fields of text under `strict`, so each is as wide as two of BERT's."""
    fraction = max(fraction * WIDE_SHARE, FEWEST_WIDE)
    keys = inputs.race_trials(work, fraction) | inputs.simulated_records(work, fraction)
    product = Product(work, keys | {"arms": ["neutral"], "fasttext": {"dimensions": 2 * 768}}, seeds)
    _grid(product, "fit-bert-width", "The grid at BERT's width", sheet)


def one_fit(name, data, ours, theirs):
    return {
        "estimator": name,
        "stock CPU s": f"{theirs['cpu']:.1f}",
        "trialvec CPU s": f"{ours['cpu']:.1f}",
        "ratio": times(theirs["cpu"], ours["cpu"]),
        "stock score": f"{_score(name, data['test_labels'], theirs['scores']):.4f}",
        "trialvec score": f"{_score(name, data['test_labels'], ours['scores']):.4f}",
        "largest difference in a prediction": f"{np.abs(ours['scores'] - theirs['scores']).max():.2g}",
    }


def _grid(product, stage, title, sheet):
    product.run(estimators=[])
    ours = product.run_grid()
    product.export()
    theirs = _baseline("competent", product.work, "grid")["fit"]
    sheet.table(f"{title}, {_shapes(product.work)}:", [_row(sheet, stage, "competent", ours, theirs)])
    sheet.table("By estimator:", _estimators(product))


def _baseline(name, work, extent):
    watched = Watched(sys.executable, "-m", "benchmarks.study.baseline", name, work, extent)
    spans = json.loads((work / f"{name}-spans.json").read_text())
    return {stage: watched.cost(own) for stage, own in spans.items()} | {"study": watched.cost()}


def _row(sheet, stage, baseline, ours, theirs):
    return {
        "stage": stage,
        "trialvec s": f"{ours.seconds:.2f}",
        f"{baseline} s": f"{theirs.seconds:.2f}",
        "ratio": sheet.ratio(stage, baseline, ours.seconds, theirs.seconds),
        "trialvec peak MB": f"{ours.peak_mb:,.0f}",
        f"{baseline} peak MB": f"{theirs.peak_mb:,.0f}",
        "trialvec cores busy": f"{ours.busy:.0f}%",
        f"{baseline} cores busy": f"{theirs.busy:.0f}%",
    }


def _shapes(work):
    shapes = (np.load(path)["train"].shape for path in sorted(work.glob("*-neutral.npz")))
    return "trained on " + " and ".join(f"{rows:,} rows of {columns:,} columns" for rows, columns in shapes)


def _estimators(product):
    """Time over all arms and seeds. Scores are of the `neutral` arm, and differences of all arms."""
    keys, ours = ["outcome", "arm", "estimator", "seed"], product.fits()
    theirs = pd.read_json(product.work / "competent-fits.json", precise_float=True)
    both = ours.merge(theirs, on=keys, suffixes=("", "_stock"))
    rows = []
    for (outcome, name), own in both.groupby(["outcome", "estimator"]):
        labels = np.load(product.work / f"{outcome}-neutral.npz")["test_labels"]
        cpu = ours[ours["estimator"] == name].drop_duplicates("task")["cpu"].sum()
        row = {"estimator": name, "competent CPU s": own["cpu_stock"].sum(), "trialvec CPU s": cpu}
        row["ratio"] = times(own["cpu_stock"].sum(), cpu)
        for side, column in (("competent", "scores_stock"), ("trialvec", "scores")):
            scores = [_score(name, labels, each) for each in own.loc[own["arm"] == "neutral", column]]
            row[f"{side} score"] = f"{np.mean(scores):.4f} ± {np.std(scores):.4f}"
        largest = max(np.abs(fit.scores - fit.scores_stock).max() for fit in own.itertuples())
        rows.append(row | {"largest difference in a prediction": "0" if largest < 1e-9 else f"{largest:.2g}"})
    rows.sort(key=lambda row: row["competent CPU s"], reverse=True)
    return [row | {key: f"{row[key]:.2f}" for key in row if key.endswith("CPU s")} for row in rows]


def _score(name, labels, scores):
    return (mean_absolute_error if STOCK[name].kind == "regression" else roc_auc_score)(labels, scores)
