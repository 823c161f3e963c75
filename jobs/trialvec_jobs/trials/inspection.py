"""What `trialvec inspect trials` prints."""

from collections.abc import Iterator

from trialvec.io.files import Files
from trialvec.io.spreadsheet import to_csv
from trialvec.runtime.errors import UserError
from trialvec.study.groups import GROUPS
from trialvec_jobs.trials import trial_files
from trialvec_jobs.trials.counting import choose, count
from trialvec_jobs.trials.enrolment import Enrolment, enrolment
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of
from trialvec_jobs.trials.trial import Measure, Reason, Trial

MOST_LABELS_SHOWN = 20


def inspect(files: Files, chosen: list[str], as_csv: bool) -> str:
    labels = Labels({})
    source = trial_files.read(files, labels)
    trials = _chosen(source.trials, chosen, files.location) if chosen else source.trials
    if chosen and not as_csv:
        return "".join(f"{line}\n" for trial in trials for line in _explained(trial, labels))
    found = enrolment(trials, labels, filtered=False)
    if as_csv:
        return to_csv(found.table.drop(columns="total"))
    return "".join(f"{line}\n" for line in _summary(source.kind, found))


def _chosen(trials: Iterator[Trial], chosen: list[str], location: str) -> list[Trial]:
    wanted = {nct_id.upper() for cell in chosen for nct_id in cell.replace(",", " ").split()}
    found = [trial for trial in trials if wanted & {trial.nct_id, *trial.former}]
    if missing := wanted - {number for trial in found for number in (trial.nct_id, *trial.former)}:
        raise UserError(f"{location} has no trial {min(missing)}; check the number")
    return found


def _summary(kind: str, found: Enrolment) -> Iterator[str]:
    table = found.table
    yield f"{kind}: {table['nct_id'].nunique():,} trials with counts ({found.attrition.explain('trials')})"
    for attribute, groups in GROUPS.items():
        rows = table[table["attribute"] == attribute]
        losses = found.attrition.explain(f"trials by {attribute}")
        yield f"{attribute}: {rows['nct_id'].nunique():,} trials ({losses})"
        for group in groups:
            counts = rows["count"][rows["group"] == group]
            yield f"  {group}: {counts.sum():,} people in the {len(counts):,} trials where it is known"
    if len(found.unknown_labels):
        yield f"{len(found.unknown_labels):,} labels that no rule knows (see trials.labels); the commonest:"
    for attribute, label, trials in found.unknown_labels.head(MOST_LABELS_SHOWN).itertuples(index=False):
        yield f"  {attribute} {label!r}: {trials:,}"


def _explained(trial: Trial, labels: Labels) -> Iterator[str]:
    yield trial.nct_id + (f" (formerly {', '.join(trial.former)})" if trial.former else "")
    for attribute, groups in GROUPS.items():
        found = choose(trial, attribute, labels)
        if isinstance(found, Reason):
            yield f"  {attribute}: left out, {found}"
        else:
            counts = ", ".join(f"{group} {found[1].get(group, 'unknown')}" for group in groups)
            yield f"  {attribute}: {counts}; of {found[0].size.people}"
        for measure in trial.measures:
            if measure.attribute == attribute and (alone := count(measure, labels)) is not Reason.ABSENT:
                used = not isinstance(found, Reason) and found[0] is measure
                fate = "read" if used else alone if isinstance(alone, Reason) else "another measure was read"
                yield f"    {measure.title!r}: {fate}"
                yield from _rows(measure, labels)


def _rows(measure: Measure, labels: Labels) -> Iterator[str]:
    several = len({row.part for row in measure.rows}) > 1
    for row in measure.rows:
        part = f" in {row.part.strip()!r}" if several else ""
        cells = " ".join(f"{column}={value}" for column, value in (row.values or {}).items())
        people = "no count" if row.people is None else row.people
        reading = labels.read(measure.attribute, row.label)
        known = any(labels.read(attribute, row.label).known for attribute in attributes_of(measure.title))
        said = (
            reading if reading.known else f"no {measure.attribute}" if known else "no rule knows this label"
        )
        yield f"      {row.label!r}{part}{f' [{cells}]' if cells else ''}: {people} -> {said}"
