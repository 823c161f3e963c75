from multiprocessing import active_children
from pathlib import Path
from types import SimpleNamespace

import pytest

from trialvec.runtime.store import FolderStore, record_name
from trialvec_workflows.local import memory, runner
from trialvec_workflows.local.memory import GB
from trialvec_workflows.plan import experiments, planner, resolve
from trialvec_workflows.store import runs

MIMIC_IV = 546_028  # admissions


def planned(tmp_path, *options):
    study = experiments.load("race-fasttext", ["simulate={}", *options])
    return planner.plan(study, resolve.resolve(study, FolderStore(tmp_path / "store")))


@pytest.mark.parametrize(
    ("options", "matrices"),
    [
        ([], 1),
        (["protocol=published"], 2),
        (["estimators=[{name: LinearSVC, fast: false}]"], 2),
        (["estimators=[{name: LinearSVC, params: {penalty: l1}}]"], 2),
    ],
)
def test_a_worker_is_allowed_one_feature_matrix_and_two_for_a_stock_class(tmp_path, options, matrices):
    model = tmp_path / "model"
    model.mkdir()
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        (model / name).touch()
    words, bert = (
        planned(tmp_path, *options),
        planned(tmp_path, *options, "embeddings=bert", f"bert.path={model}"),
    )

    assert matrices * MIMIC_IV * 400 * 8 < memory.needed(words, MIMIC_IV) < matrices * 4 * GB
    assert matrices * MIMIC_IV * 3072 * 8 < memory.needed(bert, MIMIC_IV) < (4 + matrices * 18) * GB
    assert memory.needed(words, 1000) < 2 * GB


@pytest.mark.parametrize(("gigabytes", "workers"), [(100, 8), (7, 4), (1, 1)])
def test_the_workers_are_as_many_as_fit_and_at_least_one(tmp_path, gigabytes, workers):
    assert memory.workers(planned(tmp_path), FolderStore(tmp_path / "store"), 8, gigabytes * GB) == workers


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "room_for", "shrinks"), [(None, 2, True), (None, 3, False), (2, 2, False)])
def test_the_pool_shrinks_once_the_records_are_known_to_be_large(
    asked, room_for, shrinks, tiny_copy, monkeypatch, capsys
):
    """On two cores, where memory has `room_for` so many workers with no records."""
    store, seen = FolderStore(tiny_copy / ".trialvec"), []
    study = experiments.load(str(tiny_copy / "tiny.yaml"))
    plan = planner.plan(study, resolve.resolve(study, store))
    todo = [task for task in plan.tasks.values() if task.stage in ("records", "cohort")]
    for task in todo:
        store.delete(record_name(task.id))
    free = SimpleNamespace(available=int(room_for * memory.needed(plan, 0)))
    monkeypatch.setattr("psutil.virtual_memory", lambda: free)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)

    runner.run(
        plan, store, todo, asked, lambda _: seen.append((set(active_children()), capsys.readouterr().out))
    )

    (first, before), (then, after) = seen
    assert (before, "Using 1 of 2 cores" in after) == ("", shrinks)
    assert first.isdisjoint(then) == shrinks  # an idle worker would keep its memory


def test_the_size_of_the_records_comes_from_the_store(tiny_study, capsys):
    store = FolderStore(tiny_study / ".trialvec")
    plan = runs.find(store, None).plan
    room_for_two_with_no_records = int(2 * memory.needed(plan, 0))

    assert memory.workers(plan, store, 8, room_for_two_with_no_records) == 1
    assert "Using 1 of 8 cores" in capsys.readouterr().out


@pytest.mark.skipif(not Path("/proc/self/cgroup").exists(), reason="only Linux has control groups")
def test_a_containers_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    (tmp_path / "memory").mkdir()
    for limit, limited in (("max", False), ("1000", True)):
        for name in ("memory.max", "memory/memory.limit_in_bytes"):
            (tmp_path / name).write_text(f"{limit}\n")
        assert (memory.available() == 1000) == limited
