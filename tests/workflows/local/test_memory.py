from pathlib import Path

import pytest

from trialvec.runtime.store import FolderStore
from trialvec_workflows.local import memory, pools, runner
from trialvec_workflows.local.memory import GB
from trialvec_workflows.plan import experiments, planner, resolve
from trialvec_workflows.store import runs

MIMIC_IV = 546_028  # admissions


def planned(tmp_path, *options):
    study = experiments.load("race-fasttext", ["simulate={}", *options])
    return planner.plan(study, resolve.resolve(study, FolderStore(tmp_path / "store")))


def test_a_worker_is_allowed_at_least_two_feature_matrices(tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        (model / name).touch()
    words, bert = planned(tmp_path), planned(tmp_path, "embeddings=bert", f"bert.path={model}")

    assert 2 * MIMIC_IV * 400 * 8 < memory.needed(words, MIMIC_IV) < 8 * GB
    assert 2 * MIMIC_IV * 3072 * 8 < memory.needed(bert, MIMIC_IV) < 40 * GB
    assert memory.needed(words, 1000) < 2 * GB


@pytest.mark.parametrize(
    ("asked", "free", "sizes"), [(None, 16, [8, 2]), (None, 100, [8]), (None, 1, [1]), (5, 1, [5])]
)
def test_the_pool_shrinks_once_the_records_are_known_to_be_large(asked, free, sizes, tmp_path, monkeypatch):
    plan, done, started, start = planned(tmp_path), [], [], pools.started
    monkeypatch.setattr(runner, "cores", lambda: 8)
    monkeypatch.setattr(memory, "available", lambda: free * GB)
    monkeypatch.setattr(memory, "_admissions", lambda *_: MIMIC_IV if done else 0)
    monkeypatch.setattr(pools, "started", lambda size, *more: started.append(size) or start(size, *more))
    monkeypatch.setattr(runner, "dispatch", lambda todo, *_: done.extend(task.id for task in todo))

    runner.run(plan, FolderStore(tmp_path / "store"), list(plan.tasks.values()), asked, print)

    assert started == sizes
    assert sorted(done) == sorted(plan.tasks)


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
