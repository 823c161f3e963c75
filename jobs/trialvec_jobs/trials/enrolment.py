"""From trials to the enrolment table, with what was left out and why."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import pandas as pd

from trialvec.study.attrition import Attrition
from trialvec.study.groups import GROUPS
from trialvec.study.tables import ENROLMENT, UNKNOWN_LABELS
from trialvec_jobs.trials.counting import choose
from trialvec_jobs.trials.former import former_numbers
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of, rank
from trialvec_jobs.trials.trial import Reason, Registration, Trial


class Enrolment(NamedTuple):
    table: pd.DataFrame
    unknown_labels: pd.DataFrame
    attrition: Attrition
    former_numbers: pd.DataFrame


class Counted(NamedTuple):
    """All that is kept of a trial."""

    nct_id: str
    former: tuple[str, ...]
    registration: Registration | None
    rows: list[tuple[str, str, str, int, int]]
    left_out: tuple[tuple[str, Reason], ...]
    unknown: tuple[tuple[str, str], ...]


def enrolment(
    trials: Iterable[Trial], labels: Labels, *, filtered: bool, until: date | None = None
) -> Enrolment:
    """With `filtered`, only completed interventional trials that were first submitted before `until`."""
    read, latest = 0, dict[str, Counted]()
    for trial in trials:
        read += 1
        old, new = trial.nct_id in latest and latest[trial.nct_id].registration, trial.registration
        if not (old and new and old.updated > new.updated):
            latest[trial.nct_id] = _counted(trial, labels)
    attrition, kept = Attrition(), [latest[nct_id] for nct_id in sorted(latest)]
    attrition.start("trials", read)
    if read > len(kept):
        attrition.remove("trials", "an earlier copy of a trial", read - len(kept))
    if filtered:
        kept = _eligible(kept, until, attrition)
    attrition.remove("trials", "no counts of any attribute", sum(not trial.rows for trial in kept))

    left_out = Counter(pair for trial in kept for pair in trial.left_out)
    for attribute in GROUPS:
        attrition.start(f"trials by {attribute}", len(kept))
        for reason in Reason:
            if left_out[attribute, reason]:
                attrition.remove(f"trials by {attribute}", reason.value, left_out[attribute, reason])
    unknown = Counter(pair for trial in kept for pair in trial.unknown)
    return Enrolment(
        pd.DataFrame([row for trial in kept for row in trial.rows], columns=list(ENROLMENT.columns)),
        pd.DataFrame(
            sorted(((*pair, n) for pair, n in unknown.items()), key=lambda row: (-row[2], row)),
            columns=list(UNKNOWN_LABELS.columns),
        ),
        attrition,
        former_numbers({trial.nct_id: trial.former for trial in kept if trial.rows}),
    )


def _counted(trial: Trial, labels: Labels) -> Counted:
    rows, left_out = [], []
    for attribute in GROUPS:
        found = choose(trial, attribute, labels)
        if isinstance(found, Reason):
            left_out.append((attribute, found))
        else:
            measure, counts = found
            rows += [(trial.nct_id, attribute, group, n, measure.size.people) for group, n in counts.items()]
    unknown = {
        (measure.attribute, row.label)
        for measure in trial.measures
        if not measure.unusable and not rank(measure.title, measure.attribute).borrowed
        for row in measure.rows
        if not any(labels.read(attribute, row.label).known for attribute in attributes_of(measure.title))
    }
    return Counted(trial.nct_id, trial.former, trial.registration, rows, tuple(left_out), tuple(unknown))


def _eligible(trials: list[Counted], until: date | None, attrition: Attrition) -> list[Counted]:
    def broken(found: Registration) -> dict[str, bool]:
        rules = {"not interventional": not found.interventional, "not completed": not found.completed}
        if until:
            rules["no date of first submission"] = found.submitted is None
            rules[f"first submitted on or after {until}"] = (found.submitted or until) >= until
        return rules

    if not trials or trials[0].registration is None:
        return trials
    for rule in broken(trials[0].registration):
        kept = [trial for trial in trials if trial.registration and not broken(trial.registration)[rule]]
        attrition.remove("trials", rule, len(trials) - len(kept))
        trials = kept
    return trials
