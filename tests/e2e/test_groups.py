"""A study of an intersection on simulated files, from its count to its export."""

import numpy as np
import pandas as pd

from tests.support.here import run_here
from tests.support.product import in_process, trialvec
from tests.support.study import finished, small_experiment
from trialvec.results import tables

BLACK_WOMEN = """
group: [black, female]
intersection: embeddings
concepts: true
embeddings: [word2vec]
word2vec: {dimensions: 4, window: 2, epochs: 1}
arms: [neutral, weighted]
seeds: {embedding: 1}
"""


def test_black_women_are_counted_before_training_and_then_studied(tmp_path):
    study, store = small_experiment(tmp_path, BLACK_WOMEN), tmp_path / ".trialvec"
    counted = trialvec("count", study, "--workers=1", cwd=tmp_path).stdout
    assert not {"wordvec-train", "fit"} & {task.partition("/")[0] for task in finished(store)}
    assert "inconclusive" in counted and "fewer than 3 embedding seeds; no arm matched" in counted

    (examples,) = map(pd.read_parquet, store.glob("artifacts/cohort/*/*/examples.parquet"))
    women = examples.query("group_race == 'black' and group_sex == 'female'")
    expected = [women["cluster"].nunique(), len(women), int(women["label"].sum())]
    (row,) = (line.split() for line in counted.splitlines() if "black+female " in line)
    assert row[2:] == list(map(str, expected))
    per_fold = women.groupby("fold")["cluster"].nunique()
    assert per_fold.max() - per_fold.min() <= 2

    run_here(study, cwd=tmp_path)
    found = tables(tmp_path / "out/study")
    assert found["verdicts"]["group"].tolist() == ["black+female"]
    assert set(found["metrics"].query("group == 'black+female'")["n"]) == {len(women)}
    assert {np.load(path).shape[1] for path in store.glob("artifacts/wordvec-extract/*/*/vectors.npy")} == {8}
    assert set(found["audit"]["group"]) == {"black+female"}
    page = (tmp_path / "out/study/report.html").read_text()
    assert all(words in page for words in ("Black female patients", "side by side", "Enrolment audit"))
    assert "word2vec-weighted-seed0-female.vec" in in_process("export", "--store", store, cwd=tmp_path)
