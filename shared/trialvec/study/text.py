"""The one tokeniser, for documents and code titles alike."""

import re
from unicodedata import normalize  # an accent may be typed as a letter and a mark, which would split the word

# Letters and digits of any script. A point between digits stays, so that 2.5 is neither 2 nor 5.
_TOKEN = re.compile(r"[^\W_]+(?:(?<=\d)\.\d[^\W_]*)*")


def tokenise(text: str) -> list[str]:
    return _TOKEN.findall(normalize("NFC", text.lower()))


def words(text: str) -> list[str]:
    """The tokens in their own letter case."""
    return _TOKEN.findall(normalize("NFC", text))
