"""The experiment `audit`, from the command line."""

import re

import pandas as pd
import pytest

from tests.support.here import run_here
from tests.support.product import sets, trialvec
from trialvec.results import tables

COLUMNS = "disease,group,year,trials,participant_share,patient_share,gap,ci_low,ci_high"
ONTOLOGY = "ontology: tiny\n\n[Term]\nid: D:1\nname: gout\n\n[Term]\nid: D:2\nname: asthma\n"


def test_open_trials_pass_plain_sense_with_no_patient_data(data, tmp_path):
    documents = pd.read_csv(data / "open-trials/documents.csv.gz", dtype=str)
    documents = documents[documents["text"].str.contains("breast|prostat", case=False)]
    # Each trial of breast cancer gets a second paper, years later.
    again = documents[documents["text"].str.contains("breast cancer", case=False)]
    pd.concat([documents, again.assign(doc_id=again["doc_id"] + "b", year="2020")]).to_csv(
        tmp_path / "papers.csv"
    )
    paths = sets(
        trials__path=data / "open-trials/enrolment.csv.gz",
        documents__path="papers.csv",
        vocabulary__path=data / "terminologies",
    )
    run_here("audit", *paths, cwd=tmp_path)

    assert (tmp_path / "out/audit/audit.csv").read_text().startswith(COLUMNS + "\n")
    audit = tables(tmp_path / "out/audit")["audit"].set_index(["disease", "year"]).sort_index()
    breast, prostate = audit.loc["breast cancer"], audit.loc["prostate cancer"]
    assert breast.loc["all", "participant_share"] > 0.95
    assert prostate.loc["all", "participant_share"] < 0.05
    assert 0.8 * len(again) < breast.loc["all", "trials"] <= len(again)
    assert breast.loc["all", "trials"] == breast.drop("all")["trials"].sum()
    assert "2020" not in breast.index
    assert audit[["patient_share", "gap"]].isna().all(axis=None)
    assert (audit["ci_low"].notna() == (audit["trials"] > 1)).all()


def test_a_scheduled_audit_shows_what_changed_and_a_rerun_does_nothing(tmp_path):
    (tmp_path / "tiny.obo").write_text(ONTOLOGY)
    (tmp_path / "shares.csv").write_text("disease,share\nGout,30%\nasthma,60%\n=vapours<b>,50%\n")
    paths = {
        "trials": "trials.csv",
        "documents": "papers.csv",
        "vocabulary": "tiny.obo",
        "prevalence": "shares.csv",
    }

    def run(*trials):
        rows = [
            f"NCT{n:08},sex,Female,{women}\nNCT{n:08},sex,Male,{100 - women}"
            for n, (_, women) in enumerate(trials)
        ]
        (tmp_path / "trials.csv").write_text("\n".join(["nct_id,attribute,label,count", *rows]))
        rows = [f"{n},NCT{n:08},2010,A trial in {disease}" for n, (disease, _) in enumerate(trials)]
        (tmp_path / "papers.csv").write_text("\n".join(["doc_id,nct_id,year,text", *rows]))
        options = sets(**{f"{role}__path": path for role, path in paths.items()})
        printed = trialvec("run", "audit", "--refresh", "--workers=1", *options, cwd=tmp_path).stdout
        return re.match(r"Run (\S+):", printed)[1], printed, tables(tmp_path / "out/audit")

    trials = [("gout", 10), ("gout", 20), ("asthma", 50), ("asthma", 60)]
    first, printed, found = run(*trials)
    assert "Since run" not in printed and "audit-changes" not in found
    assert found["audit"].query("year == 'all'")["gap"].tolist() == pytest.approx([-0.15, -0.05])
    assert found["audit-matches"].values.tolist()[0] == ["'=vapours<b>", "no disease"]
    assert "vapours&lt;b&gt;" in (tmp_path / "out/audit/report.html").read_text()

    second, printed, found = run(*trials, ("gout", 60))
    assert f"Since run {first}" in printed and "Nothing has changed" not in printed
    assert found["audit-changes"].round(6).values.tolist() == [["gout", 2, 3, 0.15, 0.3, -0.15, 0]]
    assert found["audit-new-trials"]["nct_id"].tolist() == ["NCT00000004"]

    _, printed, _ = run(*trials, ("gout", 60))
    assert " 0 to run" in printed
    assert f"Nothing has changed since the last run, {second}." in printed


def test_umls_names_the_diseases_that_metamap_found(tmp_path):
    (tmp_path / "umls").mkdir()
    (tmp_path / "umls/MRCONSO.RRF").write_text("C1|ENG|P|L1|PF|S1|Y|A1||||ICD9CM|PT|274|Gout|0|N||\n")
    found = [("Gout", "C1", "podagra"), ("Gout", "C1", "podagra"), ("Therapy", "C2", "trial")]
    (tmp_path / "umls/found.mmi").write_text(
        "".join(
            f'{n}|MMI|5.0|{name}|{cui}|[dsyn]|["{name}"-tx-1-"{text}"-noun-0]|TX|0/7|\n'
            for n, (name, cui, text) in enumerate(found)
        )
    )
    trials = pd.DataFrame({"nct_id": [f"NCT{n:08}" for n in range(3)]})
    trials.assign(doc_id=range(3), year=2010, text="A trial in podagra").to_csv(tmp_path / "papers.csv")
    sexes = pd.DataFrame({"attribute": "sex", "label": ["Female", "Male"], "count": [10, 40]})
    trials.merge(sexes, how="cross").to_csv(tmp_path / "trials.csv")
    (tmp_path / "shares.csv").write_text("disease,count,total\n274.9,30,100\n")
    paths = sets(
        trials__path="trials.csv",
        documents__path="papers.csv",
        vocabulary__path="umls",
        prevalence__path="shares.csv",
    )
    run_here("audit", *paths, cwd=tmp_path)
    audit = tables(tmp_path / "out/audit")["audit"].query("year == 'all'")
    assert audit[["disease", "trials", "gap"]].round(6).values.tolist() == [["Gout", 2, -0.1]]
