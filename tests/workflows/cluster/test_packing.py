from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from trialvec.runtime.task import Task
from trialvec_workflows.cluster.packing import pack


def tasks(weights, stage="fit", **inputs):
    return [
        Task(stage=stage, key=f"{inputs}{number}", label="", weight=weight, inputs=inputs)
        for number, weight in enumerate(weights)
    ]


def weights(shards):
    return [[task.weight for task in shard] for shard in shards]


def test_nothing_left_takes_no_pod():
    assert not any(pack([]).values())


def test_short_tasks_share_a_pod_and_long_ones_start_first():
    assert weights(pack(tasks([2, 900, 15, 2, 1200]))["fit"]) == [[1200], [900], [15, 2, 2]]


def test_fits_of_one_matrix_follow_one_another_in_one_pod():
    matrices = [tasks([10] * 10, vectors=str(number)) for number in range(12)]
    mixed = [task for together in zip(*matrices, strict=True) for task in together]

    shards = pack(mixed)["fit"]

    assert [len(shard) for shard in shards] == [60, 60]
    runs = [shard[start : start + 10] for shard in shards for start in range(0, 60, 10)]
    assert all(len({task.inputs["vectors"] for task in run}) == 1 for run in runs)


def test_a_huge_sweep_is_even_and_leaves_each_model_its_own_pod():
    shards = pack(tasks([900, 15] * 5000) + tasks([600] * 20, "wordvec-train"))

    assert weights(shards["wordvec-train"]) == [[600]] * 20
    loads = [sum(shard) for shard in weights(shards["fit"])]
    assert len(loads) == 980
    assert max(loads) <= sum(loads) / 980 + 900


def test_a_wide_stage_ends_in_short_pods():
    loads = [sum(shard) for shard in weights(pack(tasks([50] * 12 * 40))["fit"])]

    assert sum(loads) == 40 * 600
    assert loads[:30] == [600] * 30
    assert (len(loads), max(loads[30:])) == (60, 200)


@given(st.lists(st.lists(st.sampled_from([1, 2, 60, 900]), max_size=30), max_size=6))
def test_every_task_is_in_one_shard_and_no_shard_is_empty(groups):
    todo = [task for number, group in enumerate(groups) for task in tasks(group, vectors=str(number))]

    shards = pack(todo)["fit"]

    assert all(shards)
    assert Counter(task.id for shard in shards for task in shard) == Counter(task.id for task in todo)
