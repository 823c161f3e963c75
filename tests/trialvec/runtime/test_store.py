import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.needs import program
from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import open_store


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    top = request.getfixturevalue("bucket") if request.param == "s3" else tmp_path
    return open_store(f"{top}/store")


def test_the_first_to_create_a_name_wins(store):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda number: store.create("done/a/b.json", bytes([number])), range(8)))
    assert sum(won) == 1
    assert store.read("done/a/b.json") == bytes([won.index(True)])
    assert store.read("done/a/c.json") is None
    assert store.finished() == {"a/b"}


def test_files_go_in_and_come_out_and_are_deleted_by_folder(store, tmp_path):
    with store.scratch() as scratch:
        for name in ("data/a/1", "data/a/deep/2", "data/ab/3"):
            (path := tmp_path / scratch / "file").write_text(name)
            store.put(name, path)
    assert store.fetch("data/a/deep/2", tmp_path).read_text() == "data/a/deep/2"
    assert not store.fetch("data/a/4", tmp_path).exists()
    assert sorted(store.names("data/a")) == ["1", "deep/2"]
    store.delete("data/a")
    assert list(store.names("data")) == ["ab/3"]


def test_a_listing_on_s3_goes_past_its_first_page(bucket):
    store = open_store(bucket)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: store.create(f"done/fit/{number}.json", b""), range(1001)))
    assert len(store.finished()) == 1001


def test_a_wrong_bucket_or_key_is_the_users_to_fix(bucket, monkeypatch, tmp_path):
    with pytest.raises(UserError, match="NoSuchBucket"):
        open_store(f"{bucket}-not").finished()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(UserError, match="SignatureDoesNotMatch"):
        open_store(bucket).finished()
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="SignatureDoesNotMatch in PutObject"):
        open_store(bucket).put("name", tmp_path / "file")


@pytest.mark.parametrize("place", ["new/store", "empty", "."])
def test_a_folder_store_is_private_and_hidden_from_git_wherever_it_lies(tmp_path, place):
    subprocess.run([program("git"), "init", "-q", tmp_path], check=True)
    for folder in (".", "empty", "data"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder).chmod(0o755)
    (tmp_path / "mine").touch()

    open_store(str(tmp_path / place)).create("data/x", b"patients")

    assert (tmp_path / place / "data").stat().st_mode & 0o077 == 0
    assert (tmp_path / place).stat().st_mode & 0o077 == (0o055 if place == "." else 0)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b"?? mine\n"
