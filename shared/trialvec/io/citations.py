"""How people write the number of a trial, and of a paper."""

import re

_NCT = r"NCT[\s:#_-]*(\d{8})(?!\d)"
# Alone but for marks around it, or at the end of the registry's address.
_ONLY_NCT = re.compile(rf"\W*(?:\S*/)?{_NCT}\W*")
_PMID = re.compile(r"(?:PMID[\s:]*|\S*PUBMED\S*/)?([1-9]\d{0,8})(?:\.([1-9]\d?))?/?")


def nct_numbers(text: str) -> tuple[str, ...]:
    return tuple(f"NCT{digits}" for digits in re.findall(_NCT, text.upper()))


def trial_id(cell: str) -> str:
    """`nct 00000001` is NCT00000001. An id of another registry, or the user's own, is only capitalised."""
    found = _ONLY_NCT.fullmatch(cell.upper())
    return f"NCT{found[1]}" if found else cell.upper()


def trial_ids(cell: str) -> tuple[str, ...]:
    closed_up = re.sub(_NCT, r"NCT\1", cell.upper())
    return tuple(map(trial_id, re.findall(r"[^\s,;|]+", closed_up)))


def pmid(cell: str) -> tuple[str, int]:
    """The PMID and its version, as in `PMID: 23349433.2`. Any other id stays, as version 1."""
    found = _PMID.fullmatch(cell.upper())
    return (found[1], int(found[2] or 1)) if found else (cell, 1)
