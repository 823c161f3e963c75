"""All that a report says of the audit, read from the run's artifacts."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import RunManifest
from trialvec.study.summaries import RecordsSummary
from trialvec.study.tables import ATTRITION, AUDIT, AUDITED, MATCHES, SHARE_INTERVALS

FEWEST_TRIALS, FEWEST_RANKED = 10, 20


class Changes(NamedTuple):
    run: str
    diseases: pd.DataFrame
    new_trials: pd.DataFrame
    lost_trials: int


class Audit(NamedTuple):
    experiment: Experiment
    simulated: list[str]
    table: pd.DataFrame  # AUDIT and SHARE_INTERVALS
    trials: pd.DataFrame
    records: RecordsSummary | None  # their summary, if the shares of patients are theirs
    matches: pd.DataFrame | None  # if those shares are a user's
    attrition: pd.DataFrame
    changes: Changes | None

    @property
    def compared(self) -> bool:
        return self.records is not None or self.matches is not None


def rows_of(artifact: Callable[[str], Artifact], manifest: RunManifest) -> pd.DataFrame:
    """AUDIT, with no rows where the run has no audit."""
    if not manifest.audit or artifact(manifest.audit).record.skipped:
        return AUDIT.to_arrow(pd.DataFrame(columns=list(AUDIT.columns))).to_pandas()
    return artifact(manifest.audit).table(AUDIT)


def read_audit(
    artifact: Callable[[str], Artifact], experiment: Experiment, manifest: RunManifest, simulated: list[str]
) -> Audit:
    audit = artifact(str(manifest.audit))
    table, trials = audit.table(AUDIT).join(audit.table(SHARE_INTERVALS)), audit.table(AUDITED)
    users = (
        artifact(manifest.prevalence)
        if manifest.prevalence and manifest.prevalence.startswith("prevalence-table/")
        else None
    )
    changed = None
    if manifest.earlier:
        before = artifact(manifest.earlier.audit)
        changed = changes(manifest.earlier.run, before.table(AUDIT), before.table(AUDITED), table, trials)
        if not users and experiment.smallest_count > 1:
            changed = without_earlier_patients(changed)
    stages = [] if experiment.outcomes else [artifact(manifest.trials), artifact(manifest.literature)]
    return Audit(
        experiment,
        simulated,
        table,
        trials,
        records=artifact(manifest.records).summary(RecordsSummary)
        if manifest.prevalence and not users
        else None,
        matches=users.table(MATCHES) if users else None,
        attrition=pd.concat(stage.table(ATTRITION) for stage in [*stages, users, audit] if stage),
        changes=changed,
    )


def without_earlier_patients(found: Changes) -> Changes:
    """Blanks an earlier gap whose share of patients is not today's: the two may differ by one patient."""
    if "gap_before" not in found.diseases:
        return found
    rows = found.diseases.reindex(
        columns=["participant_share_before", "participant_share", "gap_before", "gap"]
    )
    before, after = (rows[f"participant_share{when}"] - rows[f"gap{when}"] for when in ("_before", ""))
    kept = rows["gap_before"].where((before - after).abs() < 1e-12)
    return found._replace(diseases=found.diseases.assign(gap_before=kept))


def overall(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["year"] == "all"]


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """The diseases with enough trials, by gap; or where none has a gap, by the share of participants.

    In a small corpus, enough is as many as the most studied diseases have, and at least two.
    """
    rows = overall(table).query("trials > 1")
    if rows["gap"].notna().any():
        rows = rows.dropna(subset="gap")
    enough = min(FEWEST_TRIALS, rows["trials"].nlargest(FEWEST_RANKED).min())
    return rows[rows["trials"] >= enough].sort_values(["gap", "participant_share", "concept"])


def changes(
    run: str, old: pd.DataFrame, old_trials: pd.DataFrame, new: pd.DataFrame, new_trials: pd.DataFrame
) -> Changes:
    """The diseases whose figures differ, those that gained or lost most trials first."""
    figures = ["trials", "participant_share", "gap"]
    before, after = (overall(table).set_index("concept")[["disease", *figures]] for table in (old, new))
    before, after = before.align(after, axis=0)
    names = after["disease"].fillna(before["disease"])
    before, after = (side[figures].fillna({"trials": 0}).astype({"trials": int}) for side in (before, after))
    differs = ((before - after).abs() > 1e-12) | (before.isna() != after.isna())
    both = before.add_suffix("_before").join(after).assign(disease=names)[differs.any(axis=1)]
    order = (both["trials"] - both["trials_before"]).abs().sort_values(ascending=False, kind="stable").index
    columns = ["disease", *(name + when for name in figures for when in ("_before", ""))]
    return Changes(
        run,
        both.loc[order, columns].dropna(axis=1, how="all"),
        new_trials[~new_trials["nct_id"].isin(old_trials["nct_id"])],
        len(set(old_trials["nct_id"]) - set(new_trials["nct_id"])),
    )
