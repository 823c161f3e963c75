"""A paper that cites a trial's former NCT number is that trial's, whatever the sources."""

import pytest

from tests.support.registry import measure, run_stage, study, write_aact, write_json
from tests.support.services import number, paper, serving
from trialvec.settings.sources import Urls
from trialvec.study.downloads import download_of
from trialvec.study.tables import ATTRITION, FORMER_NUMBERS, LINKS

NOW, OTHER, ONCE, DISPUTED = (f"NCT0000000{n}" for n in range(1, 5))
FORMER = {NOW: [ONCE, OTHER, DISPUTED], OTHER: [DISPUTED]}
CITED = {"11": NOW, "12": ONCE, "13": OTHER, "14": DISPUTED, "15": "NCT00000009"}
EXPECTED = [["11", NOW], ["12", NOW], ["13", OTHER]]


def studies():
    found = [study(3, measure("Sex", ("Female", 3)), nct_id=number) for number in FORMER]
    for each, former in zip(found, FORMER.values(), strict=True):
        each["protocolSection"]["identificationModule"]["nctIdAliases"] = former
    return found


def with_ids(folder, header, kind):
    rows = [f"{now}|{once}|{kind}" for now, former in FORMER.items() for once in former]
    other_id = f"{NOW}|NCT00000009|{kind.replace('nct_alias', 'secondary_id')}"
    (folder / "id_information.txt").write_text("\n".join([f"nct_id|id_value|{header}", *rows, other_id]))
    return folder


def plain_table(folder):
    (folder := folder / "plain").mkdir()
    rows = "".join(f"{number},sex,Female,3\n" for number in FORMER)
    (folder / "enrolment.csv").write_text(f"nct_id,attribute,label,count\n{rows}")
    return with_ids(folder, "id_type", "nct_alias")


TRIALS = {
    "API v2": lambda folder: write_json(folder, studies()),
    "AACT": lambda folder: with_ids(write_aact(folder, studies()), "id_type|id_source", "|nct_alias"),
    "older AACT": lambda folder: with_ids(write_aact(folder, studies()), "id_type", "nct_alias"),
    "plain table": plain_table,
}


def linked(folder, trials, **files):
    enrolment = run_stage(folder, "trials", {"trials": TRIALS[trials](folder)}, until=None, labels={})
    paths = {role: folder / (role + (".xml" if text[0] == "<" else ".csv")) for role, text in files.items()}
    for role, text in files.items():
        paths[role].write_text(text)
    return run_stage(folder, "literature", paths, {"enrolment": enrolment})


@pytest.mark.parametrize("trials", TRIALS)
def test_in_pubmed(trials, tmp_path):
    papers = b"".join(paper(*cited) for cited in CITED.items()).decode()
    done = linked(tmp_path, trials, documents=f"<PubmedArticleSet>{papers}</PubmedArticleSet>")
    assert done.table(LINKS).to_numpy().tolist() == EXPECTED


def test_in_a_table_of_documents_where_both_numbers_are_one_link(tmp_path):
    rows = "".join(f"{pmid},{number},Gout\n" for pmid, number in [*CITED.items(), ("11", ONCE)])
    done = linked(tmp_path, "API v2", documents=f"doc_id,nct_id,text\n{rows}")
    assert done.table(LINKS).to_numpy().tolist() == EXPECTED


def test_in_a_table_of_links(tmp_path):
    papers = b"".join(map(paper, CITED)).decode()
    rows = "".join(f"{pmid},{number}\n" for pmid, number in [*CITED.items(), ("11", ONCE)])
    done = linked(
        tmp_path,
        "API v2",
        documents=f"<PubmedArticleSet>{papers}</PubmedArticleSet>",
        links=f"pmid,nct_id\n{rows}",
    )
    assert done.table(LINKS).to_numpy().tolist() == EXPECTED
    removed = done.table(ATTRITION).query("subject == 'links'").set_index("rule")["removed"]
    assert (removed["listed twice"], removed["trial has no enrolment"]) == (1, 2)


def test_an_export_without_them_says_so(tmp_path):
    done = run_stage(tmp_path, "trials", {"trials": write_aact(tmp_path, studies())}, until=None, labels={})
    assert "no table id_information" in done.summary()["notes"][0]


@pytest.mark.parametrize("asked", [False, True])
def test_so_does_a_snapshot_that_did_not_ask_for_them(asked, tmp_path):
    with serving() as services:
        services.studies = {number(each): each for each in studies()}
        form = download_of("registry", Urls(**services.urls)).forms()[0 if asked else 1]
        snapshot = run_stage(tmp_path, "download", {}, source=form.model_dump() | {"day": "2026-01-02"})
    done = run_stage(tmp_path, "trials", {}, {"trials": snapshot}, until=None, labels={})
    assert done.table(FORMER_NUMBERS).to_numpy().tolist() == ([[ONCE, NOW]] if asked else [])
    assert ("--refresh gets them" in done.summary()["notes"][-1]) is not asked
