"""A class in a file beside the experiment."""

import json
import shutil

import pandas as pd
import pytest

from tests.support.product import files_at, trialvec
from trialvec.runtime.errors import UserError
from trialvec_jobs.fit.estimator import build
from trialvec_workflows.plan.experiments import load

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


@pytest.mark.parametrize(
    ("keys", "file"),
    [
        ("class: mine.Same", "mine.py"),
        ("class: models.other.Same", "models/other.py"),
        ("class: mine.Same, file: models/other.py", "models/other.py"),
        ("class: mine.Same, file: null", None),
        ("class: sklearn.svm.SVC", None),
    ],
)
def test_which_file_holds_a_class(tmp_path, keys, file):
    (tmp_path / "models").mkdir()
    (tmp_path / "mine.py").touch()
    (tmp_path / "models/other.py").touch()
    (tmp_path / "own.yaml").write_text(f"estimators: [{{name: same, kind: classification, {keys}}}]")
    (estimator,) = load(str(tmp_path / "own.yaml")).experiments[""].estimators
    assert estimator.file == (file and str(tmp_path.resolve() / file))


@pytest.mark.parametrize(
    ("code", "cause"),
    [("class Same(", "SyntaxError.*line 1"), ("import absent", "named 'absent'"), ("", "attribute 'Same'")],
)
def test_a_mistake_in_the_file_is_named(tmp_path, code, cause):
    (tmp_path / "mine.py").write_text(code)
    (file,) = files_at(tmp_path / "mine.py", tmp_path).all
    with pytest.raises(UserError, match=rf"mine\.Same .*{cause}.*; check .*mine\.py"):
        build("mine.Same", {}, "classification", 0, file=file)
