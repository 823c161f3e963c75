"""The race study on real files: every tenth document, trained for two epochs."""

import pandas as pd
import pytest

from tests.support.browser import look_at
from tests.support.here import run_here
from tests.support.product import sets
from tests.support.study import every_tenth_document
from trialvec.results import tables
from trialvec.study.estimators import NETWORKS, STOCK


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    sources = {
        "trials__path": data / "open-trials/enrolment.csv.gz",
        "documents__path": every_tenth_document(data, folder),
    }

    def run(records, **keys):
        out = tmp_path_factory.mktemp("out")
        keys = (
            sources | {"records__path": data / records, "seeds__embedding": 1, "fasttext__epochs": 2} | keys
        )
        printed = run_here("race-fasttext", *sets(**keys), "--out", out, cwd=folder)
        return out, tables(out), printed

    return run


def test_every_estimator_that_100_patients_allow(run):
    _, found, printed = run("mimic-iv-demo-2.2", outcomes="icu_los,icu_readmission")
    metrics = found["metrics"]
    assert set(metrics["estimator"]) == set(STOCK) - {"KNeighborsClassifier", *NETWORKS}
    assert "Skipped KNeighborsClassifier for icu_readmission: 100 neighbours are asked for among" in printed
    assert set(metrics["arm"]) == {"none", "neutral", "weighted", "matched", "shuffled"}
    # The demo has 10 Black patients.
    assert set(metrics["group"]) == set(found["comparisons"]["group"]) == {"all", "white"}
    assert found["groups"].query("group == 'black'")["patients"].isna().all()
    assert set(found["verdicts"]["verdict"]) == {"inconclusive"}
    assert found["reasons"]["reason"].str.contains("fewer than 50 test patients").all()
    tokens = found["training"].set_index("arm")["tokens"]
    assert tokens["matched"] == pytest.approx(tokens["weighted"], rel=0.005)


@pytest.mark.parametrize(
    ("records", "pooling"), [("mimic-iv-demo-1.0", "recent"), ("mimic-iii-demo-1.4", "joined")]
)
def test_the_other_demos_and_poolings(run, records, pooling):
    _, found, _ = run(records, estimators="[]", arms="none,weighted", pooling__kind=pooling)
    assert set(found["metrics"]["outcome"]) == {"los", "icu_los", "icu_readmission", "readmission"}
    assert found["reasons"]["embedded"].isna().all()
    assert found["coverage"]["items"].sum() > 100 * found["coverage"]["items_without_vector"].sum()


def test_the_published_protocol_beside_the_papers_values(run, subtests):
    out, found, _ = run(
        "mimic-iv-demo-1.0",
        protocol="published",
        outcomes="icu_los,icu_readmission",
        estimators="LinearSVR,LinearSVC",
    )
    table = found["table3-icu_los-fasttext"].set_index(["estimator", "from"])
    assert table.loc["LinearSVR", "paper"][["weighted_MAE", "p_MAE"]].tolist() == [2.078, 0.056]
    assert 0 < table.loc["LinearSVR", "ours"]["p_MAE"] <= 1
    with subtests.test("the page"):
        seen = look_at(out / "report.html")
        assert (seen.errors, seen.too_wide) == ([], 0)
        assert "retrospective" in seen.text
        assert "This run's data are not the paper's (about 143 ICU stays" in seen.text


def test_the_uci_records_with_the_primary_estimator(run, data):
    _, found, printed = run(
        "uci-diabetes-130", vocabulary__path=data / "terminologies", estimators="[]", arms="none,weighted"
    )
    assert "los needs times under the strict protocol" in printed
    auroc = found["metrics"].query("group == 'all' and metric == 'auroc'").set_index("arm")
    assert auroc["value"].between(0.58, 0.70).all()  # published models of this file reach about 0.65
    assert 98_000 < auroc["n"]["weighted"] < 99_343  # those alive and not in a hospice, less the children
    raw = pd.read_csv(
        data / "uci-diabetes-130/diabetic_data.csv.gz", usecols=["race", "discharge_disposition_id"]
    )
    died = raw.query("race == 'AfricanAmerican'")["discharge_disposition_id"].isin([11, 19, 20, 21])
    # A few patients have several race labels, and count under their most frequent.
    assert found["deaths"].set_index("group")["share"]["black"] == pytest.approx(died.mean(), rel=0.03)
    assert "died" not in found["groups"]
