"""An artifact that is made again leaves nothing standing that was made from other bytes."""

from collections import Counter

import pytest

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.errors import UserError
from trialvec.runtime.lineage import lineage_name
from trialvec.runtime.worker import Worker
from trialvec.study.tables import PREDICTIONS, VECTORS
from trialvec_workflows.store import runs


@pytest.fixture
def plan(tiny_store):
    return runs.find(tiny_store, None).plan


def readers(plan, task, stage):
    return [each for each in plan.tasks.values() if each.stage == stage and task.id in each.inputs.values()]


def damaged_model(store, plan, scratch):
    model = next(task for task in plan.tasks.values() if task.stage == "wordvec-train")
    artifact = Artifact(store, model.id, scratch)
    store.delete(f"{artifact.record.prefix}/{VECTORS}")
    store.create(f"{artifact.record.prefix}/{VECTORS}", b"damaged")
    with pytest.raises(UserError, match="is damaged"):
        artifact.array(VECTORS)
    return model


def test_other_bytes_redo_what_was_made_from_the_old_ones(tiny_store, plan, tmp_path):
    model = damaged_model(tiny_store, plan, tmp_path)
    (extract,) = readers(plan, model, "wordvec-extract")
    fits = readers(plan, extract, "fit")
    before = Artifact(tiny_store, fits[0].id, tmp_path).table(PREDICTIONS)

    # As on a GPU, which does not repeat itself, and by a run that then ends: every task has a record again.
    unrepeatable = model.model_copy(update={"settings": model.settings | {"seed": 99}})
    Worker(tiny_store, plan.code, tmp_path).run(unrepeatable)
    assert tiny_store.finished() == set(plan.tasks)

    for redone in ([extract], fits):
        todo = runs.todo(plan, tiny_store)
        assert todo[: len(redone)] == redone
        assert todo[-1].stage == "report"
        assert not any(map(Worker(tiny_store, plan.code, tmp_path).run, redone))
    assert [task.stage for task in runs.todo(plan, tiny_store)] == ["report"]
    assert not Artifact(tiny_store, fits[0].id, tmp_path).table(PREDICTIONS).equals(before)


def test_the_same_bytes_redo_nothing_more_and_the_damaged_files_are_not_reused(tiny_store, plan, tmp_path):
    model, worker = damaged_model(tiny_store, plan, tmp_path), Worker(tiny_store, plan.code, tmp_path)

    assert [task for task in runs.todo(plan, tiny_store) if not worker.run(task)] == [model]

    assert runs.todo(plan, tiny_store) == []
    assert worker.artifact(model.id).array(VECTORS).shape[1] == 2


def test_entries_that_are_missing_or_a_losers_make_nothing_stale(tiny_store, plan):
    first, second, *_ = plan.tasks
    tiny_store.delete(lineage_name(first))
    tiny_store.create(f"{lineage_name(second)}/{'0' * 32}-{'0' * 32}", b"")
    assert runs.todo(plan, tiny_store) == []


@pytest.mark.parametrize("tiny_store", ["s3"], indirect=True)
def test_what_is_left_is_told_from_listings_alone(tiny_store, plan):
    requests = Counter()
    tiny_store.client.meta.events.register("after-call.s3", lambda model, **_: requests.update([model.name]))
    assert runs.todo(plan, tiny_store) == []
    assert requests == {"ListObjectsV2": 2}
