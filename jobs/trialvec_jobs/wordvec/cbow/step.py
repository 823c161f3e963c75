"""One step of CBOW for each token: predict it from the mean of its window, and correct both sides."""

from typing import NamedTuple

import numpy as np
from numba import float32, uint32

from trialvec_jobs.wordvec.cbow.draws import NEGATIVES, Drawn
from trialvec_jobs.wordvec.cbow.lanes import LANES, kernel, load, prefetch, spread, store, total, zero_rows

AHEAD = 2  # tokens, by which rows are fetched before their use


class Inputs(NamedTuple):
    """A row is the sum of a word's vectors: one for word2vec, and for FastText also its n-grams'."""

    rows: np.ndarray
    sizes: np.ndarray  # how many vectors that is
    gains: np.ndarray  # how far the sum moves when each of them takes a step


class Outputs(NamedTuple):
    rows: np.ndarray
    limit: np.float32  # of the scores that `errors` tells apart
    steps: np.float32  # of `errors`, to one unit of score
    errors: np.ndarray  # by label and score; the first and the last are for scores past the limit
    hidden: np.ndarray  # room for a window's mean
    corrections: np.ndarray  # room for each target's error, times the rate


def outputs_of(subwords: bool, words: int, dimensions: int) -> Outputs:
    """gensim's two tables of the sigmoid. Past the limit, its word2vec learns nothing."""
    size, limit = (512, 8) if subwords else (1000, 6)
    sigmoid = 1 / (1 + np.exp(-np.linspace(-limit, limit, size, endpoint=False)))
    errors = np.array([[0], [1]]) - np.concatenate([[0], sigmoid, [1]])
    steps = size // limit // 2
    if not subwords:
        errors = errors[:, : 2 * limit * steps + 2]
        errors[:, [0, -1]] = 0
    return Outputs(
        zero_rows(words, dimensions),
        np.float32(limit),
        np.float32(steps),
        errors.astype(np.float32, order="C"),
        zero_rows(1, dimensions),
        np.zeros(1 + NEGATIVES, np.float32),
    )


@kernel
def _error(outputs: Outputs, label: int, score: float) -> float:
    place, last = (score + outputs.limit) * outputs.steps + float32(1), float32(outputs.errors.shape[1] - 1)
    place = place if place > 0 else float32(0)  # in this order, so that not even NaN leads out of the table
    return outputs.errors[label, uint32(place if place < last else last)]


@kernel
def learn(
    start: int, stop: int, rows: np.ndarray, drawn: Drawn, inputs: Inputs, outputs: Outputs, rate: float
) -> None:
    """Learns from the tokens `start` to `stop` of a piece. `rows` has the input row of each of its tokens."""
    width = inputs.rows.shape[1]
    for place in range(start, stop):
        soon = min(place + AHEAD, len(rows) - 1)
        for at in range(0, width, LANES):
            for target in range(1 + NEGATIVES):
                prefetch(outputs.rows, drawn.targets[uint32(soon), target], at)

        first, last = max(place - drawn.reach[place], 0), min(place + drawn.reach[place], len(rows) - 1)
        if first == last:
            continue
        # The window less its centre, whose place the first neighbour takes for the moment.
        centre, rows[place] = rows[place], rows[first]
        window = rows[first + 1 : last + 1]
        for at in range(0, width, LANES):
            summed, size = spread(0), float32(0)
            for row in window:
                summed += load(inputs.rows, row, at)
                size += inputs.sizes[row]
            store(outputs.hidden, 0, at, summed * spread(float32(1) / size))

        for target in range(1 + NEGATIVES):
            word, products = drawn.targets[place, target], spread(0)
            for at in range(0, width, LANES):
                products += load(outputs.hidden, 0, at) * load(outputs.rows, word, at)
            correction = _error(outputs, int(target == 0), total(products)) * rate
            outputs.corrections[target] = 0 if target and word == drawn.targets[place, 0] else correction

        for at in range(0, width, LANES):
            hidden, gradient = load(outputs.hidden, 0, at), spread(0)
            for target in range(1 + NEGATIVES):
                word, by = drawn.targets[place, target], spread(outputs.corrections[target])
                output = load(outputs.rows, word, at)
                gradient += by * output
                store(outputs.rows, word, at, output + by * hidden)
            for row in window:
                store(inputs.rows, row, at, load(inputs.rows, row, at) + spread(inputs.gains[row]) * gradient)
        rows[place] = centre
