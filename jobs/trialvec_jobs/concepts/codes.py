"""From an ICD code to the concepts that can stand for it, the nearest first."""

import re
from collections import defaultdict
from collections.abc import Iterator

from trialvec.io.files import Files
from trialvec.io.icd import read_groups, read_titles
from trialvec.study.text import tokenise
from trialvec_jobs.concepts.vocabulary import Code

OWN, PARENT, GROUP = "its own concept", "its parent code's concept", "its CCS group's concept"
SHORTEST_CODE = 3
# These groups also hold pulmonary embolism, and the sickle cell trait.
_WIDER_THAN_NAMED = ("Pulmonary heart disease", "Sickle cell anemia")
_FILLER = re.compile(
    r"\([^)]*\)|\b(not otherwise specified|unspecified( site| type)?|site not specified|nos)\b"
)
_CANCER = re.compile(r"(?:malignant neoplasm|cancer) of (.+)")
# Hypophosphatasia cites "Other disorders of phosphorus metabolism", but few of that code's patients have it.
_CATCH_ALL = re.compile(r"^other (and unspecified|forms of)?|not elsewhere classified", re.IGNORECASE)
# The last digit is odd for type 1. In ICD-10 the type is the parent code, and here it stands as one.
_ICD9_DIABETES = re.compile(r"250\d[0-3]")


class Coder:
    def __init__(self, cited: dict[Code, set[str]], phrases: dict[str, str], files: Files) -> None:
        self._cited, self._phrases = cited, phrases
        self._titles, self._groups = _parent_titles(files), _groups(files)

    def concepts(self, code: Code, title: str) -> Iterator[tuple[str, str]]:
        """Each concept, and how it was reached. A code that several concepts cite names none of them."""
        version, digits = code
        for length in range(len(digits), SHORTEST_CODE - 1, -1):
            part, own = (version, digits[:length]), length == len(digits)
            called = title if own and title else self._titles.get(part, "")
            cited = _only(self._cited.get(part, set()))
            if _CATCH_ALL.search(called) and cited != self.named(_CATCH_ALL.sub("", called)):
                cited = None
            for concept in (self.named(called), cited):
                if concept:
                    yield concept, OWN if own else PARENT
            typed = version == 9 and _ICD9_DIABETES.fullmatch(part[1])
            if typed and (concept := self.named(f"type {2 - int(digits[4]) % 2} diabetes mellitus")):
                yield concept, PARENT
        group = _only(self._groups.get(code, set())) or ""
        if group not in _WIDER_THAN_NAMED and (concept := self.named(group)):
            yield concept, GROUP

    def named(self, title: str) -> str | None:
        """The concept whose name is the whole title."""
        phrase = " ".join(tokenise(_FILLER.sub(" ", title.lower())))
        forms = (" ".join(tokenise(title)), phrase, _CANCER.sub(r"\1 cancer", phrase))
        return next((self._phrases[form] for form in forms if form in self._phrases), None)


def _only(found: set[str]) -> str | None:
    return min(found) if len(found) == 1 else None


def _parent_titles(files: Files) -> dict[Code, str]:
    titles = read_titles(files, versions=(9,))
    rows = () if titles is None else titles[["code", "title"]].dropna().to_numpy()
    return {(9, code): title for code, title in rows}


def _groups(files: Files) -> dict[Code, set[str]]:
    """The labels of the CCS groups under each code."""
    groups, rows = defaultdict(set), read_groups(files)
    for code, version, label in () if rows is None else rows.to_numpy():
        for length in range(SHORTEST_CODE, len(code) + 1):
            groups[version, code[:length]].add(label)
    return dict(groups)
