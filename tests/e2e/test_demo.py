"""The demo, as a new user runs it."""

import json

import pytest
from gensim.models import KeyedVectors

from tests.support.browser import look_at
from tests.support.product import in_process, trialvec
from tests.support.study import finished
from trialvec.results import tables


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "printed").write_text(trialvec("run", "demo", cwd=folder).stdout)
    return folder


def test_the_planted_effect_helps(here):
    assert (here / "out/demo/verdicts.csv").read_text().splitlines() == [
        "outcome,embedding,group,verdict",
        "los,fasttext,black,helps",
        "readmission,fasttext,black,helps",
    ]
    printed = (here / "printed").read_text()
    assert printed.count(" helps") == 2
    assert printed.endswith(f"Report: {here / 'out/demo/report.html'}\n")


def test_the_tables_have_their_fixed_columns_and_agree(here):
    found = tables(here / "out/demo")
    metrics, comparisons = found["metrics"], found["comparisons"]
    assert (
        ",".join(metrics)
        == "outcome,embedding,arm,estimator,embedding_seed,estimator_seed,group,metric,value,n"
    )
    assert ",".join(comparisons) == (
        "outcome,embedding,estimator,group,metric,arm,against,difference,ci_low,ci_high,p_value,p_adjusted,primary"
    )
    means = metrics.groupby(["outcome", "estimator", "group", "metric", "arm"])["value"].mean()
    for row in comparisons.itertuples():
        of_arm = means[row.outcome, row.estimator, row.group, row.metric]
        assert row.difference == pytest.approx(of_arm[row.arm] - of_arm[row.against])
        assert (row.p_value < 0.05) == (row.ci_low > 0 or row.ci_high < 0)
        assert row.p_adjusted >= row.p_value


def test_the_page_opens_offline_with_every_figure_drawn(here):
    path = here / "out/demo/report.html"
    seen = look_at(path)
    assert (seen.errors, seen.requests, seen.too_wide) == ([], [], 0)
    assert seen.drawn == [True] * len(list(here.glob("out/demo/figures/*.svg"))) == [True] * 6
    assert "simulated" in seen.text.splitlines()[0]
    assert "simulated" in path.read_text().splitlines()[0]
    assert all(f"{name}." in seen.text for name in ("Table 2", "Table 3", "Table 4", "Table 5", "Figure 3"))
    assert path.stat().st_size < 5_000_000


def test_provenance(here):
    found = json.loads((here / "out/demo/provenance.json").read_text())
    assert found["experiment"]["fasttext"]["min_count"] == 1
    assert found["seeds"] == {"embedding": list(range(7)), "estimator": [0]}
    assert {"trialvec", "gensim", "lightgbm"} <= found["versions"].keys()
    assert found["stages"]["wordvec-train"]["tasks"] == 4 * 7
    assert all(stage["seconds"] > 0 for stage in found["stages"].values())


@pytest.mark.parametrize("experiment", ["demo", "out/demo/resolved-experiment.yaml"])
def test_a_second_run_recomputes_nothing(here, experiment):
    before = finished(here / ".trialvec")
    assert ", 0 to run" in in_process("run", experiment, cwd=here)
    assert finished(here / ".trialvec") == before


def test_results_fetches_the_report_again_and_leaves_the_users_files(here, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert " helps" in in_process("results", "--out", tmp_path, cwd=here)
    assert (tmp_path / "metrics.csv").read_bytes() == (here / "out/demo/metrics.csv").read_bytes()
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_exported_vectors_open_in_gensim(here, tmp_path):
    assert len(in_process("export", "demo", "--out", tmp_path, cwd=here).splitlines()) == 4 * 7
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "fasttext-neutral-seed0.vec")
    words = tables(here / "out/demo")["training"].set_index("arm")["words"]["neutral"]
    assert vectors.vectors.shape == (words, 8)
