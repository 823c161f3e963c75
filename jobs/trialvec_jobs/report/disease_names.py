"""Results by disease, with each one's name and its shares in the audit."""

from collections.abc import Callable

import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.study.manifest import RunManifest
from trialvec.study.tables import CONCEPTS, DISEASES
from trialvec_jobs.report.audit import overall, rows_of

FEWEST_DOCUMENTS = 10  # of a disease, for results of its own


def with_names(
    artifact: Callable[[str], Artifact], manifest: RunManifest, scored: pd.DataFrame
) -> pd.DataFrame:
    """The diseases that enough documents mention, the most mentioned first."""
    if scored.empty or not (manifest.concepts and manifest.codes):
        return scored
    concepts = artifact(manifest.concepts).table(CONCEPTS).query("documents >= @FEWEST_DOCUMENTS")
    named = artifact(manifest.codes).table(DISEASES).reset_index(names="text").merge(concepts)
    shares = overall(rows_of(artifact, manifest))[["concept", "participant_share", "patient_share"]]
    named = named.merge(shares, how="left")
    table = (
        named.merge(scored, on="text").drop(columns=["text", "concept"]).rename(columns={"name": "disease"})
    )
    return table.sort_values(["documents", "disease"], ascending=[False, True], ignore_index=True)
