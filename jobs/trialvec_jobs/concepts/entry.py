"""The stages `concepts` for the documents, `codes` for the records, and `prevalence-table`."""

from collections.abc import Iterator

import pandas as pd

from trialvec.io.files import File, Files
from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.study.attrition import Attrition
from trialvec.study.summaries import CodesSummary, ConceptsSummary
from trialvec.study.tables import (
    ATTRITION,
    CODES,
    CONCEPTS,
    DISEASES,
    DOCUMENTS,
    KINDS,
    LINKS,
    MATCHES,
    PREVALENCE,
    TEXTS,
)
from trialvec_jobs.concepts.codes import Coder
from trialvec_jobs.concepts.mentions import Matcher
from trialvec_jobs.concepts.metamap import read_phrases
from trialvec_jobs.concepts.prevalence import Diseases, by_concept, read_rows
from trialvec_jobs.concepts.record_texts import in_concepts
from trialvec_jobs.concepts.spellings import Spellings, spellings
from trialvec_jobs.concepts.vocabulary import Terminology, read_vocabulary


def concepts(job: Job) -> None:
    files, literature = job.files("vocabulary"), job.input("documents")
    vocabulary, documents = read_vocabulary(files), literature.table(DOCUMENTS)
    texts, lengths, found = [], [], []
    matchers = _matchers(documents["doc_id"].tolist(), vocabulary, _metamap(files))
    for text, matcher in zip(documents["text"].tolist(), matchers, strict=True):
        tokens, mentioned = matcher.replace(text)
        texts.append(" ".join(tokens))
        lengths.append(len(tokens))
        found.append(mentioned)
    names = vocabulary.titles()
    mentions = documents[["doc_id"]].assign(concept=found).explode("concept")
    mentions = mentions[mentions["concept"].isin(names)]  # MetaMap also finds what is no disease
    counts = mentions.groupby("concept").size().reset_index(name="documents")
    job.write(DOCUMENTS, documents.assign(text=texts, tokens=lengths))
    job.write(LINKS, literature.table(LINKS))
    job.write(CONCEPTS, counts.assign(name=counts["concept"].map(names)))
    kinds = pd.Series(vocabulary.broader, dtype=object).explode().rename_axis("concept").rename("broader")
    job.write(KINDS, kinds[kinds.isin(counts["concept"])].reset_index().sort_values(["concept", "broader"]))
    summary = ConceptsSummary(
        vocabulary=vocabulary.source,
        metamap=bool(_metamap(files)),
        concepts=len(counts),
        documents=len(documents),
        mentioning=mentions["doc_id"].nunique(),
    )
    job.write_summary(summary)


def codes(job: Job, strict: bool) -> None:
    files, records = job.files("vocabulary"), job.input("records")
    vocabulary, used = read_vocabulary(files), records.table(CODES)
    known = spellings(vocabulary.names)
    matcher = Matcher(known.only(set(job.input("concepts").table(CONCEPTS)["concept"].tolist())))
    coder = Coder(vocabulary.codes, known.phrases, files)
    found = in_concepts(
        records.table(TEXTS)["text"].tolist(), used, coder, matcher, vocabulary.titles(), strict
    )
    routes = used.groupby(found["route"].to_numpy()[used["text"]])["diagnoses"].agg(
        codes="size", diagnoses="sum"
    )
    job.write(TEXTS, found)
    job.write(DISEASES, found)
    job.write_summary(CodesSummary(routes=pd.DataFrame(routes).reset_index(names="route").to_dict("records")))


def prevalence_table(job: Job, group: str) -> None:
    file, attrition = job.files("prevalence").table("prevalence", "a single file"), Attrition()
    rows, files = read_rows(file, group, attrition), job.files("vocabulary")
    studied = set(job.input("concepts").table(CONCEPTS)["concept"].tolist())
    diseases, counted = Diseases(read_vocabulary(files), files, studied), rows["patients"].notna().all()
    rows["concept"] = [diseases.find(label, counted) for label in rows["disease"].tolist()]
    job.write(PREVALENCE, by_concept(rows, file, attrition))
    job.write(MATCHES, rows.assign(name=rows["concept"].map(diseases.names)))
    job.write(ATTRITION, attrition.table())


def _metamap(files: Files) -> list[File]:
    return [file for file in files.all if file.suffix == ".mmi"]


def _matchers(doc_ids: list[str], vocabulary: Terminology, metamap: list[File]) -> Iterator[Matcher]:
    if not metamap:
        yield from [Matcher(spellings(vocabulary.names))] * len(doc_ids)
        return
    phrases = read_phrases(metamap, vocabulary.of_cui)
    missing = [doc_id for doc_id in doc_ids if doc_id not in phrases]
    if len(missing) > len(doc_ids) / 10:  # MetaMap finds something in all but the shortest texts
        raise UserError(
            f"{metamap[0].name} has no line for {len(missing):,} of the {len(doc_ids):,} documents, such as "
            f"{missing[0]}; run MetaMap with -N --sldiID on all that `trialvec inspect documents` lists"
        )
    yield from (Matcher(Spellings(phrases.get(doc_id, {}), {})) for doc_id in doc_ids)
