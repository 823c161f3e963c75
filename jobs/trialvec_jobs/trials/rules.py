"""The rules of `rules.toml`, and what they make of a measure's title and unit."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from trialvec.study.groups import GROUPS

RULES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
LONGEST_LABEL = 500  # the registry allows 100 characters


def plain(text: str) -> str:
    """Text as the rules see it."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:LONGEST_LABEL].lower()))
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
    return plain(kind) == "count of participants" or (
        plain(kind) == "number" and "%" not in unit and _is("people", plain(unit))
    )


def _named(title: str) -> list[str]:
    return [attribute for attribute in GROUPS if any(_is(attribute, word) for word in _words(title))]


def _words(title: str) -> list[str]:
    return re.findall(r"\w+", plain(title))


def _is(rule: str, text: str) -> bool:
    return bool(re.fullmatch(RULES["measures"][rule].replace("\n", ""), text))
