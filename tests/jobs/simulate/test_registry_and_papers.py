import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from lxml import etree

from trialvec_jobs.simulate import pubmed
from trialvec_jobs.simulate.effect import diseases
from trialvec_jobs.simulate.trials import trials


def table(sources, name):
    return pd.read_csv(sources / "trials" / f"{name}.txt", sep="|")


def papers(sources):
    files = sorted((sources / "documents").glob("*.xml.gz"))
    return [paper for path in files for paper in etree.fromstring(gzip.decompress(path.read_bytes()))]


def test_tables_have_the_headers_of_a_real_export(sources, data):
    with zipfile.ZipFile(data / "aact" / "aact.zip") as real:
        headers = {name: real.open(name).readline() for name in real.namelist()}
    ours = {path.name: path.read_bytes().splitlines(True)[0] for path in (sources / "trials").glob("*.txt")}
    assert ours == headers


@pytest.mark.parametrize("name", ["conditions", "result_groups", "baseline_counts", "baseline_measurements"])
def test_rows_have_ids_of_their_own_and_belong_to_a_study(sources, name):
    rows = table(sources, name)
    assert rows["id"].is_unique
    assert rows["nct_id"].isin(table(sources, "studies")["nct_id"]).all()


def test_arms_add_up_to_the_total_and_to_the_enrolment(sources):
    cells = table(sources, "baseline_measurements").query("units.str.lower() == 'participants'")
    is_total = cells["result_group_id"].isin(table(sources, "result_groups").query("title == 'Total'")["id"])
    by_cell = ["nct_id", "title", "classification", "category"]
    arms, totals = (
        part.groupby(by_cell, dropna=False)["param_value_num"].sum()
        for part in (cells[~is_total], cells[is_total])
    )
    assert len(totals) and totals.equals(arms[totals.index])
    people = arms.groupby(["nct_id", "title"]).sum().reset_index().merge(table(sources, "studies"))
    assert (people["param_value_num"] == people["enrollment"]).all()


def test_the_registry_has_the_traps_of_the_real_one(sources):
    studies, cells = table(sources, "studies"), table(sources, "baseline_measurements")
    assert {"Terminated", "Recruiting"} < set(studies["overall_status"])
    assert "Observational" in set(studies["study_type"])
    assert studies["official_title"].str.contains("|", regex=False).any()
    assert {"Caucasian", "Black, non-Hispanic"} < set(cells["classification"])
    assert "Non-White" in set(cells["category"])
    assert "percentage of participants" in set(cells["units"])


def test_every_element_of_a_paper_is_found_in_real_pubmed_files(sources, data):
    def nesting(root):
        return {(parent.tag, child.tag) for parent in root.iter() for child in parent}

    real = [nesting(etree.parse(path).getroot()) for path in (data / "pubmed" / "efetch").glob("*.xml")]
    assert set().union(*map(nesting, papers(sources))) <= set().union(*real)


def test_most_papers_name_their_trial(sources):
    found = papers(sources)
    named = [paper.findtext(".//AccessionNumber") for paper in found]
    assert len({paper.findtext(".//PMID") for paper in found}) == 300
    assert 0 < named.count(None) < 30
    assert set(named) - {None} < set(table(sources, "studies")["nct_id"])


@pytest.mark.parametrize(("effect", "same"), [(0, True), (0.1, False), (1, False)])
def test_who_enrolled_changes_the_papers_only_with_an_effect(effect, same):
    rng = np.random.default_rng
    studied, drawn = diseases(rng(0), 20, effect), trials(rng(1), 0, 100, 20)
    enrolment = ["total", "black", "white", "asian", "unknown", "hispanic", "female", "older"]
    dealt_anew = drawn.assign(**{name: drawn[name].to_numpy()[::-1] for name in enrolment})
    first, second = (pubmed.article_set(rng(2), each, studied) for each in (drawn, dealt_anew))
    assert (first == second) is same


@pytest.mark.parametrize(("effect", "correlation"), [(0, 1), (0.5, 0.71), (1, 0), (2, -1), (4, -1)])
def test_the_effect_sets_how_far_the_two_severities_agree(effect, correlation):
    studied = diseases(np.random.default_rng(0), 10_000, effect)
    assert studied["in_black"].corr(studied["in_others"]) == pytest.approx(correlation, abs=0.03)
