"""Time and memory of the report's statistics: 17 estimators, 5 arms and 5 seeds, on made-up predictions.

python benchmarks/analysis.py [--rows 50000]
"""

import argparse
import resource
import time
from itertools import product

import numpy as np
import pandas as pd

from trialvec.study.groups import GROUPS
from trialvec.study.outcomes import OUTCOMES
from trialvec_jobs.report.disclosure.samples import Guard
from trialvec_jobs.report.statistics.analysis import COLUMNS, Analysis, Fitted
from trialvec_workflows.plan.experiments import load


def fitted(experiment, outcome, estimator, rows, rng):
    cluster = np.sort(rng.integers(0, rows, rows))
    binary = OUTCOMES[outcome].kind == "classification"
    label = 1.0 * (rng.random(rows) < 0.2) if binary else rng.exponential(4, rows)
    test = pd.DataFrame(
        {"cluster": cluster, "label": label, "group_race": rng.choice(GROUPS["race"], rows)[cluster]}
    )

    def run():
        score = label + rng.standard_normal(rows)
        risk = 1 / (1 + np.exp(-score)) if binary else np.nan
        return pd.DataFrame(
            {"score": score, "predicted": 1.0 * (score > 1), "probability": risk, "embedded": True}
        )

    arms = {
        ("none" if arm == "none" else "fasttext", arm): [[run()] for _ in range(experiment.seeds.embedding)]
        for arm in experiment.arms
    }
    return Fitted(outcome, estimator.name, test, arms, Guard())


def measure(rows):
    """Seconds, with the making of the predictions left out, and the number of comparisons."""
    experiment = load("race-fasttext", ["outcomes=los,readmission"]).experiments[""]
    analysis, rng, seconds = Analysis(experiment), np.random.default_rng(0), 0.0
    for outcome, estimator in product(experiment.outcomes, experiment.estimators):
        if estimator.kind == OUTCOMES[outcome].kind:
            predictions = fitted(experiment, outcome, estimator, rows, rng)
            seconds -= time.perf_counter()
            analysis.add(predictions)
            seconds += time.perf_counter()
    seconds -= time.perf_counter()
    tables = {name: analysis.table(name) for name in COLUMNS} | {"verdicts": analysis.verdicts({})}
    return seconds + time.perf_counter(), len(tables["comparisons"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000)
    rows = parser.parse_args().rows
    print("| test rows | comparisons | seconds | peak MB |\n|---|---|---|---|")
    for size in (rows // 10, rows):
        seconds, comparisons = measure(size)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"| {size:,} | {comparisons:,} | {seconds:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
