import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from trialvec.runtime.code import code_of
from trialvec.runtime.errors import TaskFailed, UserError
from trialvec.runtime.store import FolderStore
from trialvec.runtime.task import Plan, Task
from trialvec_workflows.local import gpus, runner

TORCH_WITH_TWO_GPUS = """
class accelerator:
    is_available = lambda: True
    device_count = lambda: 2
"""


def tasks(stage, count, **fields):
    return [Task(stage=stage, key=str(key), label=f"{stage} {key}", **fields) for key in range(count)]


def dispatched(todo, work, workers, gpu_count):
    """Threads stand in for the processes. Returns where each finished task ran, and the failures."""
    places, done = {}, []

    def noted(task):
        places[task.label] = threading.current_thread().name.partition("_")[0]
        work(task)

    per_gpu = [ThreadPoolExecutor(1, f"gpu{number}") for number in range(gpu_count)]
    failed = runner.dispatch(todo, noted, workers, ThreadPoolExecutor(workers, "cpu"), per_gpu, done.append)
    return {task.label: places[task.label] for task in done}, failed


def test_each_gpu_has_one_task_at_a_time_and_all_are_used():
    pair = threading.Barrier(2, timeout=30)
    places, _ = dispatched(tasks("bert-mlm", 6), lambda _: pair.wait(), workers=8, gpu_count=2)
    assert sorted(places.values()) == ["gpu0"] * 3 + ["gpu1"] * 3


def test_tasks_that_wait_for_a_gpu_hold_up_no_others():
    fitted = threading.Event()

    def work(task):
        if task.label == "fit 2":
            fitted.set()
        assert task.stage == "fit" or fitted.wait(30)

    places, _ = dispatched([*tasks("bert-mlm", 3), *tasks("fit", 3)], work, workers=2, gpu_count=1)
    assert list(places.values()).count("gpu0") == 3
    assert [places[f"fit {key}"] for key in range(3)] == ["cpu"] * 3


def test_a_failed_task_gives_its_gpu_back():
    def work(task):
        if task.label == "bert-mlm 0":
            raise TaskFailed(task.label)

    todo = [*tasks("bert-mlm", 2), *tasks("bert-extract", 1, inputs={"model": "bert-mlm/1"})]
    places, failed = dispatched(todo, work, workers=4, gpu_count=1)
    assert (places, len(failed)) == ({"bert-mlm 1": "gpu0", "bert-extract 0": "gpu0"}, 1)


def test_with_no_gpu_they_run_side_by_side_on_the_cores():
    pair = threading.Barrier(2, timeout=30)
    places, _ = dispatched(tasks("bert-mlm", 2), lambda _: pair.wait(), workers=2, gpu_count=0)
    assert list(places.values()) == ["cpu", "cpu"]


@pytest.mark.parametrize(("visible", "expected"), [(None, ["0", "1"]), ("3,GPU-a1,-1,4", ["3", "GPU-a1"])])
def test_only_the_gpus_that_the_user_left_visible_are_used(visible, expected, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text(TORCH_WITH_TWO_GPUS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert gpus.usable() == expected


def test_torch_counts_no_gpu_where_none_is_visible(monkeypatch, capfd):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert (gpus.usable(), "Error" in capfd.readouterr().err) == ([], False)


@pytest.mark.slow
def test_a_task_that_is_promised_a_missing_gpu_fails_before_it_reads_anything(tmp_path, monkeypatch):
    monkeypatch.setattr(gpus, "usable", lambda: ["99"])
    (task,) = tasks("bert-extract", 1, settings={"max_tokens": 128, "layers": 2})
    plan = Plan(name="gpu", code={"bert": code_of("bert")}, tasks={task.id: task}, reports={})
    with pytest.raises(UserError, match="promised a GPU"):
        runner.run(plan, FolderStore(tmp_path), [task], 1, print)
