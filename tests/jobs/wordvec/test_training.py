import logging

import numpy as np
import pandas as pd
import pytest

from benchmarks.study.training import agreement, side_by_side
from trialvec.runtime.errors import UserError
from trialvec.settings.embeddings import Word2Vec
from trialvec.settings.experiment import Experiment
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.model import token_vectors
from trialvec_jobs.wordvec.training import ProgressLog, train

TEXTS = [
    "Insulin lowers glucose in type 1 diabetes.",
    "Metformin lowers glucose in diabetes.",
    "Unused",
    "1",
    "",
]
both_kinds = pytest.mark.parametrize("kind", ["fasttext", "word2vec"])


def trained(kind, seed=0, **keys):
    settings = Word2Vec(**{"dimensions": 6, "window": 3, "epochs": 4} | keys)
    return train(kind, settings, seed, Corpus(TEXTS, [300, 100, 0, 1, 1], seed))


def assert_as_gensim(kind, settings, texts, repeats, seeds):
    found = agreement(side_by_side(kind, settings, texts, repeats, range(seeds))[1], slice(500))
    assert found["gensim"]["neighbours"] > 0.4, "too little was learnt to compare"
    assert found["fast"] == pytest.approx(found["gensim"], rel=0.03)


@both_kinds
@pytest.mark.parametrize("trainer", ["fast", "gensim"])
def test_a_seed_gives_one_model(kind, trainer):
    one, again, other = (trained(kind, seed, trainer=trainer) for seed in (0, 0, 1))
    assert np.array_equal(one.vectors, again.vectors)
    assert not np.allclose(one.vectors, other.vectors)
    assert dict(zip(one.words, one.counts, strict=True)).items() >= {"insulin": 300, "glucose": 400}.items()
    assert "unused" not in one.words


@both_kinds
@pytest.mark.parametrize(
    "keys",
    [{"dimensions": 1}, {"dimensions": 17}, {"dimensions": 4096}, {"window": 10**6}, {"min_count": 302}],
    ids=str,
)
def test_both_trainers_give_models_of_one_form(kind, keys):
    ours, theirs = (trained(kind, trainer=trainer, **keys) for trainer in ("fast", "gensim"))
    assert ours.words == theirs.words
    assert np.array_equal(ours.counts, theirs.counts)
    assert np.array_equal(ours.buckets, theirs.buckets)
    for name in ("vectors", "ngram_vectors"):
        assert (getattr(ours, name).shape, getattr(ours, name).dtype) == (getattr(theirs, name).shape, "f4")
    assert np.isfinite(ours.vectors).all()


@pytest.mark.slow
@both_kinds
def test_real_text_trains_as_in_gensim(kind, data):
    texts = pd.read_csv(data / "open-trials/documents.csv.gz", nrows=40)["text"].tolist()
    assert_as_gensim(kind, Word2Vec(dimensions=20, window=5, epochs=3), texts, [1, 4, 8, 20] * 10, seeds=3)


def test_long_lists_of_words_that_look_alike_train_as_in_gensim():
    rng = np.random.default_rng(0)
    texts = [
        " ".join(f"concept{1000 + (10 * topic + each) % 200}" for each in rng.integers(25, size=400))
        for topic in rng.integers(20, size=80)
    ]
    assert_as_gensim("fasttext", Word2Vec(dimensions=16, window=5, epochs=3), texts, [1] * 80, seeds=4)


def test_an_unseen_word_gets_what_its_ngrams_learnt():
    texts = ["insulin lowers glucose", "aspirin thins blood"]
    model = train("fasttext", Word2Vec(dimensions=8, epochs=20), 0, Corpus(texts, [2000, 2000], 0))
    known = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    unseen = token_vectors(model, ["insulins", "aspirine"])
    assert [model.words[row] for row in (unseen @ known.T).argmax(axis=1)] == ["insulin", "aspirin"]


def test_a_corpus_with_no_word_left_is_refused():
    with pytest.raises(UserError, match=r"no word occurs 401 times; lower word2vec\.min_count"):
        trained("word2vec", min_count=401)


@pytest.mark.parametrize(
    ("keys", "fasttext", "word2vec"),
    [
        ({}, "fast", "fast"),
        ({"fasttext": {"trainer": "Gensim"}}, "gensim", "fast"),
        ({"protocol": "published", "word2vec": {"epochs": 1}}, "gensim", "gensim"),
    ],
)
def test_the_protocol_chooses_the_trainer_unless_a_key_does(keys, fasttext, word2vec):
    experiment = Experiment.model_validate({"name": "study"} | keys)
    assert (experiment.fasttext.trainer, experiment.word2vec.trainer) == (fasttext, word2vec)


def test_progress_is_told_once_a_minute(caplog):
    caplog.set_level(logging.INFO)
    trained("fasttext")
    progress = ProgressLog("neutral", clock=iter([0, 59, 60, 119, 120]).__next__)
    for done in (0.09, 0.1, 0.24, 0.25):
        progress.tell(done)
    assert [record.message for record in caplog.records if record.name.startswith("trialvec")] == [
        "neutral: 10% trained, about 9 min left",
        "neutral: 25% trained, about 6 min left",
    ]
