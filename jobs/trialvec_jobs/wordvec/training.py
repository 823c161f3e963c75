"""Training with gensim. It repeats itself only with one thread, so arms and seeds run side by side."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import gensim.models
import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from trialvec.runtime.errors import UserError
from trialvec.settings.embeddings import Word2Vec
from trialvec.study.text import tokenise
from trialvec_jobs.wordvec.model import Model, ngram_buckets


class Corpus:
    """Each document as often as it is repeated, in a new order on every pass, with no text copied."""

    def __init__(self, texts: Sequence[str], repeats: Sequence[int], seed: int) -> None:
        self.pieces: list[list[str]] = []
        self.counts = Counter[str]()
        times: list[int] = []
        for text, repeated in zip(texts, repeats, strict=True):
            tokens = [sys.intern(token) for token in tokenise(text)] if repeated else []
            self.counts.update({token: count * repeated for token, count in Counter(tokens).items()})
            # gensim drops in silence whatever a sentence holds past this length.
            for start in range(0, len(tokens), MAX_WORDS_IN_BATCH):
                self.pieces.append(tokens[start : start + MAX_WORDS_IN_BATCH])
                times.append(repeated)
        self._copies = np.repeat(np.arange(len(times)), times)
        self._rng = np.random.default_rng(seed)

    def __iter__(self) -> Iterator[list[str]]:
        return (self.pieces[piece] for piece in self._rng.permutation(self._copies).tolist())


class CompactFastText(gensim.models.FastText):
    """gensim's FastText with a row only for each bucket in use: a tenth of the memory, the same training."""

    def init_weights(self) -> None:
        by_word = [ngram_buckets(word) for word in self.wv.index_to_key]
        self.buckets, rows = np.unique(np.concatenate(by_word), return_inverse=True)
        self.wv.bucket = len(self.buckets)
        super().init_weights()
        self.wv.buckets_word = np.split(
            rows.astype(np.uint32), np.cumsum([len(each) for each in by_word])[:-1]
        )


def untrained(kind: str, settings: Word2Vec, seed: int, counts: Counter[str]) -> gensim.models.Word2Vec:
    if max(counts.values()) < settings.min_count:
        raise UserError(f"no word occurs {settings.min_count} times; lower {kind}.min_count")
    model = (CompactFastText if kind == "fasttext" else gensim.models.Word2Vec)(
        sg=0,
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=settings.min_count,
        epochs=settings.epochs,
        seed=seed,
        workers=1,
    )
    model.build_vocab_from_freq(counts)
    return model


def train(kind: str, settings: Word2Vec, seed: int, corpus: Corpus) -> Model:
    model = untrained(kind, settings, seed, corpus.counts)
    model.train(corpus, total_words=corpus.counts.total(), epochs=settings.epochs)
    words, subwords = model.wv.index_to_key, kind == "fasttext"
    return Model(
        words=words,
        counts=np.array([corpus.counts[word] for word in words]),
        vectors=model.wv.vectors,
        buckets=model.buckets if subwords else np.zeros(0, np.int64),
        ngram_vectors=model.wv.vectors_ngrams if subwords else model.wv.vectors[:0],
    )
