"""How often the verdict is wrong, on simulated predictions whose truth is known.

python benchmarks/calibration.py [--sets 1000]
"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import mannwhitneyu

from trialvec.study.arms import RIVALS
from trialvec_jobs.report.disclosure.samples import Guard
from trialvec_jobs.report.statistics.metrics import METRIC
from trialvec_jobs.report.statistics.scores import samples, score
from trialvec_jobs.report.statistics.verdict import Evidence, differences, verdicts

PATIENTS, SEEDS = 400, 5


class Scale(NamedTuple):
    usual: float  # the metric of an arm with an embedding
    seed_noise: float  # the spread between seeds of an embedding's true metric
    margin: float


SCALES = {"mae": Scale(2.0, 0.03, 0.05), "auroc": Scale(0.72, 0.008, 0.01)}


class World:
    """Patients with two stays on average. Every prediction's error has unit variance before it is scaled, and
    parts that follow the patient, the stay, the arm and the seed; so each model's true metric is known."""

    def __init__(self, metric, rng):
        self.metric, self.rng = metric, rng
        self.patient = np.repeat(np.arange(PATIENTS), rng.geometric(0.5, PATIENTS))
        risk = self.noise()
        self.labels = 1.0 * (risk > 0.7) if metric == "auroc" else 4 + risk
        self.common = self.noise()
        test = pd.DataFrame({"cluster": self.patient, "label": self.labels, "group_race": "black"})
        self.sample = samples(test, "black", Guard())["black"]

    def noise(self):
        of_patient = self.rng.standard_normal(PATIENTS)[self.patient]
        return (of_patient + self.rng.standard_normal(len(self.patient))) / np.sqrt(2)

    def errors(self, of_arm):
        return np.sqrt(0.9) * self.common + np.sqrt(0.05) * of_arm + np.sqrt(0.05) * self.noise()

    def predictions(self, gain, errors):
        """Of a model whose true metric is better than the usual one by `gain`."""
        truth = SCALES[self.metric].usual + METRIC[self.metric].better * gain
        if self.metric == "auroc":
            return pd.DataFrame({"score": np.sqrt(2) * ndtri(truth) * self.labels + errors})
        return pd.DataFrame({"score": self.labels + truth * np.sqrt(np.pi / 2) * errors})

    def arm(self, gains):
        of_arm, spread = self.noise(), SCALES[self.metric].seed_noise
        runs = [[self.predictions(self.rng.normal(gain, spread), self.errors(of_arm))] for gain in gains]
        return score(runs, self.sample, self.metric)

    def five_refits(self, gain):
        """The race paper's design: one embedding, and five estimator seeds that each add a little noise."""
        gain, errors = self.rng.normal(gain, SCALES[self.metric].seed_noise), self.errors(self.noise())
        refits = [self.predictions(gain, np.sqrt(0.99) * errors + 0.1 * self.noise()) for _ in range(5)]
        return score([refits], self.sample, self.metric).runs[0]


def one_set(metric, deal_noise, effect, rng):
    """`weighted` is one more deal, plus the effect. Its luck is real against `neutral` and `matched`."""
    world, scale = World(metric, rng), SCALES[metric]
    luck, *deals = rng.normal(0, deal_noise * scale.seed_noise, 1 + SEEDS)
    gains = {"neutral": 0, "matched": 0, "weighted": luck + effect, "none": -20 * scale.seed_noise}
    arms = {arm: world.arm([gain] * SEEDS) for arm, gain in gains.items()} | {"shuffled": world.arm(deals)}
    found = {pair: gain.times(METRIC[metric].better) for pair, gain in differences(arms).items()}
    events = int(world.labels.sum()) if metric == "auroc" else None
    (verdict,) = verdicts([Evidence(found, scale.margin, SEEDS, PATIENTS, events, 1.0)])
    truth = {"neutral": luck + effect, "matched": luck + effect, "shuffled": effect}
    intervals = {rival: found["weighted", rival].interval for rival in RIVALS}
    return {
        "claims": verdict.verdict in ("helps", "harms"),
        "helps": verdict.verdict == "helps",
        "detectable": verdict.detectable,
        "mann_whitney": mannwhitneyu(world.five_refits(luck + effect), world.five_refits(0)).pvalue < 0.05,
    } | {rival: low <= truth[rival] <= high for rival, (low, high) in intervals.items()}


def rates(metric, deal_noise, sets, seed=0):
    """Shares over sets with no effect, and `power` over as many with the effect called detectable."""
    rng = np.random.default_rng([seed, deal_noise])
    null = pd.DataFrame([one_set(metric, deal_noise, 0, rng) for _ in range(sets)])
    effect = null["detectable"].median()
    power = np.mean([one_set(metric, deal_noise, effect, rng)["helps"] for _ in range(sets)])
    return null.mean().to_dict() | {"power": power}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    columns = {
        "claims": "`helps` or `harms`",
        "mann_whitney": "Mann-Whitney p < 0.05",
        **{rival: f"covers, against `{rival}`" for rival in RIVALS},
        "power": "`helps` at the detectable effect",
    }
    print("| metric | deal noise |", " | ".join(columns.values()), "|\n" + "|---" * (2 + len(columns)) + "|")
    for metric in SCALES:
        for deal_noise in (0, 1, 2):
            found = rates(metric, deal_noise, options.sets, options.seed)
            shares = " | ".join(f"{found[column]:.1%}" for column in columns)
            print(f"| {METRIC[metric].title} | {deal_noise}x | {shares} |", flush=True)


if __name__ == "__main__":
    main()
