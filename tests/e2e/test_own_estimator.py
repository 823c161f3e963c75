"""A class in a file beside the experiment."""

import json
import shutil

import pandas as pd
import pytest

from tests.support.product import trialvec

OWN = """
extends: tiny.yaml
estimators: [{name: same, class: mine.Same, kind: classification}]
"""
SAME = """
from sklearn.dummy import DummyClassifier

class Same(DummyClassifier):
    def __init__(self):
        super().__init__(strategy="constant", constant={})
"""


def test_it_runs_from_any_folder_and_again_only_when_its_file_is_edited(tiny_copy, tmp_path):
    def run(folder):
        options = ["--store", folder / ".trialvec", "--out=out", "--workers=1"]
        return trialvec("run", folder / "own.yaml", *options, cwd=tmp_path).stdout

    def accuracy_of_saying(label):
        (tiny_copy / "mine.py").write_text(SAME.format(label))
        assert ", 3 to run" in run(tiny_copy)  # a fit for each arm, and the report
        metrics = pd.read_csv(tmp_path / "out/metrics.csv")
        return metrics.query("estimator == 'same' and metric == 'accuracy'")["value"].iloc[0]

    (tiny_copy / "own.yaml").write_text(OWN)
    never, always = accuracy_of_saying(0), accuracy_of_saying(1)
    assert never > always == pytest.approx(1 - never)

    moved = shutil.move(tiny_copy, tmp_path / "moved")
    assert ", 0 to run" in run(moved)
    provenance = json.loads((tmp_path / "out/provenance.json").read_text())
    assert provenance["data"]["estimators.same"]["location"] == str(moved.resolve() / "mine.py")
