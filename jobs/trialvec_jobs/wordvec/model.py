"""A trained model as plain arrays, and the vectors that it gives to texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gensim.models.fasttext import ft_ngram_hashes
from scipy import sparse

from trialvec.study.text import tokenise

# gensim's defaults.
SHORTEST_NGRAM, LONGEST_NGRAM, BUCKETS = 3, 6, 2_000_000


class Model(NamedTuple):
    words: list[str]  # the most frequent first
    counts: np.ndarray  # in the arm's corpus, repeats included
    vectors: np.ndarray
    buckets: np.ndarray  # sorted: the n-gram buckets that training reached; none for word2vec
    ngram_vectors: np.ndarray


def ngram_buckets(word: str) -> list[int]:
    return ft_ngram_hashes(word, SHORTEST_NGRAM, LONGEST_NGRAM, BUCKETS)


def text_vectors(model: Model, texts: Sequence[str], combine: str) -> np.ndarray:
    """The mean or sum over each text's tokens that have a vector, and zero if none has."""
    tokens: dict[str, int] = {}
    columns, ends = [], [0]
    for text in texts:
        columns += [tokens.setdefault(token, len(tokens)) for token in tokenise(text)]
        ends.append(len(columns))
    uses = sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), (len(texts), len(tokens)))
    vectors = token_vectors(model, list(tokens))
    sums = uses @ vectors
    if combine == "mean":
        sums /= np.maximum(uses @ vectors.any(axis=1).astype(np.float32), 1)[:, None]
    return sums


def token_vectors(model: Model, tokens: list[str]) -> np.ndarray:
    """An unseen word is the mean of its n-grams. One that training never reached counts as zero."""
    rows = {word: row for row, word in enumerate(model.words)}
    vectors = np.zeros((len(tokens), model.vectors.shape[1]), np.float32)
    for place, token in enumerate(tokens):
        if token in rows:
            vectors[place] = model.vectors[rows[token]]
        elif len(model.buckets):
            buckets = ngram_buckets(token)
            near = np.searchsorted(model.buckets, buckets) % len(model.buckets)
            vectors[place] = model.ngram_vectors[near[model.buckets[near] == buckets]].sum(axis=0) / len(
                buckets
            )
    return vectors
