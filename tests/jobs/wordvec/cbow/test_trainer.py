import gensim.models
import numpy as np
import pytest

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec import stock
from trialvec_jobs.wordvec.cbow.trainer import batches, rate, train
from trialvec_jobs.wordvec.corpus import Corpus


@pytest.mark.parametrize("subwords", [True, False])
def test_training_starts_from_gensims_vectors(subwords):
    # A word alone in its document has no window, so nothing is learnt.
    corpus, settings = Corpus(["banana", "band", "a", "naïve"], [2, 1, 3, 2], 0), Word2Vec(dimensions=5)
    ours, theirs = train(subwords, settings, 3, corpus, print), stock.train(subwords, settings, 3, corpus)
    assert ours.words == theirs.words
    np.testing.assert_allclose(ours.vectors, theirs.vectors, atol=1e-7)
    np.testing.assert_allclose(ours.ngram_vectors, theirs.ngram_vectors, atol=1e-7)


def test_batches_and_their_rates_are_gensims():
    class Listening(gensim.models.Word2Vec):
        def _do_train_job(self, sentences, alpha, inits):
            expected.append(([len(each) for each in sentences], pytest.approx(alpha)))
            return 0, 0

    texts, repeats, expected = ["word " * n for n in (1, 700, 5000, 12_000)], [9, 20, 4, 1], []
    corpus, model = Corpus(texts, repeats, 0), Listening(workers=1, vector_size=1)
    model.build_vocab_from_freq(corpus.counts)
    model.train(corpus, total_words=corpus.counts.total(), epochs=3)

    lengths = np.array([len(piece) for piece in corpus.pieces])
    found = batches(Corpus(texts, repeats, 0), lengths, 3)
    assert [(lengths[pieces].tolist(), rate(done)) for pieces, done in found] == expected
    assert len(expected) > 12
