"""Telling the kind of a source of trials from its files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trialvec.io.files import Files
from trialvec.io.registry import study_files
from trialvec_jobs.trials import aact, api, former, table
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.trial import Trial


class ReadTrials(NamedTuple):
    kind: str
    trials: Iterator[Trial]
    notes: Sequence[str] = ()  # complete once the trials have been read


def read(files: Files, labels: Labels) -> ReadTrials:
    if files.find("baseline_measurements") or (len(files.all) > 1 and files.find("studies")):
        lacking = f"The export had no table {former.TABLE}, so papers were not linked by former NCT numbers."
        notes = [] if files.find(former.TABLE) else [lacking]
        return ReadTrials("AACT", former.with_former_numbers(aact.read(files, labels, notes), files), notes)
    if not files.find("enrolment") and (found := study_files(files)):
        return ReadTrials("ClinicalTrials.gov API v2", api.read(found, labels))
    notes = ["A plain table has no study type, status or date, so trials were not filtered by them."]
    trials = table.read(files.table("enrolment", "AACT's tables or API v2 JSON"), labels, notes)
    return ReadTrials("plain table", former.with_former_numbers(trials, files), notes)
