"""What a free-text label says about the people in its row."""

import re
from functools import cache
from typing import NamedTuple

from trialvec.io.escapes import unescaped
from trialvec.study.groups import ATTRIBUTE_OF, GROUPS
from trialvec_jobs.trials.ages import age_group
from trialvec_jobs.trials.rules import RULES, pattern, plain

# Rules replace the words they match by a mark, the group's name in capitals.
_MARK = "[A-Z_]+"
_NEGATED = re.compile(
    rf"\b(?:non?|not|neither|OTHER than|except|excluding) (?:of )?{_MARK}(?:(?: or | nor |/){_MARK})*"
)
_EITHER = re.compile(rf"({_MARK})(?=(?: [^A-Z ]+){{0,3}} or ({_MARK}))")
_WITH_THE_REST = re.compile(
    rf"{_MARK}(?: , | and | & |/)(?:OTHER|UNKNOWN)(?! {_MARK})|(?:OTHER|UNKNOWN)(?: and | & |/){_MARK}"
)


class Reading(NamedTuple):
    group: str | None = None  # of everyone in the row
    room: frozenset[str] = frozenset()  # groups that the row may hide, if the table does not list them
    pooled: frozenset[str] = frozenset()  # groups that the row lumps together, whose counts are lost
    telling: bool = True  # "Other" and "Unknown" could be rows of any attribute
    known: bool = True

    def __str__(self) -> str:
        if self.pooled:
            return "any of " + ", ".join(sorted(self.pooled))
        return self.group or "no single group"


class Labels:
    """The rules, behind the user's own labels."""

    def __init__(self, overrides: dict[str, str]) -> None:
        self._overrides = {_spelling(label): group for label, group in overrides.items()}
        self.mapped = set(overrides)
        self.read = cache(self._read)

    def _read(self, attribute: str, label: str) -> Reading:
        group = self._overrides.get(_spelling(label))
        if group == "unknown" or (group and ATTRIBUTE_OF[group] == attribute):
            return _only(attribute, group)
        if attribute == "race":
            return _race(label)
        marked = _marked(plain(label), attribute)
        if attribute == "age":
            return _only(attribute, age_group(label) or _single(_groups(marked, attribute)) or _rest(label))
        if attribute == "ethnicity" and "HISPANIC" in _alternatives(_marked(marked, "race")):
            return _pooled(attribute, {"hispanic"})
        if attribute == "sex" and ("UNKNOWN" in marked or _NEGATED.search(marked)):
            return _only(attribute, "unknown")
        named = _groups(marked, attribute)
        return (
            _pooled(attribute, named) if len(named) > 1 else _only(attribute, _single(named) or _rest(label))
        )


@cache
def remainder(label: str) -> str:
    """What a label says besides its group: "period 2" of "White (Period 2)"."""
    marked = _marked(_marked(_marked(plain(label), "ethnicity"), "race"), "sex")
    marked = pattern(RULES["any"]["unknown"]).sub("", marked)
    return " ".join(word for word in re.findall(r"[a-z\d]+", marked) if word not in ("or", "american"))


def _race(label: str) -> Reading:
    marked = _marked(_marked(plain(label), "ethnicity"), "race")
    marked = pattern(RULES["any"]["unknown"]).sub("UNKNOWN", re.sub(r"\bnon(?=[a-z])", "non ", marked))
    denied = _groups(" ".join(_NEGATED.findall(marked)), "race") - {"other"}
    marked = _NEGATED.sub("", marked)
    named = _groups(marked, "race")
    if named & denied:
        return _only("race", "unknown")
    races = named - {"multiple", "other"}
    if not named - {"other"}:
        if denied:
            return Reading(None, frozenset(GROUPS["race"]) - denied)
        fallback = (group for group, rule in RULES["race"]["fallbacks"] if pattern(rule).search(plain(label)))
        return _only("race", "unknown" if "UNKNOWN" in marked else _single(named) or next(fallback, None))
    if "multiple" in named and races and not re.search("(or |/)MULTIPLE|MULTIPLE( or|/)", marked):
        return Reading("multiple")
    if len(races) == 1 and re.match(r"OTHER ([,:(]|incl)", marked):
        return _only("race", "other")
    if re.match(r"HISPANIC [(,]", marked) and _alternatives(marked):  # Hispanic, of whichever race
        return _only("race", "unknown")
    if _alternatives(marked) or _WITH_THE_REST.search(marked) or races == {"asian", "pacific_islander"}:
        return _pooled("race", named)
    if len(named - {"other"}) > 1:
        return Reading("multiple", frozenset(races))  # "Black/Asian" may also be two small groups in one row
    return Reading(_single(named - {"other"}))


def _marked(text: str, attribute: str) -> str:
    if attribute == "race":
        text = re.sub(r"\bnon(?=white|black|cauc|asia|afric)", "non ", text)
    for group, rule in RULES[attribute]["rules"]:
        text = pattern(rule).sub(group.upper(), text)
    return text


def _alternatives(marked: str) -> set[str]:
    """The marks that "or" sets against a different one."""
    return {mark for pair in _EITHER.findall(marked) if pair[0] != pair[1] for mark in pair}


def _groups(marked: str, attribute: str) -> set[str]:
    return {mark.lower() for mark in re.findall(_MARK, marked)} & set(GROUPS[attribute])


def _single(groups: set[str]) -> str | None:
    return next(iter(groups)) if len(groups) == 1 else None


def _rest(label: str) -> str | None:
    return "unknown" if pattern(RULES["any"]["unknown"] + "|other").search(plain(label)) else None


def _only(attribute: str, group: str | None) -> Reading:
    everyone = frozenset(GROUPS[attribute])
    if group and " or " in group:
        return _pooled(attribute, set(group.split(" or ")))
    if group in everyone and group != "other":
        return Reading(group)
    return Reading(group if group == "other" else None, everyone, telling=False, known=group is not None)


def _pooled(attribute: str, groups: set[str]) -> Reading:
    closed = groups == {"asian", "pacific_islander"}
    return Reading(None, frozenset(groups if closed else GROUPS[attribute]), frozenset(groups))


def _spelling(label: str) -> str:
    return " ".join(unescaped(label).casefold().split())
