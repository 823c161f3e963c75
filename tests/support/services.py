"""The registry, PubMed and a publisher on 127.0.0.1, as their documentation describes them, with faults."""

import gzip
import json
import threading
import time
from collections import Counter
from contextlib import contextmanager
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from lxml import etree

SET = b'<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed_250101.dtd">\n<PubmedArticleSet>%s'
BANK = (
    "<DataBankList><DataBank><DataBankName>ClinicalTrials.gov</DataBankName><AccessionNumberList>"
    "<AccessionNumber>{}</AccessionNumber></AccessionNumberList></DataBank></DataBankList>"
)


class Reply(NamedTuple):
    body: bytes
    status: int = 200
    headers: tuple = ()
    cut: bool = False  # the connection ends halfway through the body


class Request(NamedTuple):
    path: str
    parameters: dict
    address: str  # as it would stand in a proxy's log
    time: float


def real_studies(data):
    lines = gzip.decompress((data / "ctgov-v2" / "studies.jsonl.gz").read_bytes()).splitlines()
    page = json.loads((data / "ctgov-v2" / "page.json").read_bytes())
    return {number(study): study for study in [*page["studies"], *map(json.loads, lines)]}


def number(study):
    return study["protocolSection"]["identificationModule"]["nctId"]


def real_papers(data):
    return {
        record.findtext("*/PMID"): etree.tostring(record, with_tail=False)
        for path in sorted((data / "pubmed" / "efetch").glob("*.xml"))
        for record in etree.parse(path).iter("PubmedArticle", "PubmedBookArticle")
    }


def paper(pmid, trial=None):
    """A made-up record."""
    article = (
        f"<Article><ArticleTitle>Paper {pmid}</ArticleTitle>{BANK.format(trial) if trial else ''}</Article>"
    )
    citation = f"<MedlineCitation><PMID>{pmid}</PMID>{article}</MedlineCitation>"
    return f"<PubmedArticle>{citation}</PubmedArticle>".encode()


class Services:
    """`fault(request, reply, times)` may change a reply; `times` counts the same request before."""

    def __init__(self, url):
        self.url = url
        self.studies, self.papers, self.files = {}, {}, {}
        self.page_size = 1000
        self.fault = lambda request, reply, times: reply
        self.requests, self._times = [], Counter()

    @property
    def urls(self):
        hosts = ("registry", "pubmed", "uci", "physionet", "github", "obo", "hcup")
        return {host: f"{self.url}/{host}" for host in hosts}

    def asked(self, ending):
        return [request for request in self.requests if request.path.endswith(ending)]

    def answer(self, request):
        self.requests.append(request)
        routes = {
            "/registry/studies": self._studies,
            "/pubmed/esearch.fcgi": self._search,
            "/pubmed/efetch.fcgi": self._fetch,
        }
        if request.path in routes:
            reply = routes[request.path](request.parameters)
        else:
            reply = Reply(self.files[request.path]) if request.path in self.files else Reply(b"No", 404)
        same = request.path, json.dumps(request.parameters)
        self._times[same] += 1
        return self.fault(request, reply, self._times[same] - 1)

    def _studies(self, given):
        if given.keys() - {"aggFilters", "fields", "pageSize", "pageToken", "countTotal"}:
            return Reply(b"unknown parameter", 400)
        only = given.get("aggFilters") == "results:with"
        found = [study for study in self.studies.values() if "resultsSection" in study or not only]
        start = int(given.get("pageToken", "at0").removeprefix("at"))
        size = min(int(given.get("pageSize", 10)), self.page_size)
        page = {"studies": [_fields(study, given["fields"]) for study in found[start : start + size]]}
        if given.get("countTotal") == "true" and not start:
            page["totalCount"] = len(found)
        if len(page["studies"]) == size:  # a full last page has a token too
            page["nextPageToken"] = f"at{start + size}"
        return Reply(json.dumps(page).encode())

    def _search(self, given):
        assert (given["db"], given["term"]) == ("pubmed", "clinicaltrials.gov[si]")
        found = [pmid for pmid, xml in self.papers.items() if b"<DataBankName>ClinicalTrials.gov<" in xml]
        if given.keys() >= {"datetype", "mindate", "maxdate"}:
            first, last = (date.fromisoformat(given[end].replace("/", "-")) for end in ("mindate", "maxdate"))
            found = [
                pmid for pmid in found if first <= date(2006, 1, 1) + timedelta(int(pmid) % 7000) <= last
            ]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in found[: min(int(given.get("retmax", 20)), 9999)])
        return Reply(
            f"<eSearchResult><Count>{len(found)}</Count><IdList>{ids}</IdList></eSearchResult>".encode()
        )

    def _fetch(self, given):
        assert (given["db"], given["retmode"]) == ("pubmed", "xml")
        records = (self.papers.get(pmid, b"") for pmid in given["id"].split(","))
        return Reply(SET % b"".join(records) + b"</PubmedArticleSet>")


def _fields(study, paths):
    kept = {}
    for *branches, leaf in (path.split(".") for path in paths.split(",")):
        source, target = study, kept
        for branch in branches:
            source, target = source.get(branch, {}), target.setdefault(branch, {})
        if leaf in source:
            target[leaf] = source[leaf]
    return kept


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        given = dict(parse_qsl(form or address.query))
        reply = self.server.services.answer(
            Request(unquote(address.path), given, self.path, time.monotonic())
        )
        if reply is None:  # the connection ends with no reply at all
            return
        self.send_response(reply.status)
        for header in (("Content-Length", str(len(reply.body))), *reply.headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply.body[: len(reply.body) // 2] if reply.cut else reply.body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(host="127.0.0.1"):
    with HTTPServer((host, 0), _Handler) as server:
        server.services = Services(f"http://{host}:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.services
        finally:
            server.shutdown()
