"""A report or an export takes the place of trialvec's own unchanged files, and of no others."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.folders import contents, first_store, state, write
from tests.support.product import in_process
from trialvec.runtime.errors import UserError
from trialvec.runtime.task import Plan
from trialvec_workflows.store.out import set_aside, write_report

RECEIPT = ".trialvec-files.json"
PLAN = Plan(name="x", code={}, tasks={}, reports={"": "report/x"})
OLD = {"metrics.csv": "old", "tables/a.csv": "old", "figures/a.svg": "old"}
NEW = {"metrics.csv": "new", "tables/b.csv": "new"}


def fetch(files, out):
    write_report({name: text.encode() for name, text in files.items()}, out)


def run(files, out):
    set_aside(PLAN, out)
    fetch(files, out)


def as_the_first_release(files, out):
    write(out, {RECEIPT: json.dumps(list(files))} | files)


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


either = pytest.mark.parametrize("command", [run, fetch])


@either
def test_a_later_report_replaces_the_earlier_one_and_nothing_else(tmp_path, command):
    mine = {"notes.txt": "mine", "tables/mine.csv": "mine", "earlier-report/metrics.csv": "mine"}
    command(OLD, write(tmp_path, mine))
    command(NEW, tmp_path)
    assert contents(tmp_path) == mine | NEW
    assert {path.name for path in tmp_path.iterdir()} == {
        *(RECEIPT, "notes.txt", "tables", "earlier-report", "metrics.csv")
    }


def test_after_a_failed_run_only_unchanged_files_leave_the_earlier_report(tmp_path):
    run(OLD, tmp_path)
    set_aside(PLAN, tmp_path)
    set_aside(PLAN, tmp_path)
    assert contents(tmp_path) == under("earlier-report", OLD)
    mine = under("earlier-report", {"metrics.csv": "edited", "tables/notes.txt": "mine"})

    run(NEW, write(tmp_path, mine))

    assert contents(tmp_path) == mine | NEW


@either
@pytest.mark.parametrize("before", [None, run, as_the_first_release])
@pytest.mark.parametrize("mine", ["metrics.csv", "tables/b.csv", "tables/b.csv/inner"])
def test_a_users_file_of_the_same_name_stays(tmp_path, command, before, mine):
    if before:
        before(OLD, tmp_path)
    os.utime(write(tmp_path, {mine: "mine"}) / mine, (time.time() + 60,) * 2)
    with pytest.raises(UserError, match=r"\.csv is yours, or has been changed"):
        command(NEW, tmp_path)
    assert contents(tmp_path)[mine] == "mine"
    assert "new" not in contents(tmp_path).values()


def test_a_run_is_refused_before_any_work(tmp_path):
    out = write(tmp_path / "out", {"metrics.csv": "mine"})
    with pytest.raises(UserError, match=r"metrics\.csv is yours"):
        in_process("run", "demo", "--store", tmp_path / "store", "--out", out)
    assert not (tmp_path / "store/done").exists()


@either
@pytest.mark.parametrize("link", ["metrics.csv", "tables"])
def test_nothing_is_written_or_removed_through_a_link(tmp_path, command, link):
    out, away = tmp_path / "out", tmp_path / "away"
    run(OLD, out)
    away.mkdir()
    (out / link).symlink_to((out / link).rename(away / link))
    before = state(tmp_path)
    with pytest.raises(UserError, match=f"{link} is yours"):
        command(NEW, out)
    assert state(tmp_path) == before


def test_a_link_or_file_named_earlier_report_stays(tmp_path):
    run(OLD, tmp_path / "kept")
    run(OLD, write(tmp_path / "out", {"earlier-report-2": "mine"}))
    (tmp_path / "out/earlier-report").symlink_to(tmp_path / "kept")
    run(NEW, tmp_path / "out")
    assert contents(tmp_path) == under("kept", OLD) | under("out", NEW | {"earlier-report-2": "mine"})


@either
@pytest.mark.parametrize("text", ["", "null", "[1]", '{"a": 1}', '["../mine"]', '{"/etc/x": "0"}', '["."]'])
def test_a_damaged_receipt_is_named(tmp_path, command, text):
    before = state(write(tmp_path, {f"out/{RECEIPT}": text, "mine": "mine"}))
    with pytest.raises(UserError, match=f"{RECEIPT} is damaged"):
        command(NEW, tmp_path / "out")
    assert state(tmp_path) == before


@either
def test_a_file_in_place_of_the_folder_is_refused(tmp_path, command):
    with pytest.raises(UserError, match="it is not a folder"):
        command(NEW, write(tmp_path, {"out": "mine"}) / "out")


@either
def test_a_report_of_the_first_release_makes_way_and_is_kept(tmp_path, command):
    as_the_first_release(OLD, tmp_path)
    command(OLD, tmp_path)
    command(NEW, tmp_path)
    assert contents(tmp_path) == NEW | under("report-of-0.1.0", OLD)


def test_runs_that_share_a_folder_leave_one_whole_report(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, [OLD, NEW] * 10, [tmp_path] * 20))
    assert contents(tmp_path) in (OLD, NEW)


@pytest.fixture
def export(tmp_path):
    """Exports the first release's store, less the models of some arms."""
    store = first_store(tmp_path)
    (path,) = store.glob("runs/*/plan.json")
    whole = path.read_text()

    def export(*without):
        plan = json.loads(whole)
        parts = plan["tasks"][plan["reports"][""]]["settings"]["parts"]
        parts["models"] = [model for model in parts["models"] if model["arm"] not in without]
        path.write_text(json.dumps(plan))
        in_process("export", "--store", store, "--out", tmp_path / "out")
        return contents(tmp_path / "out")

    return export


NEUTRAL, WEIGHTED = "word2vec-neutral-seed0.vec", "word2vec-weighted-seed0.vec"


def test_a_later_export_leaves_only_its_own_models(tmp_path, export):
    write(tmp_path / "out", {"mine.vec": "mine"})
    assert export().keys() == {"mine.vec", NEUTRAL, WEIGHTED}
    assert export("weighted").keys() == {"mine.vec", NEUTRAL}


def test_an_edited_model_stays(tmp_path, export):
    export()
    before = state(write(tmp_path / "out", {WEIGHTED: "edited"}))
    with pytest.raises(UserError, match=f"{WEIGHTED} is yours, or has been changed"):
        export()
    assert state(tmp_path / "out") == before
    assert export("weighted")[WEIGHTED] == "edited"


def test_an_export_of_the_first_release_is_known_by_its_bytes(tmp_path, export):
    (tmp_path / "expected").rename(tmp_path / "out")
    export()
    assert export("weighted").keys() == {"comparisons.csv", "metrics.csv", "verdicts.csv", NEUTRAL}
