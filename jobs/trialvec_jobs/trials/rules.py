"""The rules of `rules.toml`, and what they make of a measure's title and unit."""

import re
import tomllib
import unicodedata
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from trialvec.io.escapes import unescaped
from trialvec.study.groups import GROUPS

RULES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
LONGEST_LABEL = 500  # the registry allows 100 characters
LEAST_LIKENESS = 0.82  # "gendar" is 0.83 like "gender", and "parents" 0.80 like "patients"


def plain(text: str) -> str:
    """Text as the rules see it."""
    text = re.sub(
        "[\u0300-\u036f]", "", unicodedata.normalize("NFKD", unescaped(text[:LONGEST_LABEL]).lower())
    )
    text = re.sub(r"([,:(&+])", r" \1 ", re.sub(r"[^\w/,:(&+]|_", " ", text))
    return re.sub(" ?/ ?", "/", " ".join(text.split()))


@cache
def pattern(rule: str) -> re.Pattern[str]:
    """A match runs from the start of a word to the end of one."""
    return re.compile(r"\b(?:" + rule.replace("\n", "") + r")[a-z]*")


@cache
def attributes_of(title: str) -> tuple[str, ...]:
    """The attributes that a measure may tell. Race and ethnicity turn up under each other's titles."""
    named = _named(title)
    if not all(any(_is(rule, word) for rule in [*named, "filler"]) for word in _words(title)):
        return ()
    return ("race", "ethnicity") if named in (["race"], ["ethnicity"]) else tuple(named)


class Rank(NamedTuple):
    """Lowest for the measure to trust first."""

    borrowed: bool  # titled first for another attribute
    custom: bool  # not the registry's own form


@cache
def rank(title: str, attribute: str) -> Rank:
    standard = pattern(RULES["measures"]["standard"]).search(plain(title))
    return Rank(_named(title)[:1] != [attribute], not standard)


@cache
def counts_people(kind: str, unit: str) -> bool:
    """AACT and the API spell kinds differently. "Number" also serves for percentages."""
    return (
        plain(kind) == "count of participants"
        or (plain(kind) in ("number", "count of units", "") and is_people(unit))
        or (plain(kind) == "number" and _only(unit, "counting") and _has(unit, "count"))
    )


@cache
def may_count_people(kind: str, unit: str) -> bool:
    """The unit is empty, or is that of the labels, as "years" is."""
    return plain(kind) in ("number", "") and _only(unit, "counting", "neutral", *GROUPS)


@cache
def is_people(unit: str) -> bool:
    return _only(unit, "counting", "people") and _has(unit, "people")


def _only(unit: str, *rules: str) -> bool:
    return "%" not in unescaped(unit) and all(any(_is(rule, word) for rule in rules) for word in _words(unit))


def _has(text: str, rule: str) -> bool:
    return any(_is(rule, word) for word in _words(text))


def _named(title: str) -> list[str]:
    return [attribute for attribute in GROUPS if _has(title, attribute)]


def _words(text: str) -> list[str]:
    return [_respelt(word) for word in re.findall(r"\w+", plain(text))]


@cache
def _respelt(word: str) -> str:
    if any(_is(rule, word) for rule in (*GROUPS, "filler", "people")):
        return word
    return next(iter(get_close_matches(word, RULES["measures"]["spellings"], 1, LEAST_LIKENESS)), word)


def _is(rule: str, text: str) -> bool:
    return bool(re.fullmatch(RULES["measures"][rule].replace("\n", ""), text))
