import pytest

from tests.support.product import in_process
from trialvec.runtime.errors import UserError

TAKE_A_PATH = [
    *([command, "demo", "--store"] for command in ("run", "count", "plan")),
    *([*command, "--store"] for command in (["results"], ["export"], ["store", "size"], ["store", "clean"])),
    *(["inspect", what] for what in ("trials", "documents", "records")),
]
TAKE_A_LOCAL_PATH = [
    ["run", "demo", "--out"],
    ["results", "--out"],
    ["export", "--out"],
    ["simulate"],
    ["run"],
]


@pytest.mark.parametrize("command", TAKE_A_PATH + TAKE_A_LOCAL_PATH, ids=" ".join)
def test_what_is_no_path_is_refused_and_makes_no_folder(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    causes = dict.fromkeys(("gs://b/x", "az://b", "file:///x", "s3:/b/x", "S3://b", " s3://b"), "an address")
    causes |= {"~nobody-here/x": "home folder", " ": "no path"}
    if command in TAKE_A_LOCAL_PATH:
        causes["s3://b/x"] = "an address"
    for typed, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            in_process(*command, typed)
    assert not list(tmp_path.iterdir())


def test_a_path_that_no_shell_has_expanded_may_begin_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    in_process("plan", "demo", "--store=~/store")
    assert (tmp_path / "store").is_dir()
