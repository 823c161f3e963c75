"""Trains a model with the trainer that the settings name."""

import logging
import time
from collections.abc import Callable
from functools import partial

from trialvec.runtime.errors import UserError
from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec import precompiled, stock
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.model import Model

log = logging.getLogger(__name__)

SECONDS_BETWEEN_NEWS = 60


def train(kind: str, settings: Word2Vec, seed: int, corpus: Corpus, label: str = "") -> Model:
    if max(corpus.counts.values()) < settings.min_count:
        raise UserError(f"no word occurs {settings.min_count} times; lower {kind}.min_count")
    return METHODS[kind](settings, seed, corpus, label)


def _cbow(subwords: bool, settings: Word2Vec, seed: int, corpus: Corpus, label: str) -> Model:
    if settings.trainer == "gensim":
        return stock.train(subwords, settings, seed, corpus)
    precompiled.adopt()
    from trialvec_jobs.wordvec.cbow import trainer  # which imports numba

    return trainer.train(subwords, settings, seed, corpus, ProgressLog(label).tell)


# By the embedding's name.
METHODS = {"fasttext": partial(_cbow, True), "word2vec": partial(_cbow, False)}


class ProgressLog:
    """Logs a line now and then, and so none for a short training."""

    def __init__(self, label: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._label, self._clock = label, clock
        self._started = self._told = clock()

    def tell(self, done: float) -> None:
        now = self._clock()
        if done and now - self._told >= SECONDS_BETWEEN_NEWS:
            self._told = now
            minutes = (now - self._started) * (1 - done) / done / 60
            log.info("%s: %d%% trained, about %d min left", self._label, 100 * done, max(1, round(minutes)))
