"""Mistakes end a run with one line, before any training, and leave the store sound."""

import gzip
import shutil

import pytest

from tests.support.browser import look_at
from tests.support.here import run_here
from tests.support.product import in_process, refusal, sets, trialvec
from tests.support.study import finished, small_experiment
from trialvec.results import tables


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated") / "files"
    in_process("simulate", folder, "--patients", 300, "--trials", 60)
    return folder


def edit(path, change):
    path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))


def cut(path):
    path.write_bytes(path.read_bytes()[:-200])


MISTAKES = {
    "has no table 'admissions'": lambda at: (at / "records/hosp/admissions.csv.gz").unlink(),
    "has no column 'dischtime'": lambda at: edit(
        at / "records/hosp/admissions.csv.gz", lambda text: text.replace(b"dischtime", b"out")
    ),
    "prescriptions.csv.gz cannot be read": lambda at: cut(at / "records/hosp/prescriptions.csv.gz"),
    "has no admission to study": lambda at: edit(
        at / "records/hosp/admissions.csv.gz", lambda text: text.splitlines(keepends=True)[0]
    ),
    "no outcome is left to study. readmission needs 11 patients": lambda at: edit(
        at / "records/hosp/admissions.csv.gz", lambda text: b"".join(text.splitlines(keepends=True)[:6])
    ),
    "is linked to a trial with enrolment": lambda at: edit(
        at / "documents/pubmed0001.xml.gz", lambda text: text.replace(b"NCT", b"XYZ")
    ),
    "documents does not exist": lambda at: shutil.rmtree(at / "documents"),
}


def paths(folder):
    return sets(**{f"{role}__path": folder / role for role in ("trials", "documents", "records")})


@pytest.mark.parametrize("message", MISTAKES)
def test_a_broken_source(files, tmp_path, message):
    MISTAKES[message](shutil.copytree(files, tmp_path / "files"))
    assert message in refusal("run", small_experiment(tmp_path), *paths(tmp_path / "files"), cwd=tmp_path)
    store = tmp_path / ".trialvec"
    assert not any(task.startswith("wordvec") for task in finished(store))
    assert list(store.glob("scratch/trialvec-*")) == list(tmp_path.glob("out/*/*")) == []


def test_a_misspelt_key_and_missing_data(tmp_path):
    assert "did you mean 'records'?" in refusal("run", "demo", "--set", "recrods.path=x", cwd=tmp_path)
    line = refusal("run", "race-fasttext", cwd=tmp_path)
    assert "--set records.path=" in line
    assert "physionet.org" in line


def test_a_fit_that_fails_stops_no_other_and_leaves_no_report(files, tmp_path):
    """MultinomialNB refuses negative features."""
    counts = "{name: counts, class: sklearn.naive_bayes.MultinomialNB, kind: classification}"
    more = f"arms: [none]\nestimators: [{counts}]"
    done = trialvec(
        "run", small_experiment(tmp_path, more), *paths(files), "--workers=1", cwd=tmp_path, status=3
    )
    (line,) = done.stderr.splitlines()
    assert "fit counts for readmission" in line
    assert "Negative values" in line
    assert sum(task.startswith("fit/") for task in finished(tmp_path / ".trialvec")) == 5
    assert list(tmp_path.glob("out/*/*")) == []


def test_names_and_labels_stay_text(files, tmp_path, subtests):
    script, formula = "<script>alert(1)</script>", "=1+1"
    measurements = shutil.copytree(files, tmp_path / "files") / "trials/baseline_measurements.txt"
    measurements.write_text(measurements.read_text().replace("|Asian|", f"|{formula}{script}|"))
    more = f"""
description: "</pre>{script}"
arms: [neutral, weighted]
seeds: {{embedding: 1}}
estimators:
  - {{name: "{formula}", class: sklearn.naive_bayes.GaussianNB, kind: classification}}
  - {{name: "{script} $x_$ [/b]", class: sklearn.naive_bayes.BernoulliNB, kind: classification}}
"""
    run_here(small_experiment(tmp_path, more), *paths(tmp_path / "files"), "--out", "out", cwd=tmp_path)
    with subtests.test("the page"):
        seen = look_at(tmp_path / "out/report.html")
        assert (seen.errors, seen.requests, all(seen.drawn)) == ([], [], True)
        assert "script" not in seen.elements
        assert f"{script} $x_$ [/b]" in seen.text
        assert f"{formula}{script}" in seen.text
    assert not any("<script" in path.read_text() for path in tmp_path.glob("out/figures/*"))
    found = tables(tmp_path / "out")
    assert f"'{formula}" in set(found["metrics"]["estimator"])
    assert f"'{formula}{script}" in set(found["unknown-labels"]["label"])
    cells = [cell for table in found.values() for cell in table.to_numpy().ravel() if isinstance(cell, str)]
    assert not any(cell.startswith("=") for cell in cells)
