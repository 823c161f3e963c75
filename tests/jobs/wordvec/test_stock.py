import gensim.models
import numpy as np

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.model import token_vectors
from trialvec_jobs.wordvec.stock import untrained
from trialvec_jobs.wordvec.training import train

TEXTS = [
    "Insulin lowers glucose in type 1 diabetes.",
    "Metformin lowers glucose in type 2 diabetes.",
    "Unused",
]
SETTINGS = Word2Vec(dimensions=6, window=3, epochs=4, trainer="gensim")


def corpus():
    return Corpus(TEXTS, [300, 100, 0], seed=0)


def test_fasttext_with_only_the_rows_in_use_equals_gensims_own():
    start = untrained(True, SETTINGS, 0, corpus().counts)
    stock = gensim.models.FastText(vector_size=6, window=3, min_count=1, seed=0, workers=1)
    stock.build_vocab_from_freq(corpus().counts)
    stock.wv.vectors_ngrams[:] = 0
    stock.wv.vectors_ngrams[start.buckets] = start.wv.vectors_ngrams
    stock.train(corpus(), total_words=400 * 7, epochs=4)

    ours = train("fasttext", SETTINGS, 0, corpus())
    assert np.array_equal(ours.vectors, stock.wv.vectors)
    words = ["diabetes", "diabetic", "hyperglucosemia", "zzz"]
    np.testing.assert_allclose(token_vectors(ours, words), stock.wv[words], atol=1e-6)
