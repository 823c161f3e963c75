"""The spellings under which a concept is found in a text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trialvec.study.text import tokenise, words

# The ontology's roots, and synonyms that in a trial's text mostly mean something else.
NO_DISEASE = {"disease", "syndrome", "analgesia", "hypersensitivity", "insulin resistance", "near vision"}
_BRITISH = {"emia": "aemia", "tumor": "tumour", r"\bedema": "oedema", r"\besoph": "oesoph", r"\bhem": "haem"}


class Name(NamedTuple):
    concept: str
    text: str
    preferred: bool


class Spellings(NamedTuple):
    phrases: dict[str, str]  # tokens joined by spaces, and their concept
    acronyms: dict[str, set[str]]  # in their own letter case, and the concepts that each may stand for

    def only(self, concepts: set[str]) -> "Spellings":
        return self._replace(phrases={p: c for p, c in self.phrases.items() if c in concepts})


def spellings(names: Iterable[Name]) -> Spellings:
    """A preferred name, in any spelling, outranks a synonym, and a name as given outranks its plural.

    A phrase on which several concepts have an equal claim stands for none of them.
    """
    acronyms: dict[str, set[str]] = defaultdict(set)
    claims: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for concept, text, preferred in names:
        phrase = " ".join(tokenise(text))
        if _is_acronym(text):
            acronyms[" ".join(words(text))].add(concept)
        elif phrase and phrase not in NO_DISEASE:
            for form in _forms(phrase):
                claims[form][2 * (not preferred) + (form != phrase)].add(concept)
    best = {phrase: ranks[min(ranks)] for phrase, ranks in claims.items()}
    phrases = {phrase: min(concepts) for phrase, concepts in best.items() if len(concepts) == 1}
    return Spellings(phrases, dict(acronyms))


def _is_acronym(text: str) -> bool:
    """Two or more capitals, unless the letters are enough for a word typed in capitals."""
    return sum(map(str.isupper, text)) >= 2 and sum(map(str.isalpha, text)) <= 6


def _forms(phrase: str) -> Iterator[str]:
    british = phrase
    for american, other in _BRITISH.items():
        british = re.sub(american, other, british)
    type_last = re.sub(r"^(type \w+) (.+)", r"\2 \1", phrase)
    plain = re.sub(r" s\b", "", phrase)
    possessive = re.sub(r" (disease|syndrome|lymphoma|sarcoma)$", r" s \1", plain)
    for form in {phrase, british, type_last, plain, possessive, possessive.replace(" s ", "s ")}:
        yield form
        if form[-1].isalpha() and not form.endswith("s"):
            yield f"{form}s"
