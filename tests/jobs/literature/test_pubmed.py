import gzip
import socket

import pandas as pd
import pytest

from tests.support.product import files_at
from trialvec.runtime.errors import UserError
from trialvec.study.attrition import Attrition
from trialvec_jobs.literature import document_files, pubmed
from trialvec_jobs.literature.linking import Linker, documents_of


def article(pmid, title, trial=None, more="", version=1):
    numbers = f"<AccessionNumberList><AccessionNumber>{trial}</AccessionNumber></AccessionNumberList>"
    bank = f"<DataBank>{numbers}</DataBank>"
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle>"
        f"{f'<DataBankList>{bank}</DataBankList>' if trial else ''}</Article>{more}"
        "</MedlineCitation></PubmedArticle>"
    )


def articles(*records):
    return f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>".encode()


def read(path, enrolled=None, links=None):
    linker, attrition = Linker(links or {}, enrolled), Attrition()
    source = document_files.read(files_at(path, path.parent), linker.wanted, linked_elsewhere=False)
    return documents_of(source.records, linker, attrition).set_index("doc_id"), attrition


@pytest.fixture(scope="module")
def real(data):
    return read(data / "pubmed")


def test_real_records(real):
    found, attrition = real
    assert attrition.explain("documents") == "39 read; 3 retracted, or a notice of retraction"
    assert "9500320" not in found.index
    assert {pmid: trials for pmid, trials in found["nct_id"].items() if trials} == {
        "15968009": ["NCT00000419"],
        "22663011": ["NCT01245062"],
        "29768149": ["NCT02149199"],
    }
    assert found["year"]["151222"] == 1978  # a MedlineDate
    assert found["text"]["27797938"].startswith(
        "Leucocyte telomere length, genetic variants at the TERT gene"
    )
    assert found["text"]["20301577"].startswith("CACNA1C-Related Disorders. The clinical")  # a book's chapter


@pytest.mark.parametrize("chunk", [777, pubmed.CHUNK])
def test_passing_over_unwanted_articles_changes_nothing(data, real, monkeypatch, chunk):
    monkeypatch.setattr(pubmed, "CHUNK", chunk)
    found, attrition = read(data / "pubmed", {"NCT01245062", "NCT1"}, {"27797938": {"NCT1"}})
    pd.testing.assert_series_equal(found["text"], real[0]["text"][["22663011", "27797938"]])
    assert (
        attrition.explain("documents")
        == "39 read; 2 linked only to trials with no enrolment; 35 linked to no trial"
    )


def test_update_files_revise_delete_and_retract(tmp_path):
    trial = "NCT00000001"
    retraction = (
        '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"/></CommentsCorrectionsList>'
    )
    baseline = articles(*(article(pmid, "Old", trial) for pmid in range(1, 6)), article(6, "Old"))
    update = articles(
        article(2, "New", trial),
        article(3, "No longer linked"),
        article(4, "Retracted", trial, retraction),
        article(6, "Linked now", "nct 00000001"),
        "<DeleteCitation><PMID>5</PMID><PMID>99</PMID></DeleteCitation>",
    )
    for name, xml in (("z-baseline/pubmed25n0001", baseline), ("updates/pubmed25n1275", update)):
        (tmp_path / name).parent.mkdir()
        (tmp_path / f"{name}.xml.gz").write_bytes(gzip.compress(xml))
    found, attrition = read(tmp_path, {trial})
    assert found["text"].to_dict() == {"1": "Old.", "2": "New.", "6": "Linked now."}
    assert attrition.table()["left"].iloc[-1] == 3


def version(number, trial="NCT00000001"):
    return article(8, f"Version {number}", trial, version=number)


def deletion(number):
    return f'<DeleteCitation><PMID Version="{number}">8</PMID></DeleteCitation>'


@pytest.mark.parametrize(
    ("records", "texts"),
    [
        ([version(1), version(2), version(1)], ["Version 2."]),
        ([version(10), version(9)], ["Version 10."]),
        ([version(1), version(2), deletion(1)], ["Version 2."]),
        ([version(1), version(2), deletion(2)], ["Version 1."]),
        ([version(1), version(2), deletion(2), deletion(1)], []),
        ([version(1), version(2), "<DeleteCitation><PMID>8</PMID></DeleteCitation>"], []),
        ([version(2, trial=None), version(1)], []),
        ([version(1), version(2, trial=None), deletion(2)], ["Version 1."]),
    ],
)
def test_the_newest_version_that_is_not_deleted_stands(records, texts, tmp_path):
    (tmp_path / "a.xml").write_bytes(articles(*records))
    found, attrition = read(tmp_path, {"NCT00000001"})
    assert found["text"].tolist() == texts
    assert attrition.table()["left"].iloc[-1] == len(texts)


def test_a_dtd_is_not_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        doctype = (
            f'<!DOCTYPE PubmedArticleSet SYSTEM "http://127.0.0.1:{server.getsockname()[1]}/pubmed.dtd">'
        )
        (tmp_path / "a.xml").write_bytes(doctype.encode() + articles(article(1, "&#945; &amp; b")))
        assert read(tmp_path)[0]["text"].tolist() == ["\u03b1 & b."]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("entity", ['"inner text"', 'SYSTEM "{note}"'])
def test_entities_are_refused(tmp_path, entity):
    (tmp_path / "note.txt").write_text("inner text")
    doctype = (
        f"<!DOCTYPE PubmedArticleSet [<!ENTITY e {entity.format(note=(tmp_path / 'note.txt').as_uri())}>]>"
    )
    (tmp_path / "a.xml").write_bytes(doctype.encode() + articles(article(1, "&e;")))
    with pytest.raises(UserError, match="declares XML entities"):
        read(tmp_path)


WHOLE = articles(article(1, "One"), article(2, "Two"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", WHOLE.removesuffix(b"</PubmedArticleSet>"), "not sound XML"),
        ("a.xml", WHOLE.replace(b"</PubmedArticle>", b"", 1), "not sound XML"),
        ("a.xml", b"", "not sound XML"),
        ("a.xml", articles(article(1, "<i>" * 300 + "</i>" * 300)), "not sound XML"),
        ("a.xml.gz", gzip.compress(WHOLE)[:-20], "cannot be read"),
        ("a.xml", b"<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>", "not PubMed XML"),
    ],
    ids=["cut short", "unclosed record", "empty", "too deep", "cut gzip", "error reply"],
)
def test_damaged_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name} .*{message}"):
        read(tmp_path, {"NCT00000001"})
