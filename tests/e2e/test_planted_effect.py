"""The whole pipeline on simulated files in which who enrolled has no bearing on the text."""

import pandas as pd
import pytest

from tests.support.here import run_here
from tests.support.product import sets


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")

    def run(**keys):
        run_here("demo", *sets(simulate__effect=0, **keys), "--store=store", "--out=out", cwd=folder)
        found = pd.read_csv(folder / "out" / "verdicts.csv").query("group == 'black'")
        return dict(zip(found["outcome"], found["verdict"], strict=True))

    return run


def test_a_gain_from_more_training_alone_is_explained_by_the_controls(verdicts):
    # Three passes are too few for the neutral arm, and enough for the arms that repeat their documents.
    assert verdicts(fasttext__epochs=3) == dict.fromkeys(("los", "readmission"), "explained by controls")


def test_no_effect_does_not_help(verdicts):
    found = verdicts()
    assert set(found) == {"los", "readmission"}
    assert set(found.values()) <= {"no difference", "explained by controls", "inconclusive"}
