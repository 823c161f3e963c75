"""From a source's records to the documents that stand, and the trials that each is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from trialvec.study.attrition import Attrition
from trialvec_jobs.literature.document import Deletion, Document

# AACT's names for literature that a trial cites, which is seldom about the trial.
_BACKGROUND = ("background", "reference")
_REPLACED = "replaced by a later version"


class Linker(NamedTuple):
    links: dict[str, set[str]]  # from a table of links, beside the trials that documents name
    enrolled: set[str] | None  # the trials with enrolment; None keeps every document
    renumbered: Mapping[str, str] = {}  # the present number of a trial, by a former one

    def trials(self, doc_id: str, named: tuple[str, ...]) -> list[str]:
        found = self.links.get(doc_id, set()).union(map(self.renumbered.get, named, named))
        return sorted(found if self.enrolled is None else found & self.enrolled)

    def wanted(self, doc_id: str, named: tuple[str, ...]) -> bool:
        return self.enrolled is None or bool(self.trials(doc_id, named))


def links_of(table: pd.DataFrame, renumbered: Mapping[str, str], attrition: Attrition) -> dict[str, set[str]]:
    table = table.assign(nct_id=[renumbered.get(number, number) for number in table["nct_id"].tolist()])
    table = attrition.drop(
        "links", "no document or trial", table, (table["doc_id"] == "") | (table["nct_id"] == "")
    )
    table = attrition.drop("links", "background citation", table, table["kind"].str.lower().isin(_BACKGROUND))
    table = attrition.drop("links", "listed twice", table, table.duplicated(["doc_id", "nct_id"]))
    links = defaultdict(set)
    for doc_id, nct_id in zip(table["doc_id"].tolist(), table["nct_id"].tolist(), strict=True):
        links[doc_id].add(nct_id)
    return dict(links)


def count_unused(linker: Linker, kept: set[str], attrition: Attrition) -> None:
    enrolled = {doc_id: len(linker.trials(doc_id, ())) for doc_id in linker.links}
    attrition.remove(
        "links", "trial has no enrolment", sum(map(len, linker.links.values())) - sum(enrolled.values())
    )
    absent = sum(links for doc_id, links in enrolled.items() if doc_id not in kept)
    attrition.remove("links", "document is absent or left out", absent)


def documents_of(
    records: Iterable[Document | Deletion], linker: Linker, attrition: Attrition
) -> pd.DataFrame:
    """`doc_id`, `year`, `text`, and a list of trials as `nct_id`. Only wanted documents stay in memory."""
    # None is a version that is not wanted. It is remembered only if it could hide an older one.
    versions: dict[str, dict[int, Document | None]] = {}
    read, removed = 0, Counter[str]()
    for record in records:
        held = versions.pop(record.doc_id, {})
        for version in list(held) if record.version is None else [record.version]:
            if held.pop(version, None):
                removed["deleted" if isinstance(record, Deletion) else _REPLACED] += 1
        if isinstance(record, Document):
            read += 1
            if linker.wanted(record.doc_id, record.trials):
                held[record.version] = record
            else:
                linked = record.trials or record.doc_id in linker.links
                removed["linked only to trials with no enrolment" if linked else "linked to no trial"] += 1
                if record.version > 1:
                    held[record.version] = None
        if held:
            versions[record.doc_id] = held
    kept = {doc_id: newest for doc_id, held in versions.items() if (newest := held[max(held)])}
    if older := sum(bool(each) for held in versions.values() for each in held.values()) - len(kept):
        removed[_REPLACED] += older
    attrition.start("documents", read)
    for rule in sorted(removed):
        attrition.remove("documents", rule, removed[rule])
    found = pd.DataFrame(_rows(kept, linker), columns=["doc_id", "nct_id", "year", "text", "retracted"])
    found = attrition.drop("documents", "retracted, or a notice of retraction", found, found["retracted"])
    return found.drop(columns="retracted").astype({"year": "Int16"})


def _rows(documents: dict[str, Document], linker: Linker) -> Iterator[tuple[object, ...]]:
    for doc_id in sorted(documents):
        _, named, year, text, retracted, _ = documents[doc_id]
        yield doc_id, linker.trials(doc_id, named), year, text, retracted
