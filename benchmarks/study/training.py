"""The fast trainer of word vectors beside gensim: their CPU time in one process, and how alike they train."""

import math
import time
from itertools import permutations

import numpy as np

from benchmarks.study import inputs
from trialvec.settings.embeddings import FastText, Word2Vec
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.training import train

KINDS = {"word2vec": Word2Vec, "fasttext": FastText}
TRAINERS = ("gensim", "fast")
HEAVY_REPEATS = 20  # of a document, on average
USUAL_MILLIONS = 5  # of tokens over all epochs, unless the epochs are given
WORDS, NEIGHBOURS = 1000, 10


def training(millions, epochs, seeds, sheet):
    for kind, settings in KINDS.items():  # compiling is not timed
        train(kind, settings(), 0, Corpus(["word"], [1], 0))
    for size, least_repeats in [(min(millions), HEAVY_REPEATS), *((size, 1) for size in millions)]:
        texts, repeats = inputs.repeated_texts(size * 1e6, least_repeats)
        passes = epochs or math.ceil(USUAL_MILLIONS / size)
        corpus = f"{size:g} million tokens ({len(texts):,} documents, mean repeats {np.mean(repeats):.0f})"
        timings, agreements = [], []
        for kind, settings in KINDS.items():
            seconds, vectors = side_by_side(kind, settings(epochs=passes), texts, repeats, range(seeds))
            stage = f"{kind}-{size:g}m{'-repeated' * (least_repeats > 1)}"
            timings.append(
                {"kind": kind}
                | {f"{trainer} CPU s": f"{seconds[trainer]:.2f}" for trainer in TRAINERS}
                | {"ratio": sheet.ratio(stage, "gensim", seconds["fast"], seconds["gensim"])}
            )
            agreements += agreement_rows(kind, vectors) if seeds > 1 else []
        sheet.table(f"Training one model on {corpus}; epochs: {passes}, seeds: {seeds}:", timings)
        if agreements:
            sheet.table("Agreement with gensim's other seeds:", agreements)


def side_by_side(kind, settings, texts, repeats, seeds):
    """By trainer: the mean CPU seconds from a tokenised corpus to a model, and each seed's vectors."""
    seconds, vectors = dict.fromkeys(TRAINERS, 0), {trainer: [] for trainer in TRAINERS}
    for seed in seeds:
        for trainer in TRAINERS:
            corpus, started = Corpus(texts, repeats, seed), time.process_time()
            model = train(kind, settings.model_copy(update={"trainer": trainer}), seed, corpus)
            seconds[trainer] += (time.process_time() - started) / len(seeds)
            vectors[trainer].append(model.vectors)
    return seconds, vectors


def agreement_rows(kind, vectors):
    rows, count = [], len(vectors["gensim"][0])
    for words, chosen in {"frequent": slice(WORDS), "all": slice(0, None, math.ceil(count / WORDS))}.items():
        found = agreement(vectors, chosen)
        rows.append(
            {"kind": kind, "words": words}
            | {
                f"{measure}, {trainer}": f"{found[trainer][measure]:.3f}"
                for measure in found["gensim"]
                for trainer in TRAINERS
            }
        )
    return rows


def agreement(vectors, chosen):
    """By trainer, the mean over its seeds against gensim's others. One seed would share its first vectors."""
    views = {trainer: [_View(each[chosen]) for each in vectors[trainer]] for trainer in TRAINERS}
    pairs = list(permutations(range(len(views["gensim"])), 2))
    measures = {"neighbours": _View.shared, "cosines": _View.correlation, "length": _View.length_over}
    return {
        trainer: {
            name: np.mean([measure(views[trainer][one], views["gensim"][other]) for one, other in pairs])
            for name, measure in measures.items()
        }
        for trainer in TRAINERS
    }


class _View:
    """What two models have in common although their axes differ."""

    def __init__(self, vectors):
        lengths = np.linalg.norm(vectors.astype(float), axis=1, keepdims=True)
        cosines = (vectors / lengths) @ (vectors / lengths).T
        self.length, self.cosines = lengths.mean(), cosines[np.triu_indices(len(cosines), 1)]
        np.fill_diagonal(cosines, -np.inf)
        self.nearest = np.argpartition(cosines, -NEIGHBOURS)[:, -NEIGHBOURS:]

    def shared(self, other):
        return (self.nearest[:, :, None] == other.nearest[:, None, :]).sum() / self.nearest.size

    def correlation(self, other):
        return np.corrcoef(self.cosines, other.cosines)[0, 1]

    def length_over(self, other):
        return self.length / other.length
