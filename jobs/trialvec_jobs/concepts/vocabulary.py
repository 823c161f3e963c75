"""The vocabulary of diseases: UMLS's where a user has it, or else the Disease Ontology."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import networkx
import obonet
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trialvec.io.files import File, Files
from trialvec.runtime.errors import UserError, first_line
from trialvec.study.text import tokenise
from trialvec_jobs.concepts.spellings import Name

Code = tuple[int, str]  # the version of ICD, and the code without its dot
ICD_VERSIONS = {"ICD9CM": 9, "ICD10CM": 10}
_MRCONSO = "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF END"
_PROCEDURE = re.compile(r"\d\d(\.\d*)?")  # of ICD-9-CM: with no dot, bypass 36.10 is retinal detachment 361.0


class Terminology(NamedTuple):
    """A concept's id is one token, such as `doid9352` or `c0011860`, and so a word to the embeddings."""

    source: str
    names: list[Name]
    codes: dict[Code, set[str]]  # the concepts that cite each ICD code
    of_cui: dict[str, str]  # for MetaMap's output; a CUI that is not here is its own id
    broader: dict[str, set[str]]  # all that each concept is a kind of, which MRCONSO does not say

    def titles(self) -> dict[str, str]:
        ranked = sorted(self.names, key=lambda name: not name.preferred)
        return {name.concept: name.text for name in reversed(ranked)}


def read_vocabulary(files: Files) -> Terminology:
    umls = [file for file in files.all if (file.stem, file.suffix) == ("mrconso", ".rrf")]
    found = umls or [file for file in files.all if file.suffix == ".obo"]
    if len(found) != 1:
        raise UserError(
            f"{files.location} must hold one vocabulary of diseases, and has {len(found)}; set "
            "vocabulary.path to a folder with the Disease Ontology's doid.obo, or with UMLS's MRCONSO.RRF"
        )
    vocabulary = (_umls if umls else _ontology)(found[0])
    if not vocabulary.names:
        raise UserError(f"{found[0].name} names no disease; get the whole file again")
    return vocabulary


def _ontology(file: File) -> Terminology:
    """Only exact synonyms count, and no obsolete term. A range of codes names a chapter, and is left out."""
    with file.stream() as stream:
        try:
            terms = obonet.read_obo(io.TextIOWrapper(stream, "utf-8-sig"))
        except (ValueError, KeyError) as error:
            raise UserError(f"{file.name} is no OBO file ({first_line(error)}); get it again") from None
    names, codes, of_cui = [], defaultdict(set), defaultdict(set)
    for term, tags in terms.nodes(data=True):
        concept = _id(term)
        names += [Name(concept, tags["name"], True)] if "name" in tags else []
        exact = (re.match(r'"(.*)" EXACT', synonym) for synonym in tags.get("synonym", ()))
        names += [Name(concept, found[1], False) for found in exact if found]
        for source, _, code in (xref.partition(":") for xref in tags.get("xref", ())):
            if source in ICD_VERSIONS and "-" not in code:
                codes[ICD_VERSIONS[source], code.replace(".", "")].add(concept)
            elif source == "UMLS_CUI":
                of_cui[code.lower()].add(concept)
    source = f"{terms.graph.get('ontology', file.stem)} {terms.graph.get('data-version', '')}".strip()
    parents = networkx.DiGraph((_id(term), _id(to)) for term, to, how in terms.edges if how == "is_a")
    broader = {concept: networkx.descendants(parents, concept) for concept in parents}
    # Where a disease and its kinds all cite one code, the code means the disease.
    broadest = {
        code: {concept for concept in citing if citing.isdisjoint(broader.get(concept, ()))}
        for code, citing in codes.items()
    }
    cuis = {cui: min(ids) for cui, ids in of_cui.items() if len(ids) == 1}
    return Terminology(source, names, broadest, cuis, broader)


def _id(term: str) -> str:
    return "".join(tokenise(term))


def _umls(file: File) -> Terminology:
    """A disease is a concept that has an ICD code. The file takes gigabytes, so it is read twice."""
    codes = defaultdict(set)
    for row in _rows(file, pc.field("SAB").isin(list(ICD_VERSIONS))):
        if "-" not in row["CODE"] and not _PROCEDURE.fullmatch(row["CODE"]):
            codes[ICD_VERSIONS[row["SAB"]], row["CODE"].replace(".", "")].add(row["CUI"].lower())
    diseases = pa.array([concept.upper() for found in codes.values() for concept in found], pa.string())
    usable = pc.field("CUI").isin(diseases) & (pc.field("LAT") == "ENG") & (pc.field("SUPPRESS") == "N")
    names = [
        Name(row["CUI"].lower(), row["STR"], (row["TS"], row["STT"]) == ("P", "PF"))
        for row in _rows(file, usable)
    ]
    named = {name.concept for name in names}
    return Terminology("UMLS", names, {code: found & named for code, found in codes.items()}, {}, {})


def _rows(file: File, wanted: pc.Expression) -> Iterator[dict[str, str]]:
    used = dict.fromkeys(["CUI", "LAT", "TS", "STT", "SAB", "CODE", "STR", "SUPPRESS"], pa.string())
    with file.open() as stream:
        try:
            for batch in pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(column_names=_MRCONSO.split(), use_threads=False),
                pyarrow.csv.ParseOptions(delimiter="|", quote_char=False),
                pyarrow.csv.ConvertOptions(include_columns=list(used), column_types=used),
            ):
                yield from batch.filter(wanted).to_pylist()
        except pa.ArrowInvalid:
            raise UserError(
                f"{file.name} has a row that is not 18 fields of UTF-8, each followed by |; "
                "use the file as MetamorphoSys wrote it"
            ) from None
