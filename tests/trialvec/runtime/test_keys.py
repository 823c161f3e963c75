"""What a second key holds of a task's tables, files and estimator."""

from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from trialvec.runtime import lineage
from trialvec.runtime.artifact import Artifact, sha256
from trialvec.runtime.code import code_of
from trialvec.runtime.keys import SecondKeys, table_digest
from trialvec.runtime.listing import list_source
from trialvec.runtime.stages import STAGES
from trialvec.runtime.store import FolderStore
from trialvec.runtime.task import Record, Source, Task

ROWS = {
    "word": ["a", "bc", None, ""],
    "count": [1, None, 0, 2],
    "field": pd.Categorical(["x", "y", "x", "x"]),
}


def written(columns, **options):
    table, file = pa.table(columns).replace_schema_metadata({"trialvec": "a 1"}), pa.BufferOutputStream()
    pyarrow.parquet.write_table(table, file, **options)
    return file.getvalue().to_pybytes()


def test_a_tables_digest_is_of_its_values_and_not_of_how_they_were_written(tmp_path):
    def found(changes, **options):
        (tmp_path / "table").write_bytes(written(ROWS | changes, **options))
        return table_digest(tmp_path / "table")

    assert found({}) == found({}, compression="gzip", row_group_size=1, data_page_version="2.0")
    others = [
        {},
        {"word": ["ab", "c", None, ""]},
        {"word": ["a", "bc", "", None]},
        {"word": ["a\0", "bc", None, ""]},
        {"count": [1, 0, None, 2]},
        {"count": [1.0, None, 0.0, 2.0]},
        {"field": pd.Categorical(["x", "y", "x", "y"])},
        {"field": pd.Categorical(["x", "y", "x", "x"], ["y", "x"])},
        {"more": [1, 2, 3, 4]},
    ]
    assert len(set(map(found, others))) == len(others)


@pytest.fixture
def key(tmp_path):
    store = FolderStore(tmp_path / "store")

    def artifact(files):
        task, hashes = f"cohort/{uuid4().hex}", {}
        for name, content in files.items():
            store.create(f"artifacts/{task}/{name}", content)
            hashes[name] = sha256(store.fetch(f"artifacts/{task}/{name}", tmp_path))
        lineage.publish(
            store, task, Record(prefix=f"artifacts/{task}", files=hashes, seconds=0, cpu_seconds=0)
        )
        return Artifact(store, task, tmp_path)

    def second_key(stage, inputs=None, sources=None, **settings):
        task = Task(stage=stage, key=uuid4().hex, label="", settings=settings, sources=sources or {})
        keys = SecondKeys(stage, code_of(STAGES[stage].job), store, tmp_path)
        return keys.of(task, {role: artifact(files) for role, files in (inputs or {}).items()})

    return second_key


@pytest.mark.parametrize(
    ("stage", "read", "unread"),
    [
        ("wordvec-train", ["documents.parquet", "repeats.parquet"], ["links.parquet", "bins.parquet"]),
        ("wordvec-extract", ["texts.parquet", "words.parquet", "buckets.npy"], ["codes.parquet"]),
        ("bert-mlm", ["documents.parquet", "repeats.parquet"], ["links.parquet"]),
        ("bert-extract", ["texts.parquet", "model/model.safetensors"], ["codes.parquet"]),
        ("fit", ["examples.parquet", "items.parquet", "vectors.npy"], []),
        ("fit-sequence", ["examples.parquet", "items.parquet", "vectors.npy"], []),
    ],
)
def test_only_the_files_that_a_stage_reads_count(key, stage, read, unread):
    files = dict.fromkeys([*read, *unread, "attrition.parquet", "summary.json"], written({"a": [1]}))
    first = key(stage, {"input": files})
    assert [
        name for name in files if key(stage, {"input": files | {name: written({"a": [2]})}}) != first
    ] == read
    assert key(stage, {"another role": files}) != first


def test_a_pin_and_a_models_content_count_and_its_place_does_not(key):
    def of_folder(location, fingerprint):
        return key(
            "bert-mlm", sources={"model": Source(location=location, stamps={}, fingerprint=fingerprint)}
        )

    assert of_folder("here", "1") == of_folder("there", "1") != of_folder("here", "2")
    assert key("bert-mlm", pin={"commit": "1"}) != key("bert-mlm", pin={"commit": "2"})


@pytest.mark.parametrize(
    ("estimator", "code", "covered"),
    [
        ("sklearn.svm.SVR", None, True),
        ("xgboost.XGBRegressor", None, True),
        ("statsmodels.api.OLS", None, False),
        ("mine.Mine", "import math, numpy\nfrom sklearn.svm import SVR", True),
        ("mine.Mine", "def fit():\n    import statsmodels.api", False),
        ("mine.Mine", "from trialvec.study.text import tokenise", False),
        ("mine.Mine", "from . import neighbour", False),
        ("mine.Mine", "no Python", False),
    ],
)
def test_a_fit_with_code_that_no_key_covers_is_never_reused(key, tmp_path, estimator, code, covered):
    (tmp_path / "mine.py").write_text(code or "")
    file = list_source(str(tmp_path / "mine.py")).model_copy(update={"fingerprint": "1"})
    sources = {"class": file} if code else {}
    assert bool(key("fit", sources=sources, estimator=estimator)) == covered
