"""The compiled entry points: each trains on a batch of pieces, at one rate."""

from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numba
import numpy as np

from trialvec_jobs.wordvec.cbow.blocks import Block, block_length, gather, hand_back
from trialvec_jobs.wordvec.cbow.bundles import Bundles
from trialvec_jobs.wordvec.cbow.draws import Chances, Drawn, draw
from trialvec_jobs.wordvec.cbow.step import Inputs, Outputs, learn


class Training(NamedTuple):
    tokens: np.ndarray  # of all pieces, as the numbers of their words
    starts: np.ndarray  # of each piece in `tokens`, and then the end
    chances: Chances
    drawn: Drawn
    outputs: Outputs


def _kernels(source: int) -> tuple[Any, Any]:
    """numba's cache misses a change in the files that a kernel calls, so each holds a checksum of them."""
    cached = numba.njit(cache=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)

    @cached
    def word2vec(pieces: np.ndarray, rate: float, training: Training, inputs: Inputs) -> int:
        tokens, starts, chances, drawn, outputs = training
        for piece in pieces:
            kept = draw(tokens[starts[piece] : starts[piece + 1]], chances, drawn)
            learn(np.int64(0), kept, drawn.words[:kept], drawn, inputs, outputs, rate)
        return source

    @cached
    def fasttext(pieces: np.ndarray, rate: float, training: Training, bundles: Bundles, block: Block) -> int:
        tokens, starts, chances, drawn, outputs = training
        for piece in pieces:
            kept = draw(tokens[starts[piece] : starts[piece + 1]], chances, drawn)
            stop = np.int64(0)
            while stop < kept:
                start, stop = stop, stop + block_length(drawn.words[stop:kept], bundles, block)
                first, last = max(start - chances.window, 0), min(stop + chances.window, kept)
                count = gather(first, last, drawn.words, bundles, block)
                learn(start, stop, block.rows[:kept], drawn, block.inputs, outputs, rate)
                hand_back(count, bundles, block)
        return source

    return word2vec, fasttext


word2vec, fasttext = _kernels(
    crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
)
