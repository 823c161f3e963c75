"""What is left to chance: which tokens are kept, how far each window reaches, and the negative words."""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from trialvec_jobs.wordvec.cbow.lanes import kernel
from trialvec_jobs.wordvec.corpus import BATCH

SAMPLE, NEGATIVES = 1e-3, 5  # gensim's defaults
CERTAIN = 2**32  # a chance is a share of this


class Chances(NamedTuple):
    state: np.ndarray  # of the generator
    window: int
    keep: np.ndarray  # by word; the last is for the words that have no vector
    aliases: (
        np.ndarray
    )  # by word: the chance that a draw of it stands, the word, and the one to take otherwise


class Drawn(NamedTuple):
    """For each token of a piece that is kept."""

    words: np.ndarray
    reach: np.ndarray  # of its window, to each side
    targets: np.ndarray  # the word itself, and then the negative ones


def chances_of(counts: np.ndarray, window: int, seed: int) -> Chances:
    rarity = SAMPLE * counts.sum() / counts
    keep = np.minimum(np.sqrt(rarity) + rarity, 1)
    return Chances(
        state=np.random.SeedSequence(seed).generate_state(1, np.uint64),
        window=min(window, CERTAIN - 1),
        keep=np.append(keep * CERTAIN, 0).astype(np.int64),
        # The power of 3/4, by roots, which every processor rounds alike.
        aliases=_aliases(np.sqrt(counts * np.sqrt(counts))),
    )


def room_for_draws() -> Drawn:
    return Drawn(*(np.zeros(shape, np.uint32) for shape in (BATCH, BATCH, (BATCH, 1 + NEGATIVES))))


def _aliases(weights: np.ndarray) -> np.ndarray:
    """Walker's table, with which a weighted draw takes one look-up."""
    shares = (weights / weights.mean()).tolist()
    others = list(range(len(shares)))
    light = [word for word in others if shares[word] < 1]
    heavy = [word for word in others if shares[word] >= 1]
    while light and heavy:
        word = light.pop()
        others[word] = heavy[-1]
        shares[heavy[-1]] -= 1 - shares[word]
        if shares[heavy[-1]] < 1:
            light.append(heavy.pop())
    return np.column_stack([np.minimum(shares, 1) * (CERTAIN - 1), range(len(others)), others]).astype(
        np.uint32
    )


@kernel
def _random(state: int) -> tuple[int, int, int]:
    """The next state of SplitMix64, and two numbers under CERTAIN."""
    state += uint64(0x9E3779B97F4A7C15)
    bits = (state ^ state >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> uint64(27)) * uint64(0x94D049BB133111EB)
    bits ^= bits >> uint64(31)
    return state, int64(bits >> uint64(32)), int64(bits & uint64(CERTAIN - 1))


@kernel
def _under(limit: int, number: int) -> int:
    return uint64(limit) * uint64(number) >> uint64(32)


@kernel
def draw(tokens: np.ndarray, chances: Chances, drawn: Drawn) -> int:
    """Fills `drawn` for a piece, and says how many of its tokens were kept."""
    state, kept = chances.state[0], 0
    for word in tokens:
        state, to_keep, to_reach = _random(state)
        drawn.words[kept] = word
        drawn.reach[kept] = _under(chances.window, to_reach) + uint64(1)
        kept += to_keep < chances.keep[word]
    for place in range(kept):
        drawn.targets[place, 0] = drawn.words[place]
        for target in range(1, 1 + NEGATIVES):
            state, to_choose, to_stand = _random(state)
            choices = chances.aliases[_under(len(chances.aliases), to_choose)]
            drawn.targets[place, target] = choices[1 + (to_stand >= choices[0])]
    chances.state[0] = state
    return kept
