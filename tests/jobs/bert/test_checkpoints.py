import pytest
import torch

from trialvec.runtime.locations import open_store
from trialvec_jobs.bert.checkpoints import Checkpoint, Checkpoints

FOLDER = "checkpoints/bert-mlm/key"


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    return open_store(request.getfixturevalue("bucket") if request.param == "s3" else str(tmp_path / "store"))


@pytest.fixture
def attempt(store, tmp_path_factory):
    return lambda: Checkpoints(open_store(store.location), "bert-mlm/key", tmp_path_factory.mktemp("scratch"))


def at(step):
    return Checkpoint(step, {"weights": torch.tensor([step / 2])}, {"seconds": step})


def test_the_furthest_checkpoint_of_any_attempt_is_kept(store, attempt):
    fast, slow = attempt(), attempt()
    assert fast.latest() is None
    for checkpoints, step in [(slow, 2), (fast, 9), (slow, 9), (fast, 10), (slow, 9)]:
        checkpoints.save(at(step))
    assert attempt().latest() == at(10)
    assert len(list(store.names(FOLDER))) == 1


def test_a_kill_during_the_upload_leaves_the_one_before(store, attempt, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    attempt().save(at(1))
    monkeypatch.setattr(type(store), "put", killed)
    with pytest.raises(KeyboardInterrupt):
        attempt().save(at(2))
    assert attempt().latest() == at(1)


def test_one_that_is_replaced_just_before_it_is_read_gives_way_to_the_newer(store, attempt, monkeypatch):
    fetch = type(store).fetch

    def overtaken(*arguments):
        monkeypatch.setattr(type(store), "fetch", fetch)
        attempt().save(at(2))
        return fetch(*arguments)

    attempt().save(at(1))
    monkeypatch.setattr(type(store), "fetch", overtaken)
    assert attempt().latest() == at(2)


def test_a_damaged_one_is_not_used_and_does_not_displace_later_ones(store, attempt):
    attempt().save(at(5))
    (name,) = (f"{FOLDER}/{name}" for name in store.names(FOLDER))
    damaged = store.read(name)[:-1] + b"x"
    store.delete(name)
    store.create(name, damaged)
    assert attempt().latest() is None
    attempt().save(at(1))
    assert attempt().latest() == at(1)
