"""Studies in the JSON of ClinicalTrials.gov's API, version 2."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from trialvec.io.files import File
from trialvec.io.registry import read_studies
from trialvec_jobs.trials.baseline import Baseline, Reported, is_participants, measures
from trialvec_jobs.trials.labels import Labels
from trialvec_jobs.trials.rules import attributes_of, is_people
from trialvec_jobs.trials.trial import Registration, Trial

Json = dict[str, Any]


def read(files: list[File], labels: Labels) -> Iterator[Trial]:
    return read_studies(files, partial(trial_of, labels=labels))


def trial_of(nct_id: str, study: Json, labels: Labels) -> Trial:
    status, design = (study["protocolSection"].get(name, {}) for name in ("statusModule", "designModule"))
    submitted = status.get("studyFirstSubmitDate")
    registration = Registration.of(
        design.get("studyType", ""),
        status.get("overallStatus", ""),
        date.fromisoformat(submitted) if submitted else None,
        str(status.get("lastUpdateSubmitDate", "")),
    )
    module = study.get("resultsSection", {}).get("baselineCharacteristicsModule", {})
    denominators = sorted(module.get("denoms", []), key=lambda found: not is_participants(found["units"]))
    sizes = (found.get("counts", []) for found in denominators if is_people(found["units"]))
    baseline = Baseline(
        {group["id"]: group.get("title", "") for group in module.get("groups", [])},
        _values(next(sizes, [])),
        str(design.get("enrollmentInfo", {}).get("count", "")),
        [_reported(found) for found in module.get("measures", []) if attributes_of(found.get("title", ""))],
    )
    former = study["protocolSection"]["identificationModule"].get("nctIdAliases") or ()
    return Trial(nct_id, measures(baseline, labels), registration, tuple(map(str.upper, former)))


def _reported(measure: Json) -> Reported:
    rows = [
        (row.get("title", ""), category.get("title", ""), _values(category.get("measurements", [])))
        for row in measure.get("classes", [])
        for category in row.get("categories", [])
    ]
    return Reported(measure["title"], measure.get("paramType", ""), measure.get("unitOfMeasure", ""), rows)


def _values(cells: list[Json]) -> dict[str, str]:
    return {cell["groupId"]: str(cell.get("value", "")) for cell in cells}
