"""An arm's text, as both trainers read it."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from trialvec.study.text import tokenise

BATCH = 10_000  # tokens. gensim drops in silence whatever a sentence holds past this length.


class Corpus:
    """Each document as often as it is repeated, in a new order on every pass, with no text copied."""

    def __init__(self, texts: Sequence[str], repeats: Sequence[int], seed: int) -> None:
        self.pieces: list[list[str]] = []
        self.counts = Counter[str]()
        times: list[int] = []
        for text, repeated in zip(texts, repeats, strict=True):
            tokens = [sys.intern(token) for token in tokenise(text)] if repeated else []
            self.counts.update({token: count * repeated for token, count in Counter(tokens).items()})
            for start in range(0, len(tokens), BATCH):
                self.pieces.append(tokens[start : start + BATCH])
                times.append(repeated)
        self._copies = np.repeat(np.arange(len(times)), times)
        self._rng = np.random.default_rng(seed)

    def next_pass(self) -> np.ndarray:
        """The numbers of the pieces."""
        return self._rng.permutation(self._copies)

    def __iter__(self) -> Iterator[list[str]]:
        return (self.pieces[piece] for piece in self.next_pass().tolist())
