"""The kernel that grows one tree by exact splits, as scikit-learn's depth-first builder does.

scikit-learn sorts a node's values for each column that it tries. Here each column is ranked once, and a node
puts its rows in order by their ranks. It is one file, since numba would not see a change in a second.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int64, uint32, uint64

from trialvec_jobs.fit.fast.compiling import (
    COLLECTS_AT_ONCE,
    LANES,
    bit_count,
    collect,
    draw,
    fused_step,
    kernel,
    prefetch,
    step,
)

GINI, SQUARED_ERROR, XGBOOST = range(3)  # Gini's impurity is of labels 0 and 1
TIED = np.float32(1e-7)  # values no further apart are never split
PURE = float(np.finfo(np.float64).eps)
LEAST_GAIN = np.float32(1e-6)  # of a split of XGBoost's
CLOSE = 1e-6  # merits this near, for their size, are left to the stock class's rounding
LARGE_NODE = 1 / 32 if COLLECTS_AT_ONCE else 1 / 2  # of the rows
RUN = uint64(16)  # this many equal values are passed at once
LEAF = -1
# A left child follows its parent. `value` is a leaf's mean, or else the threshold.
NODE = np.dtype([("column", np.int32), ("right", np.int32), ("value", np.float64)])


class Rules(NamedTuple):
    criterion: int
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    penalty: float  # XGBoost's lambda: as if every leaf had one more row, of this weight and a target of 0


class Order(NamedTuple):
    """Room to put a node's rows in order. A row's position is its place among the node's rows."""

    positions: np.ndarray  # by rising rank
    own: np.ndarray  # by position: the rank
    slots: np.ndarray  # by rank: the position
    bits: np.ndarray  # one for each rank
    below: np.ndarray  # for each word of `bits`, how many are set in the earlier ones


class Space(NamedTuple):
    """The training matrix, and room to work in."""

    ranks: np.ndarray  # by column and row; no two in a column are equal
    values: np.ndarray  # by column and rank
    middles: np.ndarray  # by column: a rank near the middle whose value is not tied with the next, or -1
    sums: np.ndarray  # by position, so that a small node stays in the cache: weight times target, and weight
    order: Order
    columns: np.ndarray
    constant: np.ndarray
    stack: np.ndarray
    nodes: np.ndarray
    fitted: np.ndarray  # by row: the mean of its leaf
    lead: np.ndarray  # one number: the last split's merit over that of any close rival


@kernel
def grow(
    space: Space, rules: Rules, rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, state: int
) -> int:
    """Fills `space.nodes` and `space.fitted`, and returns the number of nodes."""
    for column in range(len(space.columns)):
        space.columns[column] = column
    stack, waiting, count = space.stack, 0, 0
    start, end, depth, known = int64(0), len(rows), int64(0), int64(0)
    while True:
        here, node = rows[start:end], space.nodes[count]
        total = weight = squares = 0.0
        for at in range(len(here)):
            row = here[at]
            space.sums[2 * at], space.sums[2 * at + 1] = weights[row] * targets[row], weights[row]
            weight += weights[row]
            total += space.sums[2 * at]
            squares += space.sums[2 * at] * targets[row]
        mean, column = total / (weight + rules.penalty), LEAF
        if (
            depth < rules.max_depth
            and len(here) >= rules.min_samples_split
            and squares / weight - mean * mean > PURE
        ):
            weight += 2 * rules.penalty
            column, low, high, known, state = _split(space, rules, here, total, weight, known, state)
        node["column"] = column
        count += 1
        if column != LEAF:
            node["value"] = space.values[column, low] / 2.0 + space.values[column, high] / 2.0
            middle = start + _partition(here, space.ranks[column], low, space.order.own)
            right = stack[waiting]
            right[0], right[1], right[2], right[3] = end, depth + 1, known, count - 1
            end, depth, waiting = middle, depth + 1, waiting + 1
            continue
        node["value"] = mean
        for at in range(len(here)):
            space.fitted[here[at]] = mean
        if not waiting:
            return count
        waiting -= 1
        right = stack[waiting]
        start, end, depth, known = end, right[0], right[1], right[2]
        space.nodes[right[3]]["right"] = count


@step
def _split(
    space: Space, rules: Rules, rows: np.ndarray, total: float, weight: float, known: int, state: int
) -> tuple[int, int, int, int, int]:
    """The best column, the ranks on either side of its split, the number of constant columns, and `state`.

    Columns are drawn as scikit-learn draws them, so that a seed gives the same tree. The first `known` were
    constant in an ancestor. A constant one counts as tried, but drawing goes on until one is not.
    """
    columns, order, as_xgboost = space.columns, space.order.positions, rules.criterion == XGBOOST
    best, floor, chosen, low, high = -np.inf, 0.0, int64(LEAF), int64(0), int64(0)
    rival, last = -np.inf, uint64(len(rows) - rules.min_samples_leaf)
    untried, tried, drawn, found = len(columns), 0, 0, 0
    while untried > known + found and (tried < rules.max_features or tried <= found + drawn):
        tried += 1
        state, place = draw(state, untried - found - drawn)
        place += drawn
        if place < known:
            columns[drawn], columns[place] = columns[place], columns[drawn]
            drawn += 1
            continue
        place += found
        column, ranks, values = columns[place], space.ranks[columns[place]], space.values[columns[place]]
        likely_next = columns[draw(state, max(untried - 1 - found - drawn, 1))[1] + found + drawn]
        _arrange(space.order, ranks, rows, space.ranks[likely_next])
        lowest, highest = ranks[rows[order[0]]], ranks[rows[order[len(rows) - 1]]]
        # `middles` nearly always spares us the values, which are not in the cache.
        if not lowest <= space.middles[column] < highest and values[highest] <= values[lowest] + TIED:
            columns[place], columns[known + found] = columns[known + found], column
            found += 1
            continue
        untried -= 1
        columns[place], columns[untried] = columns[untried], column
        at, left_total, left = uint64(0), 0.0, rules.penalty
        while True:
            at, left_total, left = _next_rival(
                space.sums, order, at, last, left_total, left, total, weight, floor
            )
            if at > last:
                break
            rank, following = ranks[rows[order[at - uint64(1)]]], ranks[rows[order[at]]]
            if int64(at) >= rules.min_samples_leaf and values[following] > values[rank] + TIED:
                merit = _merit(rules, total, weight, left_total, left)
                rival = max(rival, min(merit, best))
                if merit > best or (as_xgboost and merit == best and column < chosen):
                    gap, slack = (
                        left_total * weight - total * left,
                        CLOSE * (abs(merit) * weight + total * total),
                    )
                    best, floor = merit, gap * gap / (left * (weight - left)) - slack
                    chosen, low, high = column, int64(rank), int64(rank if as_xgboost else following)
            while at + RUN <= last and values[ranks[rows[order[at + RUN]]]] == values[rank]:
                at, left_total, left = _past_run(space.sums, order, at, left_total, left)
    for place in range(known):
        columns[place] = space.constant[place]
    for place in range(known, known + found):
        space.constant[place] = columns[place]
    space.lead[0] = best - rival
    return LEAF if as_xgboost and best <= LEAST_GAIN else chosen, low, high, known + found, state


@fused_step
def _next_rival(
    sums: np.ndarray,
    order: np.ndarray,
    at: int,
    last: int,
    left_total: float,
    left: float,
    total: float,
    weight: float,
    floor: float,
) -> tuple[int, float, float]:
    """Moves rows to the left until the split may be the best. Returns how many; past `last` if none may.

    Every criterion rises with gap^2 / sides, which rules out nearly every split with no division.
    """
    while at < last:
        pair = uint64(order[at]) << uint64(1)
        left_total, left, at = left_total + sums[pair], left + sums[pair + uint64(1)], at + uint64(1)
        gap = left_total * weight - total * left
        if gap * gap >= floor * (left * (weight - left)):
            return at, left_total, left
    return last + uint64(1), left_total, left


@step
def _past_run(
    sums: np.ndarray, order: np.ndarray, at: int, left_total: float, left: float
) -> tuple[int, float, float]:
    for position in range(at, at + RUN):
        pair = uint64(order[position]) << uint64(1)
        left_total, left = left_total + sums[pair], left + sums[pair + uint64(1)]
    return at + RUN, left_total, left


@step
def _merit(rules: Rules, total: float, weight: float, left_total: float, left: float) -> float:
    """Of a split, in the stock class's own arithmetic, whose rounding settles ties."""
    right_total, right = total - left_total, weight - left
    if rules.criterion == GINI:
        return -right * _impurity(right_total, right) - left * _impurity(left_total, left)
    if rules.criterion == SQUARED_ERROR:
        return right_total * right_total / right + left_total * left_total / left
    sides = float32(left_total * left_total) / float32(left) + float32(right_total * right_total) / float32(
        right
    )
    return sides - float32(total * total) / float32(weight - rules.penalty)


@step
def _impurity(total: float, weight: float) -> float:
    return 1.0 - ((weight - total) * (weight - total) + total * total) / (weight * weight)


@step
def _arrange(order: Order, ranks: np.ndarray, rows: np.ndarray, next_ranks: np.ndarray) -> None:
    """Fills `order.positions`, in the way that is quickest for this many rows."""
    bits, own, one = order.bits, order.own, uint64(1)
    if len(rows) > LARGE_NODE * len(ranks):  # each row takes the slot of its rank, and the gaps are closed
        for at in range(len(rows)):
            order.slots[ranks[rows[at]]] = at
        found = uint64(0)
        for start in range(0, len(ranks), LANES):
            prefetch(next_ranks, start)
            found += collect(order.slots, start, order.positions, found)
        return
    for at in range(len(rows)):
        own[at] = ranks[rows[at]]
        prefetch(next_ranks, rows[at])
    if len(rows) * len(rows) < 8 * len(bits):  # every pair is compared
        for at in range(len(rows)):
            lower = uint64(0)
            for other in range(len(rows)):
                lower += uint64(own[other] < own[at])
            order.positions[lower] = at
        return
    for word in range(len(bits)):  # each row sets the bit of its rank, and counts the bits below that
        bits[word] = 0
    for at in range(len(rows)):
        bits[own[at] >> uint32(6)] |= one << (own[at] & uint32(63))
    lower = uint64(0)
    for word in range(len(bits)):
        order.below[word] = lower
        lower += bit_count(bits[word])
    for at in range(len(rows)):
        held_in, bit = own[at] >> uint32(6), one << (own[at] & uint32(63))
        own[at] = order.below[held_in] + bit_count(bits[held_in] & (bit - one))
    for at in range(len(rows)):  # a loop of its own, so that the reads above overlap
        order.positions[own[at]] = at


@step
def _partition(rows: np.ndarray, ranks: np.ndarray, last: int, spare: np.ndarray) -> int:
    """Moves the rows of rank up to `last` to the front, keeping their order, and returns how many."""
    left = right = uint64(0)
    for at in range(len(rows)):
        row = rows[left] = spare[right] = rows[at]
        left += uint64(ranks[row] <= last)
        right += uint64(ranks[row] > last)
    for at in range(right):
        rows[left + uint64(at)] = spare[at]
    return int64(left)


@kernel
def leaves(nodes: np.ndarray, features: np.ndarray, means: np.ndarray) -> None:
    """Fills `means` with the mean of each row's leaf."""
    for row in range(len(features)):
        at = int64(0)
        while nodes[at]["column"] != LEAF:
            node = nodes[at]
            at = at + 1 if features[row, node["column"]] <= node["value"] else int64(node["right"])
        means[row] = nodes[at]["value"]
