"""What belongs to a source."""

import json

import pytest

from tests.support.folders import first_store, write
from tests.support.product import in_process
from trialvec.runtime.listing import list_source
from trialvec.runtime.locations import open_store

MINE = {"admissions.csv": "a", "runs/notes.csv": "b"}


@pytest.mark.parametrize("out", [".", "out/deep"])
def test_reports_exports_and_stores_are_no_part_of_it(tmp_path, out):
    before = list_source(str(write(tmp_path, MINE)))
    store = first_store(tmp_path / "work")
    (tmp_path / "work/expected").rename(tmp_path / ".expected")
    open_store(str(tmp_path / "new")).claim()
    open_store(str(tmp_path / "new")).create("checkpoints/a", b"")

    for command in ("results", "export"):
        in_process(command, "--store", store, "--out", tmp_path / out)

    assert list_source(str(tmp_path)) == before


def test_a_users_file_among_them_is(tmp_path):
    store = first_store(tmp_path)
    in_process("results", "--store", store, "--out", store)
    write(store, {"admissions.csv": "beside", "metrics.csv": "in place of"})
    assert list(list_source(str(store)).stamps) == ["admissions.csv", "metrics.csv"]


def test_a_report_of_the_first_release_is_not_and_a_damaged_receipt_hides_nothing(tmp_path):
    write(tmp_path, {"a/.trialvec-files.json": json.dumps(["metrics.csv"]), "a/metrics.csv": ""})
    write(tmp_path, {"b/.trialvec-files.json": "", "b/metrics.csv": ""})
    assert list(list_source(str(tmp_path)).stamps) == ["b/metrics.csv"]


def test_a_link_back_lists_nothing_twice(tmp_path):
    (write(tmp_path, MINE) / "runs/up").symlink_to("..")
    assert list(list_source(str(tmp_path)).stamps) == list(MINE)


@pytest.mark.parametrize("store_at", ["", "/work/store"])
def test_a_store_on_s3_is_no_part_of_it(bucket, store_at):
    for name in ("admissions.csv", "work/runs/notes.csv"):
        open_store(bucket).create(name, b"mine")
    before, store = list_source(bucket), open_store(bucket + store_at)
    store.claim()
    store.create("runs/one/plan.json", b"")
    assert list_source(bucket) == before
