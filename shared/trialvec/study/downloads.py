"""The sources that are downloaded by name, and what exactly each asks for."""

import tomllib
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from trialvec.runtime.task import digest
from trialvec.settings.sources import Urls

FOLDER = "download"  # of a download's artifact: its files, whichever role they are read for
_OPEN_DATA = Path(__file__).with_name("open-data.toml")
_BUNDLES = {"terminologies": ("icd9-titles", "disease-ontology", "ccs-icd9", "ccs-icd10")}

# No module with a contact. Trials are filtered later, where each rule's losses are counted.
_TRIAL_FIELDS = (
    "protocolSection.identificationModule.briefTitle",
    "protocolSection.statusModule",
    "protocolSection.descriptionModule",
    "protocolSection.conditionsModule",
    "protocolSection.designModule",
    "resultsSection.baselineCharacteristicsModule",
)


class Query(BaseModel, frozen=True):
    url: str
    parameters: dict[str, str]


class Release(BaseModel, frozen=True):
    url: str  # of a folder, or of a zip archive
    files: dict[str, str]  # name and SHA-256


class Download(BaseModel, frozen=True):
    """All that decides a download's content. Its task's key holds this and no code, to outlast upgrades."""

    name: str
    registry: Query | None = None
    pubmed: Query | None = None
    releases: tuple[Release, ...] = ()
    day: date | None = None  # on which a live source's snapshot was begun

    @property
    def snapshots(self) -> str:
        """The folder of the store in which each snapshot's day names a file with its task's id."""
        return f"snapshots/{digest(self.model_dump(exclude={'day'}))}"


def download_of(name: str, urls: Urls) -> Download:
    if name == "registry":
        return Download(name=name, registry=_with_results(urls, *_TRIAL_FIELDS))
    if name == "pubmed":
        return Download(
            name=name,
            registry=_with_results(urls, "protocolSection.referencesModule"),
            pubmed=Query(url=urls.pubmed, parameters={"term": "clinicaltrials.gov[si]"}),
        )
    listed = tomllib.loads(_OPEN_DATA.read_text(encoding="utf-8"))
    releases = (listed[part] for part in _BUNDLES.get(name, [name]))
    return Download(
        name=name,
        releases=tuple(
            Release(url=f"{getattr(urls, each['host'])}/{each['path']}", files=each["files"])
            for each in releases
        ),
    )


def _with_results(urls: Urls, *fields: str) -> Query:
    named = ",".join(["protocolSection.identificationModule.nctId", *fields])
    return Query(url=urls.registry, parameters={"aggFilters": "results:with", "fields": named})
