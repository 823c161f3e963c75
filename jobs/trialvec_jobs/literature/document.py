"""A document as every source gives it."""

from collections.abc import Callable
from typing import NamedTuple

# Whether a document, known by its id and the trials that it names, is worth reading.
Wanted = Callable[[str, tuple[str, ...]], bool]


class Document(NamedTuple):
    doc_id: str
    trials: tuple[str, ...]  # those that the document itself names
    year: int | None = None
    text: str = ""
    retracted: bool = False
    version: int = 1  # of those that are not deleted, the highest stands


class Deletion(NamedTuple):
    doc_id: str
    version: int | None  # None for all


def joined(title: str, *parts: str) -> str:
    """One line of text, in which the title is a sentence of its own."""
    title = title.strip()
    return " ".join(" ".join([title + ("." if title[-1:].isalnum() else ""), *parts]).split())
