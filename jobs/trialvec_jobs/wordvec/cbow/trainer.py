"""From a corpus to a model: gensim's vocabulary, first vectors and schedule of rates, around the kernels."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any

import numba
import numpy as np

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.cbow import batch
from trialvec_jobs.wordvec.cbow.blocks import room_for_block
from trialvec_jobs.wordvec.cbow.bundles import bundled, uses_of
from trialvec_jobs.wordvec.cbow.draws import chances_of, room_for_draws
from trialvec_jobs.wordvec.cbow.lanes import padded
from trialvec_jobs.wordvec.cbow.step import Inputs, outputs_of
from trialvec_jobs.wordvec.corpus import BATCH, Corpus
from trialvec_jobs.wordvec.model import Model

FIRST_RATE, LAST_RATE = 0.025, 0.0001  # gensim's defaults


def train(
    subwords: bool, settings: Word2Vec, seed: int, corpus: Corpus, tell: Callable[[float], None]
) -> Model:
    """`tell` hears what share of the training is done."""
    words = vocabulary(corpus.counts, settings.min_count)
    counts, dimensions = np.array([corpus.counts[word] for word in words]), settings.dimensions
    numbers = {word: number for number, word in enumerate(words)}
    lengths = np.array([len(piece) for piece in corpus.pieces])
    training = batch.Training(
        tokens=np.fromiter(map(numbers.get, chain(*corpus.pieces), repeat(len(words))), np.uint32),
        starts=np.append(0, np.cumsum(lengths)),
        chances=chances_of(counts, settings.window, seed),
        drawn=room_for_draws(),
        outputs=outputs_of(subwords, len(words), dimensions),
    )

    def run(kernel: Any, *inputs: object) -> None:
        kernel.compile((numba.intp[::1], numba.float32, *map(numba.typeof, (training, *inputs))))
        for pieces, done in batches(corpus, lengths, settings.epochs):
            tell(done)
            kernel(pieces, np.float32(rate(done)), training, *inputs)

    if not subwords:
        rows, ones = padded(_first_vectors(dimensions, seed, len(words))), np.ones(len(words), np.float32)
        run(batch.word2vec, Inputs(rows, ones, ones))
        return Model(words, counts, rows[:, :dimensions].copy(), np.zeros(0, np.int64), rows[:0, :dimensions])

    buckets, uses = uses_of(words)
    vectors = _first_vectors(dimensions, seed, len(words), len(buckets))
    bundles, bundle_of = bundled(uses, vectors)
    before = bundles.sums.copy()
    run(batch.fasttext, bundles, room_for_block(bundles))
    vectors += ((bundles.sums - before) / bundles.members[:, None])[bundle_of, :dimensions]
    means = uses.astype(np.float32) @ vectors / bundles.sizes[:, None]
    return Model(words, counts, means, buckets, vectors[len(words) :])


def rate(done: float) -> float:
    return FIRST_RATE - (FIRST_RATE - LAST_RATE) * done


def vocabulary(counts: Counter[str], min_count: int) -> list[str]:
    """The most frequent first, and of equals the one that came last."""
    return sorted((word for word in counts if counts[word] >= min_count), key=counts.__getitem__)[::-1]


def batches(corpus: Corpus, lengths: np.ndarray, epochs: int) -> Iterator[tuple[np.ndarray, float]]:
    """As many whole pieces as fit a batch, with the share of the training that came before them."""
    for epoch in range(epochs):
        pieces = corpus.next_pass()
        before, start = np.append(0, np.cumsum(lengths[pieces])), 0
        while start < len(pieces):
            stop = int(before.searchsorted(before[start] + BATCH, "right")) - 1
            yield pieces[start:stop], (epoch + before[start] / before[-1]) / epochs
            start = stop


def _first_vectors(dimensions: int, seed: int, *counts: int) -> np.ndarray:
    """The words' and then the n-grams', as gensim draws them."""
    vectors = np.empty((sum(counts), dimensions), np.float32)
    for number, part in enumerate(np.split(vectors, np.cumsum(counts)[:-1])):
        np.random.default_rng(seed + number).random(dtype=np.float32, out=part)
    vectors -= 0.5
    vectors /= dimensions / 2
    return vectors
