"""FastText a block of tokens at a time: word2vec on a row for each word, the sum of that word's bundles.

At the block's end, each row's change is handed back to the bundles. Until then a word does not see how other
words moved the n-grams that it shares with them, which is the one way in which this departs from gensim.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, njit

from trialvec_jobs.wordvec.cbow.bundles import Bundles
from trialvec_jobs.wordvec.cbow.lanes import LANES, kernel, load, spread, store, zero_rows
from trialvec_jobs.wordvec.cbow.step import Inputs
from trialvec_jobs.wordvec.corpus import BATCH

# Of n-grams, summed over a block's pairs of tokens that are not the same word. Words that look alike, such as
# ids, would otherwise each correct the same error, and overshoot together.
MOST_SHARED = 3000


class Block(NamedTuple):
    inputs: Inputs  # a row for each word of the block
    before: np.ndarray  # those rows at the block's start
    words: np.ndarray  # by row
    row_of_word: np.ndarray  # right only where `words` agrees, so it is never cleared
    rows: np.ndarray  # by token of the piece
    word_uses: np.ndarray  # by the block's tokens
    bundle_uses: np.ndarray


def room_for_block(bundles: Bundles) -> Block:
    words, width = len(bundles.sizes), bundles.sums.shape[1]
    most = min(words, BATCH)
    return Block(
        inputs=Inputs(zero_rows(most, width), np.zeros(most, np.float32), np.zeros(most, np.float32)),
        before=zero_rows(most, width),
        words=np.zeros(most, np.uint32),
        row_of_word=np.zeros(words, np.uint32),
        rows=np.zeros(BATCH, np.uint32),
        word_uses=np.zeros(words, np.float32),
        bundle_uses=np.zeros(len(bundles.sums), np.float32),
    )


@njit(inline="always")  # a kernel cannot return a slice
def _of_word(bundles: Bundles, word: int) -> np.ndarray:
    return bundles.listed[bundles.starts[word] : bundles.starts[word + 1]]


@kernel
def block_length(words: np.ndarray, bundles: Bundles, block: Block) -> int:
    """How many of these tokens make the next block."""
    shared, length = 0.0, 0
    while length < len(words) and shared <= MOST_SHARED:
        word = words[length]
        with_earlier = -block.word_uses[word] * bundles.gains[word]
        for bundle in _of_word(bundles, word):
            with_earlier += bundles.members[bundle] * block.bundle_uses[bundle]
            block.bundle_uses[bundle] += float32(1)
        block.word_uses[word] += float32(1)
        shared, length = shared + with_earlier, length + 1
    return length


@kernel
def gather(start: int, stop: int, words: np.ndarray, bundles: Bundles, block: Block) -> int:
    """Gives a row to each word among these tokens, and says how many rows that took."""
    count = 0
    for place in range(start, stop):
        word = words[place]
        row = block.row_of_word[word]
        if row >= count or block.words[row] != word:
            block.row_of_word[word], block.words[count] = count, word
            count += 1
        block.rows[place] = block.row_of_word[word]
    for row, word in enumerate(block.words[:count]):
        block.inputs.sizes[row], block.inputs.gains[row] = bundles.sizes[word], bundles.gains[word]
        own = _of_word(bundles, word)
        for at in range(0, bundles.sums.shape[1], LANES):
            summed = spread(0)
            for bundle in own:
                summed += load(bundles.sums, bundle, at)
            store(block.inputs.rows, row, at, summed)
            store(block.before, row, at, summed)
    return count


@kernel
def hand_back(count: int, bundles: Bundles, block: Block) -> None:
    for row, word in enumerate(block.words[:count]):
        own, share = _of_word(bundles, word), spread(float32(1) / bundles.gains[word])
        for at in range(0, bundles.sums.shape[1], LANES):
            step = (load(block.inputs.rows, row, at) - load(block.before, row, at)) * share
            for bundle in own:
                moved = load(bundles.sums, bundle, at) + spread(bundles.members[bundle]) * step
                store(bundles.sums, bundle, at, moved)
        block.word_uses[word] = 0
        for bundle in own:
            block.bundle_uses[bundle] = 0
