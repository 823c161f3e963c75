"""Replaces the mentions of concepts in a text with their ids."""

from itertools import accumulate

from ahocorasick_rs import AhoCorasick, MatchKind

from trialvec.study.text import words
from trialvec_jobs.concepts.spellings import Spellings


class Matcher:
    def __init__(self, spellings: Spellings) -> None:
        self.concepts = set(spellings.phrases.values())
        self._acronyms = spellings.acronyms
        self._of_pattern = list(spellings.phrases.values())
        patterns = [_spaced(phrase.split()) for phrase in spellings.phrases]
        self._automaton = AhoCorasick(patterns, matchkind=MatchKind.LeftmostLongest)

    def replace(self, text: str) -> tuple[list[str], list[str]]:
        """The text's tokens with an id for each mention, and the concepts found, in order of appearance.

        An acronym counts only where the text also spells it out: ALL, PD and CAP mean many things.
        """
        cased = words(text)
        tokens = [word.lower() for word in cased]
        place = {at: place for place, at in enumerate(accumulate((len(t) + 2 for t in tokens), initial=0))}
        found = [
            (self._of_pattern[pattern], place[start], place[end])
            for pattern, start, end in self._automaton.find_matches_as_indexes(_spaced(tokens))
            if not place[start] or tokens[place[start] - 1] != "non"
        ]
        concepts = dict.fromkeys(concept for concept, _, _ in found)
        for at, word in enumerate(cased if found else ()):
            if word in self._acronyms and len(meant := self._acronyms[word] & concepts.keys()) == 1:
                tokens[at] = meant.pop()
        for concept, first, after in reversed(found):
            tokens[first:after] = [concept]
        return tokens, list(concepts)


def _spaced(tokens: list[str]) -> str:
    """Each token between spaces of its own, so that a match is of whole tokens and the next can adjoin it."""
    return f" {'  '.join(tokens)} "
