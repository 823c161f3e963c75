"""The smallest study that passes through every usual stage. Its records hold planted identifiers."""

import os
import shutil

import pandas as pd
import pytest
from filelock import FileLock

from tests.support.product import in_process, trialvec
from trialvec.runtime.locations import open_store

TINY = """
trials: {path: files/trials}
documents: {path: files/documents}
records: {path: files/records}
embeddings: [word2vec]
word2vec: {dimensions: 2, window: 2, epochs: 1}
outcomes: [readmission]
arms: [neutral, weighted]
seeds: {embedding: 1}
"""
# Every id begins with NUMBER, and free text that is about one patient holds NAME.
NUMBER, NAME = "7391864", "Quillfeather"
IDS = ("subject_id", "hadm_id", "stay_id", "pharmacy_id")
FREE_TEXT = ("drug", "insurance", "race", "admission_location", "first_careunit", "marital_status")


def run_tiny(folder):
    in_process("simulate", folder / "files", "--patients", 100, "--trials", 16)
    for path in folder.glob("files/records/*/*.csv.gz"):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        table = table[::30].copy() if "drug" in table else table
        for column in table.columns.intersection(IDS):
            table[column] = NUMBER + table[column]
        for column in table.columns.intersection(FREE_TEXT):
            table.loc[table.index[::9], column] = f"{NAME} {column}"
        table.assign(patient_name=NAME).to_csv(path, index=False)
    (folder / "tiny.yaml").write_text(TINY)
    done = trialvec("run", "tiny.yaml", "--out=out", "--workers=1", cwd=folder)
    (folder / "printed").write_text(done.stdout + done.stderr)
    return folder


@pytest.fixture(scope="session")
def tiny_study(tmp_path_factory):
    """A folder where `tiny.yaml` has run, with its store in `.trialvec` and its report in `out`.

    All of pytest's processes share it, so a test that writes takes `tiny_copy`.
    """
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "tiny-study"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "printed").exists():
            shutil.rmtree(folder, ignore_errors=True)  # of a run that failed
            run_tiny(folder)
    return folder


@pytest.fixture
def tiny_copy(tiny_study, tmp_path):
    return shutil.copytree(tiny_study, tmp_path / "study")


@pytest.fixture(params=["folder", "s3"])
def tiny_store(request, tiny_copy):
    """The store of `tiny_copy`, and then a copy of it on S3."""
    local = open_store(str(tiny_copy / ".trialvec"))
    if request.param == "folder":
        return local
    remote = open_store(f"{request.getfixturevalue('bucket')}/store")
    for name in local.names(""):
        remote.create(name, local.read(name))
    return remote
