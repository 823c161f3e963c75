from collections import Counter
from itertools import pairwise

from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from trialvec_jobs.wordvec.corpus import Corpus


def test_each_pass_has_every_copy_in_a_new_order():
    repeated = Corpus([f"word{number}" for number in range(100)], [5] * 99 + [0], seed=0)
    first, second = ([tokens[0] for tokens in repeated] for _ in range(2))
    assert (
        Counter(first) == Counter(second) == repeated.counts == {f"word{number}": 5 for number in range(99)}
    )
    assert first != second
    assert sum(one == other for one, other in pairwise(first)) < 15


def test_a_long_document_is_not_cut():
    assert sorted(map(len, Corpus(["word " * 25_000], [1], seed=0))) == [5000, 10_000, 10_000]
    assert MAX_WORDS_IN_BATCH == 10_000
