"""With gensim's own draws, the kernels move every vector as gensim does."""

from collections import Counter
from copy import deepcopy

import numpy as np
import pytest
from gensim.models.fasttext_inner import train_batch_any
from gensim.models.word2vec_inner import train_batch_cbow

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.cbow.blocks import gather, hand_back, room_for_block
from trialvec_jobs.wordvec.cbow.bundles import bundled, uses_of
from trialvec_jobs.wordvec.cbow.draws import Drawn
from trialvec_jobs.wordvec.cbow.lanes import padded
from trialvec_jobs.wordvec.cbow.step import Inputs, learn, outputs_of
from trialvec_jobs.wordvec.stock import untrained

# With words that come again, that share n-grams, and that hold one n-gram twice.
SENTENCE = "banana and bananas and a bandana for diabetes or diabetic naïve patients and a patient".split()  # noqa: SIM905
WINDOW, DIMENSIONS, RATE = 4, 21, np.float32(0.025)


def started(subwords):
    """With scores on both sides of the sigmoid's limits, and so many words that no negative comes twice."""
    counts = Counter(SENTENCE + [str(number) for number in range(3000)])
    stock = untrained(subwords, Word2Vec(dimensions=DIMENSIONS, window=WINDOW), 0, counts)
    stock.sample, rng = 0, np.random.default_rng(0)
    stock.syn1neg[:] = rng.normal(size=stock.syn1neg.shape)
    own = stock.wv.vectors_vocab if subwords else stock.wv.vectors
    own[:] = rng.normal(scale=30 if subwords else 2, size=own.shape)
    outputs = outputs_of(subwords, *stock.syn1neg.shape)
    outputs.rows[:] = padded(stock.syn1neg)
    return stock, outputs, next_draws(stock)


def next_draws(stock):
    random, words = deepcopy(stock.random), [stock.wv.key_to_index[word] for word in SENTENCE]
    state = 2**24 * int(random.randint(0, 2**24)) + int(random.randint(0, 2**24))
    reach, negatives = WINDOW - random.randint(0, WINDOW, len(words)), []
    for _ in range(5 * len(words)):
        negatives.append(np.searchsorted(stock.cum_table, (state >> 16) % int(stock.cum_table[-1])))
        state = (state * 25214903917 + 11) % 2**48
    targets = np.column_stack([words, np.reshape(negatives, (-1, 5))])
    return Drawn(*(np.array(each, np.uint32) for each in (words, reach, targets)))


def room():
    return np.zeros(DIMENSIONS, np.float32), np.zeros(DIMENSIONS, np.float32)


def assert_moved_alike(ours, theirs, before):
    assert np.abs(theirs - before).max() > 0.01
    np.testing.assert_allclose(ours[:, :DIMENSIONS], theirs, atol=2e-5, rtol=1e-6)
    assert not ours[:, DIMENSIONS:].any()


def test_word2vec():
    stock, outputs, drawn = started(subwords=False)
    before, ones = deepcopy(stock), np.ones(len(stock.wv), np.float32)
    inputs = Inputs(padded(stock.wv.vectors), ones, ones)
    learn(0, len(SENTENCE), drawn.words, drawn, inputs, outputs, RATE)
    train_batch_cbow(stock, [SENTENCE], RATE, *room(), False)
    assert_moved_alike(inputs.rows, stock.wv.vectors, before.wv.vectors)
    assert_moved_alike(outputs.rows, stock.syn1neg, before.syn1neg)


def test_fasttext_in_blocks_of_one_token():
    stock, outputs, drawn = started(subwords=True)
    before, (_, uses) = stock.syn1neg.copy(), uses_of(stock.wv.index_to_key)
    bundles, bundle_of = bundled(uses, np.vstack([stock.wv.vectors_vocab, stock.wv.vectors_ngrams]))
    block, first_sums = room_for_block(bundles), bundles.sums[:, :DIMENSIONS].copy()
    for place in range(len(SENTENCE)):
        count = gather(0, len(SENTENCE), drawn.words, bundles, block)
        learn(place, place + 1, block.rows[: len(SENTENCE)], drawn, block.inputs, outputs, RATE)
        hand_back(count, bundles, block)
    train_batch_any(stock, [SENTENCE], RATE, *room())
    sums = np.zeros_like(first_sums)
    np.add.at(sums, bundle_of, np.vstack([stock.wv.vectors_vocab, stock.wv.vectors_ngrams]))
    assert_moved_alike(bundles.sums, sums, first_sums)
    assert_moved_alike(outputs.rows, stock.syn1neg, before)


@pytest.mark.parametrize(("negative", "moved"), [(0, [0]), (2, [0, 2])])
def test_a_word_is_never_its_own_negative(negative, moved):
    ones, outputs = np.ones(3, np.float32), outputs_of(True, 3, 1)
    drawn = Drawn(*(np.array(each, np.uint32) for each in ([0, 1], [1, 1], [[0] + [negative] * 5] * 2)))
    learn(0, 1, drawn.words, drawn, Inputs(padded(ones[:, None]), ones, ones), outputs, RATE)
    assert np.flatnonzero(outputs.rows[:, 0]).tolist() == moved
    assert outputs.rows[0, 0] == pytest.approx((1 - 0.5) * RATE)
