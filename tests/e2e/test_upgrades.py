"""A new release trains and fits again only where it could get another result."""

import json

import pytest

from tests.support.upgrading import Release

COSTLY = {"wordvec-train", "wordvec-extract", "fit"}


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path / "release")


@pytest.fixture
def run(release, tiny_store, tiny_copy):
    def stages_that_worked():
        before = set(tiny_store.names("artifacts"))
        options = ["--out=out", "--workers=1", f"--store={tiny_store.location}"]
        (tiny_copy / "printed").write_text(release.trialvec("run", "tiny.yaml", *options, cwd=tiny_copy))
        return {name.partition("/")[0] for name in set(tiny_store.names("artifacts")) - before}

    return stages_that_worked


def read(folder, name):
    return (folder / "out" / name).read_bytes()


def test_new_comments_and_equal_tables_keep_models_and_fits_and_so_does_cleaning(
    release, tiny_store, run, tiny_study, tiny_copy
):
    release.reword()
    worked = run()
    assert {"trials", "records", "cohort", "report"} <= worked
    assert not worked & COSTLY
    assert "2 of wordvec-train" in (tiny_copy / "printed").read_text()
    first, now = (json.loads(read(folder, "provenance.json"))["stages"] for folder in (tiny_study, tiny_copy))
    assert all(now[stage] == first[stage] | {"reused": now[stage]["tasks"]} for stage in COSTLY)
    assert now["cohort"]["reused"] == 0

    release.trialvec(
        "store", "clean", "--keep=1", "--delete", f"--store={tiny_store.location}", cwd=tiny_copy
    )
    assert len(tiny_store.names("done/wordvec-train")) == len(tiny_store.names("keys/wordvec-train")) == 2
    assert len({name.partition("/")[0] for name in tiny_store.names("artifacts/cohort")}) == 1

    release.append(
        "jobs/trialvec_jobs/trials/entry.py",
        "_before = trials\n"
        "@__import__('functools').wraps(_before)\n"
        "def trials(job, *given, **settings):\n"
        "    _before(job, *given, **settings)\n"
        "    (job.out / 'release.txt').write_text('new')",
    )
    for table, row in {
        "arms": "Arm('', 'beside', default_under=())",
        "outcomes": "Outcome('New', 'regression')",
    }.items():
        start = f"\n{table.upper()} = {{"
        release.replace(f"shared/trialvec/study/{table}.py", start, f"{start}'new': {row}, ")
    release.replace("shared/trialvec/study/outcomes.py", "Hospital readmission", "A return to hospital")
    release.replace(
        "shared/trialvec/runtime/store.py", "f'done/{task_id}.json'", "'done/' + task_id + '.json'"
    )
    release.replace(
        "shared/trialvec/runtime/job.py",
        "write_table(table.to_arrow(frame), ",
        "write_table(table.to_arrow(frame), row_group_size=7, where=",
    )
    release.with_version("pyarrow", "999")
    worked = run()
    assert "trials" in worked
    assert not worked & COSTLY
    assert read(tiny_copy, "metrics.csv") == read(tiny_study, "metrics.csv")


def test_a_changed_tokeniser_retrains(release, run):
    release.append(
        "shared/trialvec/study/text.py",
        "_before = tokenise\ndef tokenise(text):\n    return _before(text)[::-1]",
    )
    assert run() >= COSTLY  # the documents' lengths, and so all tables, are as they were


def test_a_changed_trainer_retrains(release, run):
    release.replace("jobs/trialvec_jobs/wordvec/cbow/draws.py", "1e-3, 5", "1e-3, 4")
    assert run() >= COSTLY


def test_a_new_gensim_retrains_and_equal_vectors_keep_the_fits(release, run):
    release.with_version("gensim", "999")
    assert run() == {"wordvec-train", "wordvec-extract", "report"}
