"""The sources that are downloaded by name, and what exactly each asks for."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Any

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
_FORMER_NUMBERS = "protocolSection.identificationModule.nctIdAliases"


class Query(BaseModel, frozen=True):
    url: str
    parameters: dict[str, str]


class DataRelease(BaseModel, frozen=True):
    url: str  # of a folder, or of a zip archive
    files: dict[str, str]  # name and SHA-256


class AnyEdition(BaseModel, frozen=True):
    """What every edition of a table of codes has."""

    columns: tuple[str, ...]
    fewest_codes: int
    samples: dict[str, str]


class Download(BaseModel, frozen=True):
    """All that decides a download's content. Its task's key holds this and no code, to outlast upgrades."""

    name: str
    registry: Query | None = None
    pubmed: Query | None = None
    releases: tuple[DataRelease, ...] = ()
    day: date | None = None  # on which a live source's snapshot was begun

    @property
    def snapshots(self) -> str:
        """The folder of the store in which each snapshot's day names a file with its task's id."""
        return f"snapshots/{digest(self.model_dump(exclude={'day'}))}"

    @property
    def has_former_numbers(self) -> bool:
        return self.registry is not None and _FORMER_NUMBERS in self.registry.parameters["fields"]

    def forms(self) -> list["Download"]:
        """This download, and then as earlier releases asked for it. Their snapshots cannot be had again."""
        if not (self.registry and self.has_former_numbers):
            return [self]
        fields = self.registry.parameters["fields"].replace(f",{_FORMER_NUMBERS}", "")
        earlier = Query(url=self.registry.url, parameters=self.registry.parameters | {"fields": fields})
        return [self, self.model_copy(update={"registry": earlier})]


def download_of(name: str, urls: Urls) -> Download:
    if name == "registry":
        return Download(name=name, registry=_with_results(urls, *_TRIAL_FIELDS, _FORMER_NUMBERS))
    if name == "pubmed":
        return Download(
            name=name,
            registry=_with_results(urls, "protocolSection.referencesModule"),
            pubmed=Query(url=urls.pubmed, parameters={"term": "clinicaltrials.gov[si]"}),
        )
    releases = (_open_data()[part] for part in _BUNDLES.get(name, [name]))
    return Download(
        name=name,
        releases=tuple(
            DataRelease(url=f"{getattr(urls, each['host'])}/{each['path']}", files=each["files"])
            for each in releases
        ),
    )


def any_edition(name: str) -> AnyEdition | None:
    """None for a file that must have its hash."""
    found = _open_data()["any-edition"].get(name)
    return AnyEdition(**found) if found else None


def _open_data() -> dict[str, Any]:
    return tomllib.loads(_OPEN_DATA.read_text(encoding="utf-8"))


def _with_results(urls: Urls, *fields: str) -> Query:
    named = ",".join(["protocolSection.identificationModule.nctId", *fields])
    return Query(url=urls.registry, parameters={"aggFilters": "results:with", "fields": named})
