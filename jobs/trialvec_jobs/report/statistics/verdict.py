"""Whether the gain is real: the claims that a run can make, and the first that holds."""

from typing import NamedTuple

import numpy as np

from trialvec.study.arms import ARMS, BASELINE, BESIDE, CONTROLS, FLOOR, RIVALS, TREATMENT
from trialvec_jobs.report.statistics.difference import ALPHA, Difference, Scores, difference

FEWEST_SEEDS, FEWEST_PATIENTS, FEWEST_EVENTS = 3, 50, 20
POWER = 0.8
DECISIVE = (
    *((TREATMENT, rival) for rival in RIVALS),
    *((control, BASELINE) for control in CONTROLS),
    (BASELINE, FLOOR),
)
PAIRS = (*DECISIVE, (TREATMENT, FLOOR), *((arm, other) for other in BESIDE for arm in (TREATMENT, BASELINE)))
_EVERY_CONTROL = "both controls" if len(CONTROLS) == 2 else "every control"

Pair = tuple[str, str]


class Evidence(NamedTuple):
    """One outcome and embedding: its primary estimator and metric, in the target group."""

    gains: dict[Pair, Difference]  # signed so that above zero, the first arm is better
    margin: float
    seeds: int
    patients: int
    events: int | None  # of the rarer class; None where a number is predicted
    embedded: float  # the share of examples with any embedded text
    obstacle: str | None = None  # why there is nothing to judge
    unit: str = "test patients"  # what `patients` counts


class Verdict(NamedTuple):
    verdict: str
    reason: str
    p_adjusted: float = np.nan
    detectable: float = np.nan


def differences(arms: dict[str, Scores]) -> dict[Pair, Difference]:
    return {
        (arm, against): difference(arms[arm], arms[against], one_deal=ARMS[against].dealt)
        for arm, against in PAIRS
        if arm in arms and against in arms
    }


def holm(p_values: list[float] | np.ndarray) -> np.ndarray:
    """A missing p-value stays missing, and is not counted. (statsmodels' collects garbage at every call.)"""
    adjusted = np.array(p_values, dtype=float)
    rising = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[rising] = np.maximum.accumulate(adjusted[rising] * np.arange(len(rising), 0, -1)).clip(max=1)
    return adjusted


def verdicts(study: list[Evidence]) -> list[Verdict]:
    """One for each outcome and embedding. Holm's correction runs over those that can be judged."""
    obstacles = [obstacle(evidence) for evidence in study]
    claims = {place: _claims(study[place]) for place, why in enumerate(obstacles) if not why}
    adjusted = {
        claim: dict(zip(claims, holm([found[claim] for found in claims.values()]), strict=True))
        for claim in REASONS
    }

    def judged(place: int) -> Verdict:
        evidence = study[place]
        smallest = detectable(evidence, ALPHA / len(claims))
        for claim, reason in REASONS.items():
            if adjusted[claim][place] < ALPHA:
                return Verdict(claim, reason, float(adjusted[claim][place]), smallest)
        return Verdict("inconclusive", _why_open(evidence, claims[place]), detectable=smallest)

    return [Verdict("inconclusive", why) if why else judged(place) for place, why in enumerate(obstacles)]


# In the order in which they are tried.
REASONS = {
    "no difference": f"weighted is within the margin of neutral and of {_EVERY_CONTROL}, "
    "and neutral beats none",
    "helps": f"weighted is better than neutral and than {_EVERY_CONTROL}",
    "harms": f"weighted is worse than neutral and than {_EVERY_CONTROL}",
    "explained by controls": "weighted beats neutral, but so does a control, "
    "and the lead over that control is below the margin",
}


def _claims(evidence: Evidence) -> dict[str, float]:
    """A claim's p-value is the largest of those that it rests on."""
    gains, margin = evidence.gains, evidence.margin
    leads = [gains[TREATMENT, rival] for rival in RIVALS]
    # Any control may explain the gain. Each p-value is twice a one-sided one, which pays for two tries.
    explained = max(1, len(CONTROLS) / 2) * min(
        max(gains[control, BASELINE].p_above(0), gains[TREATMENT, control].p_below(margin))
        for control in CONTROLS
    )
    return {
        "no difference": max(_p_sensitive(evidence), _p_within_margin(evidence)),
        "helps": max(lead.p_above(0) for lead in leads),
        "harms": max(lead.p_below(0) for lead in leads),
        "explained by controls": max(gains[TREATMENT, BASELINE].p_above(0), explained),
    }


def _p_sensitive(evidence: Evidence) -> float:
    """That the embedding matters at all, so that the run could have seen an effect."""
    gain = evidence.gains.get((BASELINE, FLOOR))
    return gain.p_above(0) if gain else 1.0


def _p_within_margin(evidence: Evidence) -> float:
    leads = [evidence.gains[TREATMENT, rival] for rival in RIVALS]
    return max(max(lead.p_above(-evidence.margin), lead.p_below(evidence.margin)) for lead in leads)


def too_few(patients: int, events: int | None, seeds: int, unit: str) -> str:
    """What would leave a run without a verdict, whatever its results. Empty if nothing would."""
    found = [
        patients < FEWEST_PATIENTS and f"fewer than {FEWEST_PATIENTS} {unit} in the group",
        events is not None
        and events < FEWEST_EVENTS
        and f"fewer than {FEWEST_EVENTS} events, or non-events, in the group",
        seeds < FEWEST_SEEDS and f"fewer than {FEWEST_SEEDS} embedding seeds",
    ]
    return "; ".join(reason for reason in found if reason)


def obstacle(evidence: Evidence) -> str | None:
    missing = [rival for rival in RIVALS if (TREATMENT, rival) not in evidence.gains]
    if why := evidence.obstacle or too_few(evidence.patients, evidence.events, evidence.seeds, evidence.unit):
        return why
    if missing:
        return f"weighted was not compared with {' or '.join(missing)}"
    return None if evidence.embedded else "no example of the group has embedded text"


def _why_open(evidence: Evidence, claims: dict[str, float]) -> str:
    claim = min(claims, key=claims.__getitem__)
    if claims[claim] < ALPHA:
        return f"'{claim}' would hold for this outcome alone, but not after Holm's correction"
    if _p_within_margin(evidence) < ALPHA:
        return (
            f"weighted is within the margin of neutral and of {_EVERY_CONTROL}, but neutral is not shown "
            "to beat none, so the run may be blind to embeddings"
        )
    if evidence.gains[TREATMENT, BASELINE].p_above(0) < ALPHA:
        return "weighted beats neutral, but it is not shown whether the controls explain that"
    if evidence.gains[TREATMENT, BASELINE].p_below(0) < ALPHA:
        return f"weighted is worse than neutral, but is not shown to be worse than {_EVERY_CONTROL}"
    if differing := [control for control in CONTROLS if evidence.gains[TREATMENT, control].p_value < ALPHA]:
        return f"weighted differs from {' and '.join(differing)}, but is not shown to differ from neutral"
    return "the intervals are too wide to show either an effect or its absence"


def detectable(evidence: Evidence, alpha: float) -> float:
    """The true lead over all its rivals at which a run this noisy says `helps` 80% of the time."""
    leads = [evidence.gains[TREATMENT, rival] for rival in RIVALS]
    rng, draws = np.random.default_rng(0), 10_000
    # The leads share the weighted arm, which makes half of each one's noise.
    noise = (rng.standard_normal(draws) + rng.standard_normal((len(leads), draws))) / np.sqrt(2)
    noise *= np.array([lead.error for lead in leads])[:, None]
    freedom = np.minimum([lead.freedom for lead in leads], 1e6)[:, None]
    widths = np.array([lead.half_width(alpha) for lead in leads])[:, None]
    widths = widths * np.sqrt(rng.chisquare(freedom, noise.shape) / freedom)
    needed = (widths - noise).max(axis=0)
    if _p_sensitive(evidence) < alpha:  # a smaller lead would then be `no difference`
        needed = np.maximum(needed, (evidence.margin - widths - noise).min(axis=0))
    return float(np.quantile(needed, POWER))
