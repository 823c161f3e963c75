"""Identifiers that are planted in the records reach the store, and nothing else."""

import gzip
import traceback

import pandas as pd
import pytest

from tests.support.pods import plan_run
from tests.support.product import sets, trialvec
from tests.support.running import held
from tests.support.tiny import NAME, NUMBER
from trialvec.runtime.errors import UserError
from trialvec.runtime.store import FolderStore
from trialvec.runtime.worker import Worker
from trialvec_workflows.plan import experiments, planner, resolve

# An id that has been through a float reads 7.391864e+14.
SIGNS = (NAME.lower(), NUMBER, f"{NUMBER[0]}.{NUMBER[1:]}e")


def leaks(text):
    return [sign for sign in SIGNS if sign in text.lower()]


def test_the_planted_text_is_read(tiny_study):
    (texts,) = tiny_study.glob(".trialvec/artifacts/records/*/*/texts.parquet")
    assert leaks(" ".join(pd.read_parquet(texts)["text"])) == [NAME.lower()]


def test_none_is_in_what_a_good_run_shows_or_writes(tiny_copy):
    manifests = sets(**{f"{role}__path": f"s3://data/{role}" for role in ("trials", "documents", "records")})
    commands = [
        ["export", "--out=out/embeddings"],
        ["inspect", "records", "files/records"],
        ["submit", "tiny.yaml", "--dry-run", *manifests],
    ]
    printed = [trialvec(*command, cwd=tiny_copy) for command in commands]
    study = experiments.load(str(tiny_copy / "tiny.yaml"), ["seeds.embedding=2"])
    plan_run(study, FolderStore(tiny_copy / ".trialvec"), "on-cluster")

    patterns = ("printed", "out/**/*", ".trialvec/runs/**/*", ".trialvec/done/**/*")
    files = [path for pattern in patterns for path in tiny_copy.glob(pattern) if path.is_file()]
    assert {".html", ".csv", ".svg", ".vec", ".json", ".yaml"} <= {path.suffix for path in files}
    assert [path for path in files if leaks(path.read_text())] == []
    assert not any(leaks(done.stdout + done.stderr) for done in printed)


def in_cell(column, text):
    def change(lines):
        cells = lines[1].split(b",")
        cells[lines[0].split(b",").index(column.encode())] = text.encode("latin-1")
        return [lines[0], b",".join(cells), *lines[2:]]

    return change


MALFORMED = {
    "a name for a time": ("admissions", in_cell("admittime", NAME)),
    "a name for an id": ("admissions", in_cell("hadm_id", f"{NAME}-{NUMBER}")),
    "a name for a sex": ("patients", in_cell("gender", NAME)),
    "an id for a version": ("diagnoses_icd", in_cell("icd_version", NUMBER)),
    "one cell too many": ("admissions", in_cell("insurance", f"{NAME},{NUMBER}")),
    "an open quote": ("admissions", in_cell("insurance", f'"{NAME}')),
    "another encoding": ("admissions", in_cell("insurance", f"{NAME} Müller")),
    "two rows with one id": ("patients", lambda lines: [*lines, in_cell("anchor_age", "1")(lines)[1]]),
    "no header": ("admissions", lambda lines: lines[1:]),
    "no header, in the table that tells the source": ("patients", lambda lines: lines[1:]),
    "cut in a row": ("icustays", lambda lines: [*lines[:-1], lines[-1][:40]]),
}


@pytest.fixture
def refused(tmp_path, capfd, caplog):
    """Reads the records in a folder, and gives all that is told of their refusal."""

    def told(folder):
        study, store = experiments.load("demo", [f"records.path={folder}"]), FolderStore(tmp_path / "store")
        plan = planner.plan(study, resolve.resolve(study, store))
        (task,) = (task for task in plan.tasks.values() if task.stage == "records")
        with pytest.raises(UserError) as raised:
            Worker(store, plan.code, tmp_path).run(task)
        return "".join([*traceback.format_exception(raised.value), *capfd.readouterr(), caplog.text])

    return told


@pytest.mark.parametrize("fault", MALFORMED)
def test_none_is_in_the_refusal_of_a_malformed_file(tiny_copy, refused, fault):
    table, change = MALFORMED[fault]
    (path,) = tiny_copy.glob(f"files/records/*/{table}.csv.gz")
    path.write_bytes(gzip.compress(b"\n".join(change(gzip.decompress(path.read_bytes()).splitlines()))))

    told = refused(tiny_copy / "files/records")

    assert path.name in told
    assert not leaks(told)


@pytest.mark.parametrize("column", ["sex", "race", "birth_date"])
@pytest.mark.parametrize("cell", [NAME, f"{NUMBER}0"])
def test_none_is_in_the_refusal_of_a_hospitals_own_table(tmp_path, refused, column, cell):
    (folder := tmp_path / "own").mkdir()
    ids = [f"{NUMBER}{number}" for number in range(20)]
    patients = pd.DataFrame({"patient_id": ids, "sex": "F", "race": "Black", "birth_date": "1950-01-31"})
    patients.loc[3, column] = cell
    patients.to_csv(folder / "patients.csv", index=False)
    pd.DataFrame({"patient_id": ids, "date": "2020-01-31", "code": "I10"}).to_csv(folder / "diagnoses.csv")

    told = refused(folder)

    assert f"patients.csv: column '{column}'" in told
    assert not leaks(told)


def test_none_is_in_the_log_of_an_unforeseen_error_that_quotes_a_row(tiny_copy):
    (tiny_copy / "row").write_text(f"{NUMBER}001,{NAME}")
    with held(tiny_copy, then="row") as run:
        run.go()
        status, errors = run.end()

    assert status == 3
    assert "KeyError" in errors
    assert not leaks(errors + run.printed)
