import shutil
import subprocess
import sys
from collections import Counter

import pytest
import yaml

from trialvec.runtime.code import installed_version
from trialvec.runtime.locations import open_store
from trialvec.runtime.stages import STAGES
from trialvec_workflows.plan.experiments import load
from trialvec_workflows.plan.planner import plan
from trialvec_workflows.plan.resolve import resolve


@pytest.fixture
def planned(tmp_path):
    (tmp_path / "data").mkdir()
    for role in ("trials", "documents", "records"):
        (tmp_path / "data" / f"{role}.csv").write_text(role)

    def planned(*options, name="race-fasttext", folder="data", version_of=installed_version):
        paths = [f"{role}.path={tmp_path / folder / role}.csv" for role in ("trials", "documents", "records")]
        study = load(name, [*paths, "outcomes=los", *options])
        return plan(study, resolve(study, open_store(str(tmp_path / "store")), version_of))

    return planned


def new_stages(before, after):
    return Counter(task.stage for task in after.tasks.values() if task.id not in before.tasks)


def test_the_primary_estimator_is_cross_fitted_and_the_others_are_not(planned):
    found = planned("arms=neutral", "seeds.embedding=1", "estimators=[ElasticNet]")
    fits = [task.settings for task in found.tasks.values() if task.stage == "fit"]
    assert sorted((fit["estimator"].rpartition(".")[2], fit["fold"]) for fit in fits) == [
        ("ElasticNet", 0),
        *(("LGBMRegressor", fold) for fold in range(5)),
    ]


def test_mimics_large_tables_count_only_where_they_are_read(planned, tmp_path):
    (mimic := tmp_path / "mimic").mkdir()
    (mimic / "patients.csv").touch()
    few = ("arms=none", "seeds.embedding=1", "estimators=[]", f"records.path={mimic}")
    studies = {
        "none": (),
        "chartevents": ("cohort.chart_events=true",),
        "pharmacy": ("records.drugs.file=pharmacy",),
    }

    def changed_by(name):
        before = {reads: planned(*few, *options) for reads, options in studies.items()}
        (mimic / name).touch()
        return {
            reads for reads, options in studies.items() if new_stages(before[reads], planned(*few, *options))
        }

    assert changed_by("labevents.csv.gz") == {"pharmacy"}  # a mapping could name any table
    assert changed_by("CHARTEVENTS.csv") == {"chartevents", "pharmacy"}
    assert changed_by("admissions.csv") == set(studies)


def test_a_split_by_date_is_one_fit(planned):
    found = planned("arms=none", "seeds.embedding=1", "estimators=[]", "cohort.test_from=2020-01-01")
    assert [task.settings["fold"] for task in found.tasks.values() if task.stage == "fit"] == [0]


@pytest.mark.parametrize(("paper", "oversampled"), [("race", True), ("gender", False)])
def test_only_the_race_paper_oversamples(planned, paper, oversampled):
    found = planned("protocol=published", "arms=none", "outcomes=icu_readmission", f"cohort.paper={paper}")
    assert {task.settings["oversample"] for task in found.tasks.values() if task.stage == "fit"} == {
        oversampled
    }


def test_what_no_seed_changes_is_fitted_once(planned):
    found = planned("protocol=published", "arms=none", "estimators=[ElasticNet, LinearSVR]")
    fits = Counter(task.settings["estimator"] for task in found.tasks.values() if task.stage == "fit")
    assert (fits["sklearn.linear_model.ElasticNet"], fits["sklearn.svm.LinearSVR"]) == (1, 5)


def test_tasks_follow_what_they_wait_for_as_the_table_of_stages_says(planned):
    for found in (planned("pooling.kind=joined"), planned("records.path=", name="demo")):
        seen = {}
        for task in found.tasks.values():
            assert {seen[earlier] for earlier in task.waits_for} <= set(STAGES[task.stage].needs)
            seen[task.id] = task.stage


def test_moved_files_keep_their_keys(planned, tmp_path):
    shutil.copytree(tmp_path / "data", tmp_path / "elsewhere")
    assert planned().tasks.keys() == planned(folder="elsewhere").tasks.keys()


@pytest.mark.parametrize(
    ("role", "stages"),
    [
        ("records", {"records", "cohort", "wordvec-extract", "fit", "report"}),
        ("documents", {"literature", "corpus", "wordvec-train", "wordvec-extract", "fit", "report"}),
    ],
)
def test_an_edited_file_changes_just_what_depends_on_it(planned, tmp_path, role, stages):
    before = planned()
    (tmp_path / "data" / f"{role}.csv").write_text(role.upper())
    assert set(new_stages(before, planned())) == stages


def test_more_seeds_and_another_policy_reuse_what_they_can(planned):
    before = planned("seeds.embedding=2")
    assert new_stages(before, planned("seeds.embedding=3"))["wordvec-train"] == 4
    assert new_stages(before, planned("seeds.embedding=2", "policy.rule=linear"))["wordvec-train"] == 3 * 2


def test_another_version_of_a_library_changes_the_keys_of_its_job(planned):
    after = planned(version_of=lambda name: "0.1" if name == "lightgbm" else installed_version(name))
    assert set(new_stages(planned(), after)) == {"fit", "report"}


def test_included_experiments_share_their_work(planned, tmp_path):
    (tmp_path / "a.yaml").write_text("extends: race-fasttext")
    (tmp_path / "b.yaml").write_text("extends: race-fasttext\npooling: {combine: sum}")
    (tmp_path / "both.yaml").write_text("include: [a.yaml, b.yaml]")
    both = planned(name=str(tmp_path / "both.yaml"))
    assert list(both.reports) == ["a", "b"]
    assert set(new_stages(planned(), both)) == {"fit", "report"}


def test_planning_imports_no_heavy_library(tmp_path):
    code = (
        "import sys; from trialvec_workflows.cli import app; app(['plan', 'demo'], standalone_mode=False); "
        "print({'numpy', 'pandas', 'pyarrow', 'boto3', 'hera', 'trialvec_jobs'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).endswith("set()\n")


def test_the_resolved_experiment_has_the_keys_of_the_one_that_it_came_from(planned, tmp_path):
    first = planned()
    (tmp_path / "resolved.yaml").write_text(
        yaml.safe_dump(first.tasks[first.reports[""]].notes["experiment"])
    )
    assert planned(name=str(tmp_path / "resolved.yaml")).tasks.keys() == first.tasks.keys()


def test_combined_embeddings_give_every_arm_two_models_and_share_the_first(planned):
    combined = planned("seeds.embedding=2", "group=[black, female]", "intersection=embeddings")
    tasks = combined.tasks
    extracts = [task for task in tasks.values() if task.stage == "wordvec-extract"]
    assert len(extracts) == 4 * 2
    for extract in extracts:
        models = [tasks[extract.inputs[f"model {part}"]] for part in ("black", "female")]
        black, female = (tasks[model.inputs["corpus"]].settings for model in models)
        assert (black["group"], female["group"], black["rule"]) == ("black", "female", female["rule"])
        assert models[0].settings["seed"] != models[1].settings["seed"]
    assert new_stages(planned("seeds.embedding=2"), combined)["wordvec-train"] == 4 * 2


@pytest.mark.parametrize(
    ("estimator", "protocol", "fast"),
    [
        ("GradientBoostingRegressor", "strict", True),
        ("GradientBoostingRegressor", "published", False),
        ("{name: GradientBoostingRegressor, fast: false}", "strict", False),
        (
            "{name: mine, class: sklearn.ensemble.GradientBoostingRegressor, kind: regression}",
            "strict",
            False,
        ),
    ],
)
def test_the_published_protocol_and_a_named_class_get_the_stock_class(planned, estimator, protocol, fast):
    found = planned("arms=none", f"protocol={protocol}", f"estimators=[{estimator}]")
    fits = [task.settings for task in found.tasks.values() if task.stage == "fit"]
    assert {fit["fast"] for fit in fits if "Gradient" in fit["estimator"]} == {fast}


def unready(name, folder, monkeypatch):
    """The plan of a named experiment with no records and no hub, and what it lacks."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    study, lacking = load(name), []
    return plan(study, resolve(study, open_store(str(folder)), lacking=lacking.append)), lacking


@pytest.mark.parametrize("name", ["full", "open-gender", "audit"])
def test_a_cluster_runs_every_task_after_the_stages_that_it_waits_for(name, tmp_path, monkeypatch):
    tasks = unready(name, tmp_path, monkeypatch)[0].tasks
    for task in tasks.values():
        assert {tasks[earlier].stage for earlier in task.waits_for} <= set(STAGES[task.stage].needs)


def test_full_plans_shared_work_once_and_says_what_it_lacks(tmp_path, monkeypatch):
    found, lacking = unready("full", tmp_path, monkeypatch)
    stages = Counter(task.stage for task in found.tasks.values())
    # Four arms and five seeds of FastText and of word2vec, and two arms of each by gensim for `published`.
    assert (stages["wordvec-train"], stages["concepts"], stages["report"]) == (44, 1, 5)
    assert stages["download"] == 3  # the registry, PubMed and the vocabulary
    assert "race-fasttext needs data" in str(lacking[0])
