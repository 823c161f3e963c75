"""Every release opens the stores of those before it, and refuses those of a later one."""

import json
import tarfile
from importlib.metadata import version

import pyarrow.parquet
import pytest
from packaging.version import Version

from tests.support.freeze import STORES
from tests.support.product import in_process, refusal
from tests.support.study import finished
from trialvec.runtime.artifact import Artifact, sha256
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import FolderStore
from trialvec.study.tables import WORDS

# Every release keeps a store. Between releases, the last one's is the latest.
VERSION = Version(version("trialvec"))
CURRENT = max(STORES.glob("*.tar.xz")) if VERSION.is_devrelease else STORES / f"{VERSION}.tar.xz"


def unpacked(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return folder / "store"


@pytest.mark.parametrize("archive", sorted({CURRENT, *STORES.glob("*.tar.xz")}), ids=lambda path: path.name)
def test_a_released_store_opens_whole(archive, tmp_path):
    store = unpacked(archive, tmp_path)

    for command in ("results", "export"):
        in_process(command, "--store=store", "--out=out", cwd=tmp_path)

    expected = {path.name: path.read_bytes() for path in (tmp_path / "expected").iterdir()}
    assert {"metrics.csv", "word2vec-weighted-seed0.vec"} <= expected.keys()
    assert {name: (tmp_path / "out" / name).read_bytes() for name in expected} == expected
    assert "simulated" in (tmp_path / "out/report.html").read_text().splitlines()[0]
    size = sum(path.stat().st_size for path in store.rglob("[!.]*") if path.is_file())
    shown = " ".join(in_process("store", "size", "--store", store).split())
    assert f"total {size / 1000:.1f} kB" in shown
    assert "tiny finished" in shown
    assert "Nothing to remove" in in_process("store", "clean", "--store", store)
    for task in finished(store):
        artifact = Artifact(FolderStore(store), task, tmp_path)
        assert all(artifact.path(name).exists() for name in artifact.record.files)


@pytest.mark.parametrize(
    ("pattern", "command"),
    [("runs/*/plan.json", ["store", "clean", "--delete"]), ("done/report/*.json", ["results"])],
)
def test_a_newer_format_is_refused_and_left_alone(pattern, command, tmp_path):
    store = unpacked(CURRENT, tmp_path)
    (path,) = store.glob(pattern)
    path.write_text('{"format": 99, "of": "another shape"}')
    before = finished(store)

    line = refusal(*command, "--store=store", cwd=tmp_path)

    assert "a newer trialvec wrote this store, in format 99" in line
    assert finished(store) == before


def test_a_newer_table_is_refused(tmp_path):
    store = unpacked(CURRENT, tmp_path)
    done = min(store.glob("done/wordvec-train/*.json"))
    record = json.loads(done.read_bytes())
    path = store / record["prefix"] / "words.parquet"
    table = pyarrow.parquet.read_table(path).replace_schema_metadata({"trialvec": "words 99"})
    pyarrow.parquet.write_table(table, path)
    record["files"][path.name] = sha256(path)
    done.write_text(json.dumps(record))

    with pytest.raises(UserError, match=r"a newer trialvec wrote the table words of .* in format 99"):
        Artifact(FolderStore(store), f"wordvec-train/{done.stem}", tmp_path).table(WORDS)
