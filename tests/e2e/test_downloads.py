"""Named sources, from the experiment to the report."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.here import run_here
from tests.support.product import in_process, sets
from tests.support.services import number, paper, real_papers, real_studies, serving
from tests.support.study import finished, small_experiment
from trialvec.runtime.artifact import Artifact
from trialvec.runtime.store import FolderStore
from trialvec.study.tables import LINKS


@pytest.fixture
def services():
    with serving() as found:
        yield found


def test_a_study_on_the_live_sources(services, data, tmp_path, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "a-made-up-key")
    services.studies, services.papers = real_studies(data), real_papers(data)
    for study in services.studies.values():
        cited = study["protocolSection"].get("referencesModule", {}).get("references", ())
        services.papers |= {found["pmid"]: paper(found["pmid"]) for found in cited if "pmid" in found}
    trial = services.studies["NCT02210780"]
    kinds = {"151222": "RESULT", "9500320": "RESULT", "11618220": "BACKGROUND"}  # the second is retracted
    references = [{"pmid": pmid, "type": kind} for pmid, kind in kinds.items()]
    trial["protocolSection"]["referencesModule"] = {"references": references}
    services.papers["5"] = paper("5", number(trial))
    keys = sets(trials__source="registry", documents__source="pubmed", urls=json.dumps(services.urls))
    command = (
        small_experiment(tmp_path),
        *keys,
        *sets(arms="neutral", seeds__embedding=1),
    )

    run_here(*command, "--out=out", cwd=tmp_path)

    store, today = tmp_path / ".trialvec", str(datetime.now(UTC).date())
    (literature,) = (task for task in finished(store) if task.startswith("literature/"))
    links = Artifact(FolderStore(store), literature, tmp_path).table(LINKS)
    assert set(links.query("nct_id == 'NCT02210780'")["doc_id"]) == {"151222", "5"}
    assert f"from the registry on {today}" in (tmp_path / "out" / "report.html").read_text()
    provenance = json.loads((tmp_path / "out" / "provenance.json").read_text())
    assert (provenance["simulated"], provenance["data"]["documents"]["day"]) == (["records"], today)
    assert [path.name for path in store.glob("snapshots/*/*")] == [today, today]
    assert not [
        path for path in tmp_path.rglob("*.*") if path.is_file() and b"made-up-key" in path.read_bytes()
    ]
    services.requests.clear()
    assert ", 0 to run" in in_process("run", *command, cwd=tmp_path)
    assert not services.requests
