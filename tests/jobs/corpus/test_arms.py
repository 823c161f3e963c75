import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from trialvec_jobs.corpus.arms import matched, shuffled

corpora = st.lists(
    st.tuples(st.integers(0, 20), st.integers(1, 500), st.integers(1, 50)), min_size=1, max_size=200
)


@given(corpora)
def test_matched_is_even_and_has_the_tokens_of_weighted(rows):
    weighted, tokens, _ = np.array(rows).T
    found = matched(weighted, pd.DataFrame({"tokens": tokens}), np.random.default_rng(0))
    assert np.ptp(found) <= 1
    assert abs(found @ tokens - weighted @ tokens) <= tokens.max() / 2


@given(corpora)
def test_shuffled_deals_the_same_repeats(rows):
    weighted, tokens, sizes = np.array(rows).T
    documents = pd.DataFrame({"tokens": tokens, "total": sizes})
    assert sorted(shuffled(weighted, documents, np.random.default_rng(0))) == sorted(weighted)


def test_shuffled_keeps_the_tie_to_size_and_length_and_breaks_that_to_who_enrolled():
    rng = np.random.default_rng(0)
    sizes, tokens, share = rng.integers(10, 1000, 4000), rng.integers(50, 500, 4000), rng.random(4000)
    weighted = (sizes / 100 + tokens / 50 + 10 * share).astype(int)
    documents = pd.DataFrame({"tokens": tokens, "total": sizes})
    one, other = (shuffled(weighted, documents, np.random.default_rng(seed)) for seed in (1, 2))
    assert spearmanr(weighted, share)[0] > 0.5 > 0.05 > abs(spearmanr(one, share)[0])
    for kept in (sizes, tokens):
        assert abs(spearmanr(one, kept)[0] - spearmanr(weighted, kept)[0]) < 0.05
    assert (one != other).mean() > 0.8
