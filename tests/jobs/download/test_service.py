import gzip
import logging
import re

import pytest

from tests.support.services import Reply, paper
from trialvec.runtime.errors import ServiceDown, UserError
from trialvec_jobs.download import service
from trialvec_jobs.download.service import Service

KEY = "0123456789abcdef0123456789abcdef0123"


def ask(services):
    with Service(0, "set a path") as asking:
        return asking.ask(f"{services.url}/file", bytes)


@pytest.mark.parametrize(("key", "limit"), [("", 3), (KEY, 10)])
def test_pubmeds_rate_holds_through_retries(services, download, no_backoff, monkeypatch, key, limit):
    monkeypatch.setenv("NCBI_API_KEY", key)
    services.studies = dict(list(services.studies.items())[-1:])
    services.papers = {str(pmid): paper(pmid, "NCT00000001") for pmid in range(1, 100 * limit)}
    for study in services.studies.values():
        cited = study["protocolSection"].get("referencesModule", {}).get("references", ())
        services.papers |= {found["pmid"]: paper(found["pmid"]) for found in cited if "pmid" in found}
    services.fault = lambda request, reply, times: reply if times else Reply(b"", 429)

    download("pubmed")

    times = [request.time for request in services.asked(".fcgi")]
    assert len(times) > limit
    assert all(later - earlier >= 1 for earlier, later in zip(times, times[limit:], strict=False))


def test_waits_double_and_follow_retry_after_up_to_a_limit(services, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    asked = {3: "40", 4: "86400"}
    services.fault = lambda request, reply, times: Reply(b"", 503, (("Retry-After", asked.get(times, "0")),))

    with pytest.raises(ServiceDown, match="status 503"):
        ask(services)
    assert [wait for wait in waits if wait] == [1, 2, 4, 40, 300, 32, 64]


def test_a_service_that_never_answers_is_given_up_soon(services, no_waits):
    services.fault = lambda request, reply, times: None

    with pytest.raises(ServiceDown, match=r"check the network.*or set a path"):
        ask(services)
    assert len(services.requests) == 3


@pytest.mark.parametrize("status", [200, 307, 400, 429])
def test_the_key_is_sent_to_pubmed_and_shown_nowhere(
    services, download, no_waits, monkeypatch, caplog, tmp_path, status
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("NCBI_API_KEY", f"{KEY}\n")
    echo = Reply(
        f'{"." * 150}{{"error":"invalid","api-key":"{KEY}"}}'.encode(), status, (("Location", "/away"),)
    )
    services.fault = lambda request, reply, times: echo if "id" in request.parameters else reply
    with pytest.raises(UserError) as raised:
        download("pubmed")
    services.fault = lambda request, reply, times: reply
    download("pubmed")

    for request in services.requests:
        assert request.parameters.get("api_key") == (KEY if request.path.endswith(".fcgi") else None)
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    shown = [str(raised.value), caplog.text, *(request.address for request in services.requests)]
    shown += [str(gzip.decompress(file) if file.startswith(b"\x1f\x8b") else file) for file in stored]
    assert not [text for text in shown if KEY[:8] in text]
    assert not services.asked("/away")


@pytest.mark.parametrize(
    ("said", "requests"),
    [(b"<ERROR>External viewer error</ERROR>", service.ATTEMPTS), (b'{"error":"API key invalid"}', 1)],
)
def test_pubmeds_400_is_asked_again_unless_the_key_is_wrong(services, no_waits, said, requests):
    services.fault = lambda request, reply, times: Reply(said, 400)

    with Service(0, "set a path") as asking, pytest.raises(UserError, match="status 400"):
        asking.ask(f"{services.url}/efetch", bytes, form={"id": "1"})
    assert len(services.requests) == requests


def test_trialvec_names_itself_and_its_library():
    assert re.fullmatch(r"trialvec/\S+ python-requests/\S+", Service(0, "").headers["User-Agent"])


def test_a_reply_over_the_limit_is_refused_even_if_it_is_compressed(services, monkeypatch):
    monkeypatch.setattr(service, "MOST_BYTES", 1 << 20)
    large = Reply(gzip.compress(bytes(2 << 20)), headers=(("Content-Encoding", "gzip"),))
    services.fault = lambda request, reply, times: large

    with pytest.raises(UserError, match="over 1 MB"):
        ask(services)
    assert len(services.requests) == 1


def test_a_host_that_is_not_listed_is_never_asked(services, monkeypatch):
    monkeypatch.setenv("TRIALVEC_DOWNLOAD_HOSTS", "")

    with pytest.raises(UserError, match=r"does not list 127\.0\.0\.1"):
        ask(services)
    assert not services.requests
