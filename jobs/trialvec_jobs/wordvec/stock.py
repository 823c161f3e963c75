"""Training with gensim. It repeats itself only with one thread, so arms and seeds run side by side."""

from collections import Counter

import gensim.models
import numpy as np

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.model import Model, ngram_buckets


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


def untrained(subwords: bool, settings: Word2Vec, seed: int, counts: Counter[str]) -> gensim.models.Word2Vec:
    model = (CompactFastText if subwords else gensim.models.Word2Vec)(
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


def train(subwords: bool, settings: Word2Vec, seed: int, corpus: Corpus) -> Model:
    model = untrained(subwords, settings, seed, corpus.counts)
    model.train(corpus, total_words=corpus.counts.total(), epochs=settings.epochs)
    words = model.wv.index_to_key
    return Model(
        words=words,
        counts=np.array([corpus.counts[word] for word in words]),
        vectors=model.wv.vectors,
        buckets=model.buckets if subwords else np.zeros(0, np.int64),
        ngram_vectors=model.wv.vectors_ngrams if subwords else model.wv.vectors[:0],
    )
