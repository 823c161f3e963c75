"""FastText's vectors, held in a form that is quick to train.

A word is the mean of its own vector and those of its n-grams, and a step moves each of them alike. So the
vectors that belong to exactly the same words always move together, and only their sum need be kept: a bundle.
"""

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from trialvec_jobs.wordvec.cbow.lanes import padded
from trialvec_jobs.wordvec.model import ngram_buckets


class Bundles(NamedTuple):
    sums: np.ndarray
    members: np.ndarray  # by bundle, how many vectors it holds
    starts: np.ndarray  # by word, where its bundles start in `listed`
    listed: np.ndarray  # a word that has an n-gram twice lists its bundle twice
    sizes: np.ndarray  # by word, as in Inputs
    gains: np.ndarray


def uses_of(words: list[str]) -> tuple[np.ndarray, sparse.csr_array]:
    """The buckets in use, and how often each word uses each vector: the words' own, and then the buckets'."""
    by_word = [ngram_buckets(word) for word in words]
    buckets, columns = np.unique(np.fromiter(chain.from_iterable(by_word), np.int64), return_inverse=True)
    rows = np.repeat(np.arange(len(words)), [len(each) for each in by_word])
    ngrams = sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)))
    return buckets, sparse.hstack([sparse.eye_array(len(words), dtype=np.int32), ngrams], "csr")


def bundled(uses: sparse.csr_array, vectors: np.ndarray) -> tuple[Bundles, np.ndarray]:
    """Also gives the bundle of each vector."""
    by_vector = uses.tocsc()
    bundle_of = _equal_columns(by_vector)
    _, firsts, members = np.unique(bundle_of, return_index=True, return_counts=True)
    holds = sparse.csr_array((np.ones(len(vectors), np.float32), (bundle_of, np.arange(len(vectors)))))
    by_word = by_vector[:, firsts].tocsr()
    bundles = Bundles(
        sums=padded(holds @ vectors),
        members=members.astype(np.float32),
        starts=np.append(0, np.cumsum(by_word.sum(axis=1))).astype(np.uint32),
        listed=np.repeat(by_word.indices, by_word.data).astype(np.uint32),
        sizes=uses.sum(axis=1).astype(np.float32),
        gains=uses.power(2).sum(axis=1).astype(np.float32),
    )
    return bundles, bundle_of


def _equal_columns(uses: sparse.csc_array) -> np.ndarray:
    """Numbers them in the order of their most frequent words, so that what is used together lies together."""
    entries = np.column_stack([uses.indices, uses.data]).astype(">u4")  # whose bytes sort as the numbers do
    packed, ends = entries.tobytes(), uses.indptr.astype(np.int64) * entries[0].nbytes
    columns = [packed[start:end] for start, end in pairwise(ends.tolist())]
    numbers = {column: number for number, column in enumerate(sorted(set(columns)))}
    return np.array([numbers[column] for column in columns])
