"""What a competent engineer would write: vectorised pandas, batched encoding, and joblib on all cores."""

import joblib
import numpy as np
import pandas as pd
from gensim.models import FastText
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import StandardScaler, normalize

from benchmarks.cohort import pandas_cohort, pandas_records
from benchmarks.study import stock
from trialvec.study.estimators import STOCK


def corpus(work):
    race = pd.read_csv(work / "enrolment.csv", keep_default_na=False).query("attribute == 'race'")
    black, white = (
        (race["count"] * race.label.str.contains(words, case=False)).groupby(race.nct_id).sum()
        for words in (stock.BLACK, stock.WHITE)
    )
    ratio = (black / white).dropna()
    repeats = pd.cut(ratio, [-1, 0, 0.1, 0.2, 0.4, 0.8, np.inf], labels=[0, 1, 4, 8, 10, 20]).astype(int)
    return pd.read_csv(work / "documents.csv").join(repeats.rename("repeats"), on="nct_id", how="inner")


def cohort(records):
    tables = pandas_records(records)
    texts = tables.pop("texts")["text"]
    return texts, [pandas_cohort(outcome, **tables) for outcome in stock.OUTCOMES]


def train(arm):
    sentences = arm.text.str.lower().str.findall(stock.TOKEN).repeat(arm.repeats).tolist()
    return FastText(sentences, workers=joblib.cpu_count(), **stock.FASTTEXT).wv


def encode(cohorts, models):
    texts, tables = cohorts
    counter = CountVectorizer(token_pattern=stock.TOKEN, dtype=np.float32)
    tokens = normalize(counter.fit_transform(texts), "l1")
    vectors = [tokens @ words[list(counter.get_feature_names_out())] for words in models]
    matrices = []
    for examples, items in tables:
        numbers = examples.drop(columns="label").select_dtypes("number")
        categories = pd.get_dummies(examples.select_dtypes(exclude="number"), dummy_na=True)
        plain = np.hstack([categories, np.nan_to_num(StandardScaler().fit_transform(numbers))])
        shape = len(examples), len(texts)
        fields = [
            normalize(sparse.csr_array((np.ones(len(own), np.float32), (own.example, own.text)), shape), "l1")
            for _, own in items.groupby("field")
        ]
        matrices += [np.hstack([plain, *(field @ table for field in fields)]) for table in vectors]
    return matrices


def grid(fits, data):
    """The longest first. A class that takes no seed is fitted once."""
    seeded = {name: "random_state" in stock.build(name).get_params() for name in fits.estimator.unique()}
    fits = fits[fits.estimator.map(seeded) | (fits.seed == 0)]
    weights = [
        STOCK[fit.estimator].weight * data[fit.outcome, fit.arm]["train"].size for fit in fits.itertuples()
    ]
    fits = fits.iloc[np.argsort(weights)[::-1]]
    results = joblib.Parallel(n_jobs=-1, batch_size=1)(
        joblib.delayed(stock.fit)(
            stock.build(fit.estimator, random_state=fit.seed, n_jobs=1), data[fit.outcome, fit.arm]
        )
        for fit in fits.itertuples()
    )
    return fits.join(pd.DataFrame(results, fits.index))
