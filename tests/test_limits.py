"""The limits of docs/limits.md that no reader's own tests reach."""

import json

import pytest

from tests.support.product import files_at
from trialvec.io import delimited
from trialvec.runtime import listing
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import FolderStore
from trialvec_jobs.literature import pubmed
from trialvec_workflows.plan.experiments import load
from trialvec_workflows.plan.planner import plan
from trialvec_workflows.plan.resolve import resolve


def test_an_experiment_file_over_1_mb(tmp_path):
    (tmp_path / "large.yaml").write_text("#" * (2**20 + 1))
    with pytest.raises(UserError, match="over 1 MB"):
        load(str(tmp_path / "large.yaml"))


def test_values_may_be_nested_20_deep():
    def nested(depth):
        return f"estimators=[{{name: ElasticNet, params: {{a: {'[' * (depth - 3)}1{']' * (depth - 3)}}}}}]"

    load("demo", [nested(20)])
    with pytest.raises(UserError, match="nested over 20 deep"):
        load("demo", [nested(21)])


def test_files_may_extend_each_other_20_deep(tmp_path):
    (tmp_path / "1.yaml").write_text("simulate: {}")
    for depth in range(2, 22):
        (tmp_path / f"{depth}.yaml").write_text(f"extends: {depth - 1}.yaml")

    load(str(tmp_path / "20.yaml"))
    with pytest.raises(UserError, match="files over 20 deep"):
        load(str(tmp_path / "21.yaml"))


def test_a_few_files_that_include_a_billion_experiments(tmp_path):
    (tmp_path / "0.yaml").write_text("simulate: {}")
    for depth in range(1, 10):
        (tmp_path / f"{depth}.yaml").write_text(f"include: {[f'{depth - 1}.yaml'] * 10}")
    with pytest.raises(UserError, match="over 100 experiments"):
        load(str(tmp_path / "9.yaml"))


@pytest.mark.parametrize(
    "option",
    [
        "seeds={embedding: 1000, estimator: 1000}",
        "estimators="
        + json.dumps([{"name": "ElasticNet", "grid": {key: [*range(10)] for key in "abcdefghij"}}]),
    ],
    ids=["seeds", "grid"],
)
def test_a_plan_of_too_many_fits_is_never_listed(tmp_path, option):
    study = load("demo", [option])
    with pytest.raises(UserError, match="over 500,000 fits"):
        plan(study, resolve(study, FolderStore(tmp_path)))


def test_a_folder_of_too_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_FILES", 2)
    for name in "abc":
        (tmp_path / name).touch()
    with pytest.raises(UserError, match="holds over 2 files"):
        listing.list_source(str(tmp_path))


def test_a_row_that_is_too_long(tmp_path):
    (tmp_path / "a.csv").write_text(f"code,title\n1,one\n2,{'x' * (17 << 20)}\n3,three\n")
    with pytest.raises(UserError, match="a row is over 8 MB"):
        delimited.read_table(files_at(tmp_path / "a.csv", tmp_path).all[0], ["code", "title"])


def test_a_text_of_xml_that_is_too_long(tmp_path):
    citation = f"<MedlineCitation><PMID>1</PMID><Article>{'x' * 11_000_000}</Article></MedlineCitation>"
    (tmp_path / "a.xml").write_text(
        f"<PubmedArticleSet><PubmedArticle>{citation}</PubmedArticle></PubmedArticleSet>"
    )
    with pytest.raises(UserError, match=r"a\.xml is not sound XML"):
        list(pubmed.read(files_at(tmp_path / "a.xml", tmp_path).all[0], lambda *_: True))
