import numpy as np
import pandas as pd
import pytest

from trialvec_jobs.fit.features import matrix, oversampled, plain_features
from trialvec_jobs.fit.pooling import ROWS_AT_ONCE, coverage, field_weights, pool

VECTORS = np.array([[2, 0], [0, 6], [0, 0]], np.float32)
ITEMS = pd.DataFrame(
    [(0, "drugs", 0, 0), (0, "drugs", 1, 1), (0, "drugs", 1, 2), (1, "drugs", 0, 2)],
    columns=["example", "field", "position", "text"],
)


@pytest.mark.parametrize(
    ("recent", "combine", "first"),
    [(False, "mean", [1, 3]), (False, "sum", [2, 6]), (True, "sum", [2, 3]), (True, "mean", [4 / 3, 2])],
)
def test_pooling_ignores_texts_with_no_vector(recent, combine, first):
    rows, found = np.tile([0, 1, 2], ROWS_AT_ONCE), np.full((3 * ROWS_AT_ONCE, 2), np.nan)
    pool(field_weights(ITEMS, 3, 3, recent)["drugs"][rows], VECTORS, combine, into=found)
    np.testing.assert_allclose(found, [first, [0, 0], [0, 0]] * ROWS_AT_ONCE, rtol=1e-6)


def test_a_matrix_has_the_plain_features_and_then_each_field():
    fields = field_weights(pd.concat([ITEMS, ITEMS[:1].assign(field="procedures")]), 3, 3, False).values()
    found = matrix(np.array([1, 0]), np.array([[7.0], [8], [9]]), fields, VECTORS, "sum")
    assert found.tolist() == [[8, 0, 0, 0, 0], [7, 2, 6, 2, 0]]


def test_coverage_counts_what_has_no_vector():
    embedded, fields = coverage(field_weights(ITEMS, 3, 3, False), VECTORS)
    assert embedded.tolist() == [True, False, False]
    assert fields == [
        {"field": "drugs", "texts": 3, "texts_without_vector": 1, "items": 4, "items_without_vector": 2}
    ]


def test_encoders_see_training_rows_only():
    examples = pd.DataFrame(
        {
            "category_unit": ["b", "a", None, "new"],
            "number_age": [20, 40, np.nan, 1030],
            "label": [1, 2, 3, 4],
        }
    )
    assert plain_features(examples, np.arange(3)).tolist() == [
        # no unit, a, b, age, no age
        [0, 0, 1, -1, 0],
        [0, 1, 0, 1, 0],
        [1, 0, 0, 0, 1],
        [0, 0, 0, 100, 0],
    ]


def test_oversampling_evens_the_classes_from_training_rows():
    labels, train = np.array([1, 0, 0, 0, 0, 1, 0, 1]), np.arange(7)
    rows = oversampled(train, labels)
    assert np.bincount(labels[rows]).tolist() == [5, 5]
    assert set(rows) == set(train)
