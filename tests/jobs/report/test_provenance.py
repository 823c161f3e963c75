from types import SimpleNamespace

from trialvec.runtime.task import Record
from trialvec.settings.estimators import Seeds
from trialvec_jobs.report.provenance import provenance


def made_from(*summaries):
    record = Record(prefix="", files={}, seconds=0, cpu_seconds=0)
    downloads = [
        SimpleNamespace(id="download/key", record=record, summary=lambda form, found=found: form(**found))
        for found in summaries
    ]
    return provenance(Seeds(embedding=1, estimator=1), {}, downloads, [])


def test_it_has_the_hash_of_every_downloaded_file():
    found = made_from({"notes": [], "sha256": {"b.csv": "bb"}}, {"notes": [], "sha256": {"a.obo": "aa"}})
    assert found["downloaded_files"] == {"a.obo": "aa", "b.csv": "bb"}


def test_a_download_of_the_first_release_recorded_none():
    assert "downloaded_files" not in made_from({"notes": []})
