"""Servers and credentials that differ from a plain MinIO's."""

import pytest

from tests.support.folders import first_store
from tests.support.pods import plan_run
from tests.support.product import in_process
from tests.support.s3 import read_only
from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import open_store
from trialvec.runtime.store import FolderStore
from trialvec_workflows.plan.experiments import load


@pytest.mark.parametrize("used_before", [False, True])
def test_no_run_starts_on_a_server_that_ignores_if_none_match(gateway, bucket, tmp_path, used_before):
    if used_before:
        open_store(bucket).claim()
    gateway.drops = {"if-none-match"}

    with pytest.raises(UserError, match="does not honour If-None-Match"):
        in_process("run", "demo", "--store", bucket, "--out", tmp_path)
    with pytest.raises(UserError, match="does not honour If-None-Match"):
        plan_run(load("demo"), open_store(bucket), "run")

    assert list(open_store(bucket).names("")) == [".trialvec-store/mark"]
    assert "Not ready to run: the server of" in in_process("plan", "demo", "--store", bucket)


def test_the_server_is_probed_by_planning_alone(gateway, bucket):
    open_store(bucket).claim()
    gateway.seen.clear()

    plan_run(load("demo", ["seeds.embedding=1"]), open_store(bucket), "run")
    assert open_store(bucket).create("done/a/b.json", b"as a worker does")

    assert sum(method == "PUT" and path.endswith("/mark") for method, path, _ in gateway.seen) == 1


@pytest.mark.parametrize("asked_in", [None, "variables", "profile"])
def test_checksums_are_sent_only_if_the_user_asks(gateway, bucket, tmp_path, monkeypatch, asked_in):
    settings = ("request_checksum_calculation", "response_checksum_validation")
    lines = [f"{setting} = when_supported" for setting in settings if asked_in == "profile"]
    (tmp_path / "config").write_text("\n".join(["[default]", *lines]))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    for setting in settings if asked_in == "variables" else ():
        monkeypatch.setenv(f"AWS_{setting.upper()}", "when_supported")
    store = open_store(bucket)

    store.create("done/empty", b"")
    store.put("done/file", tmp_path / "config")

    assert store.fetch("done/empty", tmp_path).read_bytes() == b""
    assert store.fetch("done/file", tmp_path).read_text().startswith("[default]")
    with_checksum = {method for method, _, headers in gateway.seen if "checksum" in str(list(headers))}
    assert with_checksum - {"HEAD"} == ({"PUT", "GET"} if asked_in else set())


def test_an_unknown_profile_is_the_users_to_fix(bucket, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "nobody-here")
    with pytest.raises(UserError, match="nobody-here"):
        open_store(bucket)


def test_commands_that_only_read_need_no_right_to_write(bucket, tmp_path, monkeypatch):
    local, store = FolderStore(first_store(tmp_path)), open_store(bucket)
    for name in local.names(""):
        store.put(name, local.root / name)
    read_only(monkeypatch)
    at, expected = f"--store={bucket}", tmp_path / "expected"

    in_process("results", at, "--out", tmp_path / "out")
    in_process("export", at, "--out", tmp_path / "out")

    assert all(
        (tmp_path / "out" / path.name).read_bytes() == path.read_bytes() for path in expected.iterdir()
    )
    assert "finished" in in_process("store", "size", at)
    assert "Nothing to remove" in in_process("store", "clean", at)
    assert "AccessDenied in PutObject" in in_process("plan", "demo", at, f"--set=trials.path={expected}")
    with pytest.raises(UserError, match="AccessDenied in PutObject"):
        in_process("run", "demo", at, "--out", tmp_path / "out")
