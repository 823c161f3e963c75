"""Reading PubMed XML and an AACT export, at two sizes and side by side with their parser libraries.

The inputs are real records, repeated under new ids. Each row is a process of its own, timed by its CPU.
"""

import argparse
import gzip
import multiprocessing
import os
import re
import resource
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from lxml import etree

from trialvec.io.files import Files
from trialvec.runtime.listing import list_source
from trialvec.study.attrition import Attrition
from trialvec_jobs.literature import document_files
from trialvec_jobs.literature.linking import Linker, documents_of
from trialvec_jobs.trials import trial_files
from trialvec_jobs.trials.enrolment import enrolment
from trialvec_jobs.trials.labels import Labels

DATA = Path(os.environ.get("TRIALVEC_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
AACT_TABLES = ("studies", "result_groups", "baseline_counts", "baseline_measurements")
LINKED_EVERY = 200  # one article in so many names a trial


def write_pubmed(path: Path, articles: int) -> None:
    real = [
        re.sub(rb"(?s)<DataBankList.*?</DataBankList>", b"", re.sub(rb">\s+<", b"><", found))
        for file in sorted((DATA / "pubmed" / "efetch").glob("*.xml"))
        for found in re.findall(rb"(?s)<PubmedArticle>.*?</PubmedArticle>", file.read_bytes())
    ]
    link = (
        b"<DataBankList><DataBank><AccessionNumberList><AccessionNumber>NCT00000001</AccessionNumber>"
        b"</AccessionNumberList></DataBank></DataBankList></Article>"
    )
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(b"<PubmedArticleSet>\n")
        for pmid in range(articles):
            article = re.sub(rb"\d+</PMID>", b"%d</PMID>" % pmid, real[pmid % len(real)], count=1)
            file.write((article if pmid % LINKED_EVERY else article.replace(b"</Article>", link)) + b"\n")
        file.write(b"</PubmedArticleSet>\n")


def write_aact(folder: Path, rows: int) -> int:
    """Whole copies of the real export, until there are so many baseline rows. Returns how many."""
    folder.mkdir()
    with zipfile.ZipFile(DATA / "aact" / "aact.zip") as archive:
        tables = {name: archive.read(f"{name}.txt").partition(b"\n") for name in AACT_TABLES}
    each = tables["baseline_measurements"][2].count(b"\n")
    copies = -(-rows // each)
    for name, (header, _, body) in tables.items():
        with (folder / f"{name}.txt").open("wb") as file:
            file.write(header + b"\n")
            file.writelines(body.replace(b"NCT0", b"NCT%d" % copy) for copy in range(copies))
    return copies * each


def our_pubmed(path: Path) -> None:
    linker = Linker({}, {"NCT00000001"})
    files = Files.of(list_source(str(path)), path.parent)
    source = document_files.read(files, linker.wanted, linked_elsewhere=False)
    assert len(documents_of(source.records, linker, Attrition()))


def bare_lxml(path: Path) -> None:
    with gzip.open(path) as file:
        for _, article in etree.iterparse(file, tag="PubmedArticle"):
            article.clear()


def element_tree(path: Path) -> None:
    """The usual streaming reader, with the standard library."""
    found = {}
    with gzip.open(path) as file:
        for _, article in ElementTree.iterparse(file):
            if article.tag == "PubmedArticle":
                if article.findtext(".//AccessionNumber") == "NCT00000001":
                    parts = [*article.iter("ArticleTitle"), *article.iter("AbstractText")]
                    found[article.findtext(".//PMID")] = " ".join("".join(p.itertext()) for p in parts)
                article.clear()
    assert found


def our_aact(folder: Path) -> None:
    labels = Labels({})
    source = trial_files.read(Files.of(list_source(str(folder)), folder), labels)
    assert len(enrolment(source.trials, labels, filtered=True).table)


def bare_pandas(folder: Path) -> None:
    assert [pd.read_csv(folder / f"{name}.txt", sep="|", dtype=str, na_filter=False) for name in AACT_TABLES]


def measured(reader, path: Path) -> tuple[float, float]:
    started = time.process_time()
    reader(path)
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def row(source: str, count: int, name: str, reader, path: Path) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        seconds, megabytes = pool.submit(measured, reader, path).result()
    print(f"| {count:,} {source} | {name} | {seconds:.1f} | {count / seconds:,.0f} | {megabytes:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=50_000)
    parser.add_argument("--rows", type=int, default=3_000_000)
    sizes = parser.parse_args()
    print("| input | reader | CPU seconds | per second | peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        xml = Path(scratch, "pubmed.xml.gz")
        for articles in (sizes.articles // 10, sizes.articles):
            write_pubmed(xml, articles)
            row("articles", articles, "trialvec", our_pubmed, xml)
        row("articles", articles, "lxml alone: parse, read nothing", bare_lxml, xml)
        row("articles", articles, "ElementTree, streaming", element_tree, xml)
        for wanted in (sizes.rows // 10, sizes.rows):
            folder = Path(scratch, f"aact-{wanted}")
            rows = write_aact(folder, wanted)
            row("baseline rows", rows, "trialvec", our_aact, folder)
        row("baseline rows", rows, "pandas alone: load, count nothing", bare_pandas, folder)


if __name__ == "__main__":
    main()
