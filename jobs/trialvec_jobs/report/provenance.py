"""What a run was made from, and how long it took."""

import platform
from collections import defaultdict
from importlib import metadata
from typing import Any

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.code import Code
from trialvec.runtime.stages import STAGES
from trialvec.runtime.task import Record
from trialvec.settings.estimators import Seeds
from trialvec.study.summaries import DownloadSummary


def provenance(
    seeds: Seeds, code: dict[str, Code], artifacts: list[Artifact], simulated: list[str]
) -> dict[str, Any]:
    by_stage = defaultdict(list)
    for artifact in artifacts:
        by_stage[artifact.id.partition("/")[0]].append(artifact.record)
    libraries = {name: version for job in sorted(code) for name, version in code[job].libraries.items()}
    downloads = [
        artifact.summary(DownloadSummary) for artifact in artifacts if artifact.id.startswith("download/")
    ]
    hashes = dict(sorted(file for download in downloads for file in download.sha256.items()))
    return {
        **({"downloaded_files": hashes} if hashes else {}),
        "simulated": simulated,
        "versions": {"trialvec": metadata.version("trialvec"), "python": platform.python_version()}
        | libraries,
        "source_hashes": {job: code[job].source for job in sorted(code)},
        "seeds": {kind: list(range(count)) for kind, count in seeds},
        "stages": {stage: _work(by_stage[stage]) for stage in STAGES if stage in by_stage},
    }


def _work(records: list[Record]) -> dict[str, float]:
    """The times are those of the attempts that made the artifacts, in whichever run that was."""
    made = {record.prefix: record for record in records}.values()
    return {
        "tasks": len(records),
        "reused": sum(record.reused for record in records),
        "seconds": round(sum(record.seconds for record in made), 2),
        "cpu_seconds": round(sum(record.cpu_seconds for record in made), 2),
    }
