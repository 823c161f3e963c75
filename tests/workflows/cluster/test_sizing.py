"""The peaks that these are held to are those of docs/benchmarks.md."""

import os

import pytest

from tests.support.pods import bounds, plan_later, plan_run
from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import open_store
from trialvec_workflows.cluster.sizing import GI, Scales, Size, size_of
from trialvec_workflows.local.memory import matrix_bytes
from trialvec_workflows.plan import experiments
from trialvec_workflows.store import runs

ADMISSIONS, ICU_STAYS = 546_028, 94_458  # of MIMIC-IV


def sizes(pods, stage):
    return {size for _, size in pods[stage]}


def test_a_fit_asks_for_what_its_matrix_takes():
    def memory(examples, width):
        return size_of("fit", bounds()["fit"], [matrix_bytes(examples, width)]).memory

    assert 30 <= memory(ADMISSIONS, 768) <= 36
    assert 30 * ICU_STAYS / ADMISSIONS < memory(ICU_STAYS, 768) <= 8
    assert 30 * 100 / 768 < memory(ADMISSIONS, 100) <= 8
    assert memory(300, 768) == 1


@pytest.mark.parametrize(
    ("values", "tasks", "size"),
    [
        ({"cpu": 4}, [0], Size(1, 1, 1)),
        ({"cpu": 2}, [GI, 0, 3 * GI], Size(2, 6, 6)),
        ({"leastMemoryGi": 5}, [0], Size(1, 5, 1)),
        ({"memoryGi": 3, "diskGi": 2}, [100 * GI], Size(1, 3, 2)),
    ],
)
def test_a_pod_has_room_for_its_largest_tasks_at_once_within_the_bounds(values, tasks, size):
    assert size_of("fit", bounds(fit=values)["fit"], tasks) == size


@pytest.mark.parametrize(
    ("name", "megabytes", "least", "most"),
    [("a.csv", 1, 1, 1), ("a.csv", 700, 4.1, 8), ("a.csv.gz", 900, 2.3, 16)],
)
def test_the_records_pod_follows_the_size_of_the_files(tmp_path, name, megabytes, least, most):
    (tmp_path / name).write_text("small")
    store = open_store(str(tmp_path / "store"))
    pods = plan_run(experiments.load("demo", [f"records.path={tmp_path / name}"]), store, "run")
    assert sizes(pods, "records") == {Size(1, 1, 1)}

    os.truncate(tmp_path / name, megabytes * 10**6)  # only now, since planning hashes it
    plan = runs.plan_of(store, "run")
    scales = Scales(plan, store, set(plan.tasks), tmp_path)
    (records,), (trials,) = (
        scales.sizes(stage, bounds()[stage], [shard for shard, _ in pods[stage]])
        for stage in ("records", "trials")
    )

    assert least <= records.memory <= most
    assert trials == Size(1, 1, 1)


def test_the_second_planner_knows_the_examples(tiny_copy):
    store = open_store(str(tiny_copy / ".trialvec"))
    wide = experiments.load(str(tiny_copy / "tiny.yaml"), ["word2vec.dimensions=4096"])
    plan_run(wide, store, "run")

    # About 130 stays by 16,434 columns of float64, 2.5 times, are 43 MB beside each worker's 600.
    assert sizes(plan_later(store, "run", fit={"cpu": 7}), "fit") == {Size(7, 5, 5)}


def test_the_second_planner_refuses_to_go_on_without_the_cohorts(tmp_path):
    store = open_store(str(tmp_path / "store"))
    plan_run(experiments.load("demo"), store, "run")

    with pytest.raises(UserError, match="simulate has gone from"):
        plan_later(store, "run")
