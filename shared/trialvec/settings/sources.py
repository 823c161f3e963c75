"""Where trials, documents and the vocabulary come from."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from trialvec.settings.paths import IsPath
from trialvec.settings.section import Day, Section, Sourced, one_of
from trialvec.study.groups import ATTRIBUTE_OF

VOCABULARIES = ("terminologies", "icd9-titles")


class Trials(Sourced):
    source: Annotated[str, one_of("registry")] | None = Field(
        None, description="What to download if there is no `path`. By default, the registry."
    )
    until: Day | None = Field(None, description="Leave out trials first submitted on or after this day.")
    labels: dict[str, Annotated[str, one_of(*ATTRIBUTE_OF, "unknown")]] = Field(
        {}, description="Labels of baseline tables and the group of each, ahead of the built-in rules."
    )


class Documents(Sourced):
    source: Annotated[str, one_of("pubmed", "registry")] | None = Field(
        None, description="What to download if there is no `path`. By default, PubMed."
    )
    links: Annotated[str | None, IsPath("links")] = Field(
        None, description="A table that links documents to trials."
    )


class Vocabulary(Sourced):
    source: Annotated[str, one_of(*VOCABULARIES)] | None = Field(
        None,
        description="What to download if there is no `path`. By default, all with `concepts`, "
        "and the titles for `uci-diabetes`.",
    )


def _address(url: str) -> str:
    if not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w./~%+-]*)?", url, re.ASCII):
        raise ValueError("write https://HOST/PATH, with no password and no query")
    return url.rstrip("/")


Url = Annotated[str, AfterValidator(_address)]


class Urls(Section):
    """Where downloads come from. A mirror has the same paths below its address."""

    registry: Url = Field("https://clinicaltrials.gov/api/v2", description="ClinicalTrials.gov's API.")
    pubmed: Url = Field("https://eutils.ncbi.nlm.nih.gov/entrez/eutils", description="NCBI's E-utilities.")
    uci: Url = Field("https://archive.ics.uci.edu", description="For the UCI diabetes records.")
    physionet: Url = Field("https://physionet.org", description="For the MIMIC demos.")
    github: Url = Field("https://raw.githubusercontent.com", description="For the ICD-9 titles.")
    obo: Url = Field("https://purl.obolibrary.org", description="For the Disease Ontology.")
    hcup: Url = Field("https://www.hcup-us.ahrq.gov", description="For the CCS groups.")


class Simulate(Section):
    patients: int = Field(5000, ge=1, le=5_000_000, description="Admitted or not.")
    trials: int = Field(3000, ge=1, le=1_000_000, description="Each has one paper.")
    diseases: int = Field(300, ge=1, le=10_000, description="Those that both trials and patients have.")
    mimic: Annotated[str, one_of("iv", "iii")] = Field("iv", description="The layout of the records.")
    effect: float = Field(1.0, ge=0, description="The size of the planted effect; 0 is none.")
    seed: int = Field(0, ge=0, description="Of every draw.")
