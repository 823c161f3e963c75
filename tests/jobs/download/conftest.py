from datetime import UTC, datetime

import pytest

from tests.support.services import real_papers, real_studies, serving
from trialvec.runtime.code import code_of
from trialvec.runtime.store import FolderStore
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker
from trialvec.settings.sources import Urls
from trialvec.study.downloads import download_of
from trialvec_jobs.download import pubmed, registry, releases, service


@pytest.fixture(scope="session")
def real(data):
    return real_studies(data), real_papers(data)


@pytest.fixture
def services(real):
    with serving() as found:
        found.studies, found.papers = map(dict, real)
        found.page_size = 47
        yield found


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr(service, "FIRST_WAIT", 0)
    monkeypatch.setattr(registry, "PAUSE", 0)


@pytest.fixture
def no_waits(monkeypatch, no_backoff):
    for module, name in [(pubmed, "PAUSE"), (pubmed, "PAUSE_WITH_KEY"), (releases, "PAUSE")]:
        monkeypatch.setattr(module, name, 0)


@pytest.fixture
def download(services, tmp_path):
    """Runs a source's task in the store of this name, and gives its files' paths by name."""
    code = {"download": code_of("download")}

    def download(source, store="store"):
        if isinstance(source, str):
            source = download_of(source, Urls(**services.urls))
        source = source.model_copy(update={"day": datetime.now(UTC).date()})
        task = Task(stage="download", key=source.name, label="", settings={"source": source.model_dump()})
        worker = Worker(FolderStore(tmp_path / store), code, tmp_path)
        worker.run(task)
        done = worker.artifact(task.id)
        return {name.removeprefix("download/"): done.path(name) for name in done.record.files}

    return download
