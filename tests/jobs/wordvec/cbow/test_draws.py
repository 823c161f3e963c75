from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.cbow.draws import chances_of, draw, room_for_draws
from trialvec_jobs.wordvec.stock import untrained

COUNTS = 20_000 // np.arange(1, 201) ** 1.5 + 1
STOCK = untrained(False, Word2Vec(), 0, Counter({f"w{n}": int(count) for n, count in enumerate(COUNTS)}))


@pytest.fixture(scope="module")
def draws():
    """Of every word 2,000 times, and as often of one that has no vector."""
    chances, drawn, found = chances_of(COUNTS, window=7, seed=0), room_for_draws(), []
    for _ in range(50):
        kept = draw(np.tile(np.arange(201, dtype=np.uint32), 40), chances, drawn)
        found.append([each[:kept].copy() for each in drawn])
    return type(drawn)(*map(np.concatenate, zip(*found, strict=True)))


def test_words_are_kept_as_often_as_in_gensim(draws):
    expected = np.append(STOCK.wv.expandos["sample_int"] / 2**32, 0)
    assert chances_of(COUNTS, 7, 0).keep / 2**32 == pytest.approx(expected)
    assert np.bincount(draws.words, minlength=201) / 2000 == pytest.approx(expected, abs=0.04)
    assert draws.words.max() == 199


def test_negatives_are_drawn_as_in_gensim(draws):
    assert np.array_equal(draws.targets[:, 0], draws.words)
    assert draws.targets.shape[1] == 1 + STOCK.negative
    seen = np.bincount(draws.targets[:, 1:].ravel())
    assert (
        chisquare(seen, seen.sum() / STOCK.cum_table[-1] * np.diff(STOCK.cum_table, prepend=0)).pvalue > 0.01
    )


def test_a_window_reaches_evenly_from_one_word_to_its_size_whatever_the_word(draws):
    for reach in (draws.reach, draws.reach[draws.words < 5]):
        sizes, seen = np.unique(reach, return_counts=True)
        assert sizes.tolist() == [1, 2, 3, 4, 5, 6, 7]
        assert chisquare(seen).pvalue > 0.01
