"""Each arm's repeats, from those that the policy gives and each document's `tokens` and `total` enrolment."""

from collections.abc import Callable

import numpy as np
import pandas as pd

MOST_SIZE_BANDS = 20
MOST_LENGTH_BANDS = 5
FEWEST_PER_STRATUM = 20


def matched(weighted: np.ndarray, documents: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """As many tokens as `weighted`, to half a document. Documents drawn at random make up the remainder."""
    tokens = documents["tokens"].to_numpy()
    each, remainder = divmod(int(weighted @ tokens), int(tokens.sum()))
    order = rng.permutation(len(tokens))
    once_more = order[np.cumsum(tokens[order]) - tokens[order] / 2 < remainder]
    repeats = np.full(len(tokens), each)
    repeats[once_more] += 1
    return repeats


def shuffled(weighted: np.ndarray, documents: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """The same repeats, dealt anew among documents of like trial size and length."""
    tokens, sizes = documents["tokens"].to_numpy(), documents["total"].to_numpy()
    strata = max(1, len(tokens) // FEWEST_PER_STRATUM)
    length_bands = min(MOST_LENGTH_BANDS, int(strata**0.5))
    size_bands = min(MOST_SIZE_BANDS, strata // length_bands)
    repeats = weighted.copy()
    for like_size in _bands(np.arange(len(tokens)), sizes, size_bands, rng):
        for stratum in _bands(like_size, tokens, length_bands, rng):
            repeats[stratum] = rng.permutation(weighted[stratum])
    return repeats


def _bands(documents: np.ndarray, by: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Ties are broken at random: the order of ids follows the year and the topic."""
    documents = rng.permutation(documents)
    return np.array_split(documents[np.argsort(by[documents], kind="stable")], count)


# By the `rule` of a row in the table of arms.
RULES: dict[str, Callable[[np.ndarray, pd.DataFrame, np.random.Generator], np.ndarray]] = {
    "once": lambda weighted, *_: np.ones_like(weighted),
    "by_policy": lambda weighted, *_: weighted,
    "even": matched,
    "by_size_and_length": shuffled,
}
