import pandas as pd
import pytest

from tests.support.product import in_process
from tests.support.registry import run_stage, study, write_json
from trialvec.runtime.errors import UserError
from trialvec.study.tables import ATTRITION, DOCUMENTS, LINKS

HEADER = "doc_id,nct_id,year,text\n"


@pytest.fixture
def run(tmp_path):
    trials = tmp_path / "enrolment.csv"
    trials.write_text(
        "nct_id,attribute,label,count\nNCT1,sex,Female,3\nNCT2,sex,Male,4\nNCT02513394,sex,Male,36\n"
    )
    enrolment = run_stage(tmp_path, "trials", {"trials": trials}, until=None, labels={})

    def run(**given):
        paths = {
            role: tmp_path / f"{role}.csv" if isinstance(text, str) else text for role, text in given.items()
        }
        for role, text in given.items():
            if isinstance(text, str):
                paths[role].write_text(text, encoding="utf-8")
        return run_stage(tmp_path, "literature", paths, {"enrolment": enrolment})

    return run


def removed(done, subject):
    rows = done.table(ATTRITION).query("subject == @subject and removed > 0")
    return dict(rows[["rule", "removed"]].to_numpy())


def test_a_document_enters_once_with_its_enrolled_trials(run):
    done = run(
        documents=HEADER + "b,NCT2,2001-05-17,Type 2 diabetes\nb,nct1,,Type 2 diabetes\na,NCT1; NCT9,,Gout\n"
        "c,NCT9,2003,Other trial\nd,,2003,No trial\ne,NCT1,2003,--\n"
    )
    documents = done.table(DOCUMENTS).fillna(0).to_numpy().tolist()
    assert documents == [["a", 0, "Gout", 1], ["b", 2001, "Type 2 diabetes", 3]]
    assert done.table(LINKS).to_numpy().tolist() == [["a", "NCT1"], ["b", "NCT1"], ["b", "NCT2"]]
    assert removed(done, "documents") == {
        "linked only to trials with no enrolment": 1,
        "linked to no trial": 1,
        "no text": 1,
    }
    assert done.summary() == {"source": "plain table", "documents": 2, "notes": []}


def test_a_table_of_links_without_background_citations(run, data):
    done = run(
        documents=data / "pubmed" / "efetch",
        links="nct_id|pmid|reference_type\nNCT1|27797938.0|RESULT\nNCT1|27797938|DERIVED\nNCT2|28775130|BACKGROUND\n"
        "NCT2||RESULT\nNCT9|29963580|RESULT\nNCT2|9500320|RESULT\nNCT2|1|RESULT\n",
    )
    assert done.table(LINKS).to_numpy().tolist() == [["27797938", "NCT1"]]
    assert removed(done, "links") == {
        "no document or trial": 1,
        "background citation": 1,
        "listed twice": 1,
        "trial has no enrolment": 1,
        "document is absent or left out": 2,
    }


def test_the_race_papers_links_are_a_table_of_links(data, tmp_path):
    links = data / "paper-race" / "links.tsv"
    pd.read_csv(links, sep="\t")[["pmid"]].assign(text="Words").to_csv(tmp_path / "texts.csv", index=False)
    shown = in_process("inspect", "documents", tmp_path / "texts.csv", "--links", links)
    assert "8,615 are linked to 5,421 trials" in shown


def test_registry_text_is_a_document(run, data):
    done = run(documents=data / "ctgov-v2")
    ((doc_id, year, text, _),) = done.table(DOCUMENTS).to_numpy()
    assert (doc_id, year) == ("NCT02513394", 2015)
    assert text.startswith("PALbociclib CoLlaborative Adjuvant Study. This is")
    assert "not abstracts" in done.summary()["notes"][0]


def test_of_two_copies_of_the_registrys_text_the_later_is_read_as_a_page_shows_it(run, tmp_path):
    copies = [study(10, nct_id="NCT1", lastUpdateSubmitDate=day) for day in ("2021-01-01", "2020-01-01")]
    for copy, title in zip(copies, ["Gout&#x2F;flu &amp; age \\>65&not 70", "Old"], strict=True):
        copy["protocolSection"]["identificationModule"]["briefTitle"] = title
    done = run(documents=write_json(tmp_path, copies))
    assert done.table(DOCUMENTS)["text"].tolist() == ["Gout/flu & age >65&not 70."]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "a,NCT9,2001,Gout\nb,,2001,Flu\n",
            "1 linked only to trials with no enrolment; 1 linked to no trial",
        ),
        ("", r"no document .* \(0 read\)"),
        ("a,NCT1,2001,Gout\na,NCT2,2001,Flu\n", "two texts for document a"),
        ("a,NCT1,spring,Gout\n", "the year 'spring'"),
        ("2.33E+07,NCT1,2001,Gout\n", "may be rounded"),
    ],
)
def test_refusals_say_why(run, rows, message):
    with pytest.raises(UserError, match=message):
        run(documents=HEADER + rows)


def test_inspect_prints_every_document_as_inert_csv(tmp_path):
    (tmp_path / "d.csv").write_text(HEADER + "a,NCT1|NCT2,2001,=1+1\nb,,,Flu\n")
    shown = in_process("inspect", "documents", tmp_path / "d.csv", "--csv")
    assert shown == HEADER + "a,NCT1,2001,'=1+1\na,NCT2,2001,'=1+1\nb,,,Flu\n"


def test_missing_values_and_placeholder_dates_in_any_spelling(run):
    done = run(
        documents=HEADER + "a,NCT1,\\N,Gout\nb,NCT1,1900-01-01,Flu\nc,.,?,Acne\nd,NCT1,20010517,<NA>\n"
    )
    assert done.table(DOCUMENTS)["year"].isna().tolist() == [True, True]
    assert removed(done, "documents") == {"linked to no trial": 1, "no text": 1}


@pytest.mark.parametrize(
    "cell",
    [
        "NCT 02513394",
        "nct-02513394.",
        "['NCT02513394', 'NCT9']",
        "https://clinicaltrials.gov/study/NCT02513394",
    ],
)
def test_an_nct_number_as_people_write_it(run, cell):
    done = run(documents=f'{HEADER}a,"{cell}",2001,Gout\nb,,2001,Flu\n', links=f'doc_id,nct_id\nb,"{cell}"\n')
    assert done.table(LINKS).to_numpy().tolist() == [["a", "NCT02513394"], ["b", "NCT02513394"]]


def test_of_a_pmid_with_versions_the_newest_is_read_and_sections_stay_apart(run):
    rows = "23349433.2,NCT1,2002,New\n23349433,NCT1,2001,Old\n23349433,NCT1,2001,Old\n"
    done = run(
        documents=HEADER.replace("doc_id", "pmid") + rows, links="pmid,nct_id\nPMID: 23349433.1,NCT2\n"
    )
    assert done.table(DOCUMENTS)["text"].tolist() == ["New"]
    assert done.table(LINKS).to_numpy().tolist() == [["23349433", "NCT1"], ["23349433", "NCT2"]]
    sections = run(documents=HEADER + rows)
    assert sections.table(DOCUMENTS)["text"].tolist() == ["Old", "New"]
    assert sections.summary()["notes"][0].endswith("identical to an earlier row were left out: 1.")


def test_a_link_to_a_version_of_a_paper_in_pubmed(run, data):
    done = run(documents=data / "pubmed" / "efetch", links="doc_id,nct_id\n27797938.2,NCT1\n")
    assert done.table(LINKS).to_numpy().tolist() == [["27797938", "NCT1"]]
