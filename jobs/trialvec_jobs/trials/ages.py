"""Age bands as people write them, set against the age from which someone is older."""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import cache

from trialvec.io.escapes import unescaped
from trialvec.study.groups import OLDER_FROM

_YEARS_PER = {"y": 1, "mo": 1 / 12, "w": 1 / 52, "d": 1 / 365, "h": 1 / 8760}
_NUMBER = re.compile(r"(\d+(?:\.\d+)?) ?(?:(y|mo|w|d|h)(?:ears?|rs?|nths?|s|eeks?|ks?|ays?|ours?)?\b)?")
_MORE, _LESS = "(greater|more|older|over|above)", "(less|younger|under|below)"
_EQUAL = r"( than)?[, ]+(or |and )?equals?(\s+to)?"
# Applied in order, these leave only numbers and signs. "+" is "or more", and "!" is "or less".
_SIGNS = [
    (r"^(fe)?males?\b[ ,:/-]*|^(wo)?men\b[ ,:/-]*|[ ,/-]+((fe)?males?|(wo)?men)$|^age(?=\d)", ""),
    (r"\([<>=≤≥]+\)|\([a-z][^)]*\)|^[a-z ]+\d? ?:|^(adults?|elderly|children|adolescents)\b", " "),
    (
        rf"≥|≧|=>|> ?(/|or)? ?=( to)?|{_MORE}{_EQUAL}|equal( to)? or {_MORE}( than)?|at least",
        ">=",
    ),
    (rf"≤|≦|=<|< ?(/|or)? ?=( to)?|{_LESS}{_EQUAL}|equal( to)? or {_LESS}( than)?", "<="),
    (rf"(and|or|&) ({_MORE}|up|higher)\b(?! ?(than|\d))|-?\bplus\b", "+"),
    (rf"(and|or|&) {_LESS}\b(?! ?(than|\d))", "!"),
    (rf"\b{_MORE}( than)?|\u02c3", ">"),
    (rf"\b{_LESS}( than)?|\u02c2", "<"),
    ("up to", "to <="),
    (r"[\u2010-\u2015~]|(?<![a-z])(to|through|thru|and|but)(?![a-z])", "-"),
]
_FILLER = (
    r"-?\bolds?\b|[\s,:]|\.$|"
    r"\b(between|from|age[ds]?|of|group|range|category|inclusive|years?|yrs|patients?|subjects?|participants?)\b"
)
# Each form of a band, with N for a number, as (youngest, oldest) in whole years.
_BANDS: list[tuple[str, Callable[..., tuple[float, float]]]] = [
    ("<N|-<N", lambda n: (0, math.ceil(n) - 1)),
    ("-?<=N|N!", lambda n: (0, n)),
    (r">=N|N\+", lambda n: (n, math.inf)),
    (">N", lambda n: (math.floor(n) + 1, math.inf)),
    ("N", lambda n: (n, n)),
    ("(>=)?N(-|-?<=)N|N<=<=N", lambda low, high: (low, high)),
    ("(>=)?N-?<N|N<=<N|N\\+-<N", lambda low, high: (low, math.ceil(high) - 1)),
    (">N(-|-?<=)N|N<<=N", lambda low, high: (math.floor(low) + 1, high)),
    (">N-?<N|N<<N", lambda low, high: (math.floor(low) + 1, math.ceil(high) - 1)),
]


def age_group(label: str) -> str | None:
    """None for what is not a band."""
    found = band(label)
    if found is None:
        return None
    return "older" if found[0] >= OLDER_FROM else "younger" if found[1] < OLDER_FROM else "older or younger"


@cache
def band(label: str) -> tuple[float, float] | None:
    text = unicodedata.normalize("NFKC", unescaped(label[:200]).lower())
    for words, sign in _SIGNS:
        text = re.sub(words, sign, text)
    numbers = _NUMBER.findall(text)
    form = re.sub(r"^\((.*[^\]])\)$", r"\1", re.sub(_FILLER, "", _NUMBER.sub("N", text)))
    last_unit = numbers[-1][1] if numbers else ""
    years = [float(number) * _YEARS_PER[unit or last_unit or "y"] for number, unit in numbers]
    return next((ends(*years) for forms, ends in _BANDS if re.fullmatch(forms, form)), None)
