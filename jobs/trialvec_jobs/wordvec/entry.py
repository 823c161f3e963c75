import numpy as np
import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.job import Job
from trialvec.settings.embeddings import Word2Vec
from trialvec.study.summaries import WordVectorsSummary
from trialvec.study.tables import TEXTS, VECTORS, WORDS
from trialvec_jobs.wordvec import training
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.model import Model, text_vectors

BUCKETS, NGRAM_VECTORS = "buckets.npy", "ngram_vectors.npy"


def train(job: Job, kind: str, settings: Word2Vec, seed: int) -> None:
    arm = job.corpus()
    corpus = Corpus(arm["text"].tolist(), arm["repeats"].tolist(), seed)
    model = training.train(kind, settings, seed, corpus, job.task.label)
    job.write(WORDS, pd.DataFrame({"word": model.words, "count": model.counts}))
    np.save(job.out / VECTORS, model.vectors)
    np.save(job.out / BUCKETS, model.buckets)
    np.save(job.out / NGRAM_VECTORS, model.ngram_vectors)
    job.write_summary(WordVectorsSummary(words=len(model.words)))


def extract(job: Job, combine: str) -> None:
    texts = job.input("texts").table(TEXTS)["text"].tolist()
    tables = [text_vectors(_model(job.input(role)), texts, combine) for role in job.models()]
    np.save(job.out / VECTORS, np.hstack(tables))


def _model(trained: Artifact) -> Model:
    words = trained.table(WORDS)
    arrays = (trained.array(name) for name in (VECTORS, BUCKETS, NGRAM_VECTORS))
    return Model(words["word"].tolist(), words["count"].to_numpy(), *arrays)


def random(job: Job, dimensions: int, seed: int) -> None:
    """The arm `none` of an outcome that has no feature but its vectors."""
    shape = len(job.input("texts").table(TEXTS)), dimensions
    np.save(job.out / VECTORS, np.random.default_rng(seed).standard_normal(shape, np.float32))
