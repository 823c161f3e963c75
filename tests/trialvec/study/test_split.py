import numpy as np
import pandas as pd
import pytest

from trialvec.runtime.errors import Skip
from trialvec.study.split import split


def test_validation_rows_come_from_the_training_side():
    row = np.arange(100)
    examples = pd.DataFrame({"fold": row % 5, "validation": row < 10, "label": 1.0 * (row == 99)})
    rows = split(examples, 1, True, "regression")
    assert rows.predict[rows.test].tolist() == list(range(1, 100, 5))
    assert rows.predict[~rows.test].tolist() == [0, 2, 3, 4, 5, 7, 8, 9]
    assert sorted([*rows.train, *rows.predict]) == row.tolist()
    assert len(split(examples, 1, False, "regression").train) == 80
    with pytest.raises(Skip, match="too few of one class"):
        split(examples, 1, True, "classification")
    with pytest.raises(Skip, match="too few examples: it needs 20 to train on"):
        split(examples[:20], 1, False, "regression")
