"""What a run was made from, and how long it took."""

import platform
from collections import defaultdict
from importlib import metadata
from typing import Any

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.code import Code
from trialvec.runtime.stages import STAGES
from trialvec.settings.estimators import Seeds


def provenance(
    seeds: Seeds, code: dict[str, Code], artifacts: list[Artifact], simulated: list[str]
) -> dict[str, Any]:
    by_stage = defaultdict(list)
    for artifact in artifacts:
        by_stage[artifact.id.partition("/")[0]].append(artifact.record)
    libraries = {name: version for job in sorted(code) for name, version in code[job].libraries.items()}
    return {
        "simulated": simulated,
        "versions": {"trialvec": metadata.version("trialvec"), "python": platform.python_version()}
        | libraries,
        "source_hashes": {job: code[job].source for job in sorted(code)},
        "seeds": {kind: list(range(count)) for kind, count in seeds},
        # Of the attempts that made the artifacts, in whichever run that was.
        "stages": {
            stage: {
                "tasks": len(by_stage[stage]),
                "seconds": round(sum(record.seconds for record in by_stage[stage]), 2),
                "cpu_seconds": round(sum(record.cpu_seconds for record in by_stage[stage]), 2),
            }
            for stage in STAGES
            if stage in by_stage
        },
    }
