import gzip
import json
import logging
import re
from itertools import cycle

import pytest

from tests.support.services import Reply, number, paper
from trialvec.runtime.errors import ServiceDown, UserError
from trialvec_jobs.download import service

pytestmark = pytest.mark.usefixtures("no_waits")


def contents(files):
    return {name: path.read_bytes() for name, path in files.items()}


def unpacked(files, ending):
    return [gzip.decompress(path.read_bytes()) for name, path in files.items() if name.endswith(ending)]


def pmids(files):
    first = rb"<(?:MedlineCitation|BookDocument)[^>]*>\s*<PMID[^>]*>(\d+)"
    return [pmid.decode() for xml in unpacked(files, ".xml.gz") for pmid in re.findall(first, xml)]


def cite(services, **kinds):
    """Leaves one trial, which cites these PMIDs."""
    study = json.loads(
        json.dumps(next(study for study in services.studies.values() if "resultsSection" in study))
    )
    references = [{"type": kind, "pmid": pmid} for kind, cited in kinds.items() for pmid in cited]
    study["protocolSection"]["referencesModule"] = {"references": [*references, {"type": "RESULT"}]}
    services.studies = {number(study): study}
    return number(study)


def every_fault(data):
    """Each request fails twice, in ways that take turns."""
    replies = data / "pubmed" / "replies"
    faults = cycle(
        [
            lambda reply: Reply(b'{"error":"API rate limit exceeded"}', 429, (("Retry-After", "0"),)),
            lambda reply: reply._replace(cut=True),
            lambda reply: Reply((replies / "efetch-error-empty-id.xml").read_bytes()),
            lambda reply: Reply(b"Bad Gateway", 502, (("Retry-After", "soon"),)),
            lambda reply: None,
            lambda reply: Reply((replies / "esearch-phrase-not-found.xml").read_bytes()),
            lambda reply: Reply(b'{"error":"try later"}'),
            lambda reply: Reply(b"<html><body>Maintenance</body></html>"),
            lambda reply: Reply(reply.body[:-9]),
            lambda reply: Reply(b"<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"),
            lambda reply: Reply(b"[" * 100_000),
        ]
    )
    return lambda request, reply, times: next(faults)(reply) if times < 2 else reply


def test_the_registrys_snapshot_holds_every_trial_with_results_whatever_the_faults(
    services, download, data, caplog
):
    caplog.set_level(logging.INFO)
    services.page_size = 20
    services.fault = every_fault(data)
    faulty = download("registry", "faulty")
    services.fault = lambda request, reply, times: reply
    files = download("registry")

    assert contents(faulty) == contents(files)
    found = [study for page in unpacked(files, ".json.gz") for study in json.loads(page)["studies"]]
    expected = [study for study in services.studies.values() if "resultsSection" in study]
    assert len(expected) >= 140
    assert list(map(number, found)) == list(map(number, expected))
    for got, study in zip(found, expected, strict=True):
        baseline = "baselineCharacteristicsModule"
        assert got["resultsSection"].get(baseline) == study.get("resultsSection", {}).get(baseline)
    assert f"downloaded {len(expected)} of {len(expected)} trials" in caplog.text


def test_pubmeds_snapshot_goes_past_10000_hits_whatever_the_faults(services, download, data):
    made_up = {str(pmid): paper(pmid, "NCT00000001") for pmid in range(50_000_000, 50_010_050)}
    cited = {
        reference["pmid"]
        for study in services.studies.values()
        for reference in study["protocolSection"].get("referencesModule", {}).get("references", ())
        if "resultsSection" in study and "pmid" in reference and reference["type"] != "BACKGROUND"
    }
    services.papers |= made_up | {pmid: paper(pmid) for pmid in cited}
    services.fault = every_fault(data)
    faulty = download("pubmed", "faulty")
    services.fault = lambda request, reply, times: reply
    files = download("pubmed")

    assert contents(faulty) == contents(files)
    found = pmids(files)
    assert len(found) == len(set(found))
    assert set(found) >= {*made_up, *cited, "29768149", "22663011"}


def test_background_citations_are_neither_fetched_nor_linked(services, download):
    trial = cite(services, RESULT=["151222", "77"], DERIVED=["20301577"], BACKGROUND=["11618220"])

    files = download("pubmed")

    assert {"151222", "20301577", "11618220"} & set(pmids(files)) == {"151222", "20301577"}
    links = files["study_references.csv"].read_text().split()
    assert links == ["nct_id,pmid", f"{trial},151222", f"{trial},20301577", f"{trial},77"]
    assert "did not hold 1 of the papers" in files["summary.json"].read_text()


def test_a_paper_that_one_reply_leaves_out_is_asked_for_again(services, download):
    cite(services, RESULT=["151222"])
    whole = download("pubmed", "whole")
    services.requests.clear()

    def short(request, reply, times):
        first = len(services.asked("efetch.fcgi")) == 1
        return Reply(reply.body.replace(services.papers["151222"], b"")) if first else reply

    services.fault = short
    assert contents(download("pubmed")) == contents(whole)
    assert len(services.asked("efetch.fcgi")) == 2


def withhold(services, listed, withheld):
    """The search lists papers 1 to `listed`, and no reply holds those of `withheld`."""
    services.papers = {str(pmid): paper(pmid, "NCT00000001") for pmid in range(1, listed + 1)}

    def without(request, reply, times):
        if "id" not in request.parameters:
            return reply
        sent = (
            services.papers[pmid] for pmid in request.parameters["id"].split(",") if int(pmid) not in withheld
        )
        return Reply(b"<PubmedArticleSet>%s</PubmedArticleSet>" % b"".join(sent))

    services.fault = without


def test_a_few_papers_that_are_listed_and_not_sent_are_counted(services, download):
    cite(services, RESULT=["7"])
    withhold(services, 300, {7, 8, 250})

    files = download("pubmed")

    assert len(pmids(files)) == 297
    notes = json.loads(files["summary.json"].read_text())["notes"]
    assert notes[1:] == ["PubMed did not send 3 of the papers that its search listed."]


@pytest.mark.parametrize(("listed", "withheld"), [(300, {7, 8, 250, 251}), (10_200, range(1, 102))])
def test_more_are_an_error_and_all_are_asked_for_again(services, download, listed, withheld):
    cite(services)
    withhold(services, listed, withheld)
    with pytest.raises(ServiceDown, match=f"announced {len(withheld)} papers that it does not send"):
        download("pubmed")

    withhold(services, listed, ())
    assert len(pmids(download("pubmed"))) == listed


def test_every_version_that_a_reply_holds_is_kept(services, download):
    cite(services)
    first = paper(5, "NCT00000001")
    services.papers = {"5": first.replace(b"<PMID>", b'<PMID Version="2">') + first}

    assert pmids(download("pubmed")) == ["5", "5"]


def test_the_registrys_snapshot_holds_former_numbers(services, download):
    trial = cite(services)
    services.studies[trial]["protocolSection"]["identificationModule"]["nctIdAliases"] = ["NCT09999999"]

    files = download("registry")

    assert b"NCT09999999" in unpacked(files, ".json.gz")[0]
    assert json.loads(files["summary.json"].read_text())["former_numbers"]


@pytest.mark.parametrize(("name", "ending"), [("registry", "/studies"), ("pubmed", "efetch.fcgi")])
def test_a_broken_download_resumes_where_it_stopped(services, download, tmp_path, name, ending):
    if name == "pubmed":
        cite(services)
    services.papers |= {str(pmid): paper(pmid, "NCT00000001") for pmid in range(50_000_000, 50_000_700)}
    services.fault = lambda request, reply, times: reply if len(services.asked(ending)) <= 2 else None
    with pytest.raises(ServiceDown, match="run again, which resumes"):
        download(name)
    assert len(services.asked(ending)) == 2 + service.ATTEMPTS
    stopped_at = services.requests[-1].parameters

    services.fault = lambda request, reply, times: reply
    services.requests.clear()
    resumed = download(name)

    assert services.requests[0].parameters == stopped_at
    assert contents(resumed) == contents(download(name, "unbroken"))
    assert not [path for path in tmp_path.glob("store/checkpoints/download/**/*") if path.is_file()]


@pytest.mark.parametrize(
    ("name", "spoilt", "cause"),
    [
        ("registry", (b'"totalCount": ', b'"totalCount": 1'), r"announced 1,1\d\d trials and sent 1\d\d"),
        ("registry", (b'"at94"', b'"at47"'), "the same page again"),
        ("pubmed", (b"<Count>", b"<Count>1"), "short of its count"),
        ("pubmed", (b"<Id>29768149<", b"<Id>5<"), "announced 1 papers that it does not send, such as 5"),
    ],
)
def test_a_snapshot_short_of_its_count_is_an_error_and_spoils_no_later_one(
    services, download, name, spoilt, cause
):
    services.fault = lambda request, reply, times: Reply(reply.body.replace(*spoilt))
    with pytest.raises(ServiceDown, match=cause):
        download(name)

    services.fault = lambda request, reply, times: reply
    assert contents(download(name)) == contents(download(name, "unspoilt"))


def test_searches_by_date_that_lose_papers_are_an_error(services, download):
    cite(services)
    services.papers = {str(pmid): paper(pmid, "NCT00000001") for pmid in range(1, 10_001)}

    def withdraw(request, reply, times):
        if request.path.endswith("esearch.fcgi"):
            services.papers.pop("1", None)
        return reply

    services.fault = withdraw
    with pytest.raises(ServiceDown, match="announced 10,000 papers and listed 9,999"):
        download("pubmed")


def test_an_expired_token_starts_the_registry_anew(services, download):
    expired = Reply(b"Incorrect pageToken format", 400)
    services.fault = lambda request, reply, times: expired if "pageToken" in request.parameters else reply
    with pytest.raises(ServiceDown, match="start this download anew"):
        download("registry")

    services.fault = lambda request, reply, times: reply
    services.requests.clear()
    download("registry")
    assert "pageToken" not in services.requests[0].parameters


def test_entities_in_a_reply_are_neither_expanded_nor_fetched(services, download):
    cite(services)
    declared = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e SYSTEM "{services.url}/entity">]>'
    reply = Reply(f"{declared}<PubmedArticleSet>&e;</PubmedArticleSet>".encode())
    services.fault = lambda request, usual, times: reply if "id" in request.parameters else usual

    with pytest.raises(UserError, match="declares XML entities"):
        download("pubmed")
    assert not services.asked("/entity")
