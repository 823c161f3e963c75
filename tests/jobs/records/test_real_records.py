"""Against values worked out from the same public files, independently of trialvec."""

import json

import pandas as pd
import pytest

from tests.support.product import in_process
from tests.support.records import Stages, removed
from trialvec.study.records import ADMISSIONS, DIAGNOSES, ICU_STAYS
from trialvec.study.tables import ATTRITION, EXAMPLES, ITEMS, TEXTS

UCI = "uci-diabetes-130"
each_demo = pytest.mark.parametrize("name", ["mimic-iv-demo-2.2", "mimic-iv-demo-1.0", "mimic-iii-demo-1.4"])
MINORS = {"mimic-iii-demo-1.4": 1}  # one 17-year-old, with one stay, who neither returned nor died


@pytest.fixture(scope="module")
def expected(data):
    found = json.loads((data / "expected" / "ehr.json").read_text())
    del found["about"]
    return {name: {key: fact["value"] for key, fact in facts.items()} for name, facts in found.items()}


def days(stays):
    return (stays["end"] - stays["start"]).dt.total_seconds() / 86_400


def outcome(stages, name, *options, **settings):
    cohort = stages.cohort(name, *options, **settings)
    examples, attrition = cohort.table(EXAMPLES), cohort.table(ATTRITION)
    assert attrition["left"].iloc[-1] == len(examples)
    return examples["label"], removed(attrition, name)


@each_demo
def test_mimic_counts_and_lengths(real, expected, name):
    records, wanted = real(name).records, expected[name]
    summary, admissions = records.summary(), records.table(ADMISSIONS)
    assert summary["source"] == name.partition("-demo")[0]
    assert all(summary[key] == wanted[key] for key in ("patients", "admissions", "icu_stays"))
    assert summary["groups"]["sex"] == {"female": wanted["female"], "male": wanted["male"]}
    assert round(summary["los_mean_days"], 6) == wanted["hospital_los_mean_days"]
    assert round(days(admissions).median(), 6) == wanted["hospital_los_median_days"]
    assert round(days(records.table(ICU_STAYS)).mean(), 6) == wanted["icu_los_mean_days"]
    assert days(records.table(ICU_STAYS)).mean() == pytest.approx(
        wanted["icu_los_column_mean_days"], abs=1e-5
    )
    assert admissions["age"].between(17, 100).all()


@each_demo
@pytest.mark.parametrize("which", ["first", "last"])
def test_mimic_race_by_admission(real, expected, name, which):
    races = real(name).records.table(ADMISSIONS).drop_duplicates("patient", keep=which)["race"]
    labels = pd.Series(expected[name][f"race_by_patient_{which}_admission"])
    for race in ("white", "black", "asian", "hispanic"):
        assert (races == race).sum() == labels.filter(like=race.upper()).sum()
    assert races.isna().sum() == labels.filter(regex="UNKNOWN|UNABLE|DECLINED").sum()


@each_demo
@pytest.mark.parametrize("key", ["readmission_return", "readmission_return_or_death"])
def test_icu_readmission(real, expected, name, key):
    wanted, deaths = expected[name], key.endswith("death")
    labels, gone = outcome(real(name), "icu_readmission", count_deaths=deaths)
    assert labels.sum() == wanted[key]["positive"]
    assert gone.pop("died in the ICU") == wanted["icu_deaths"]
    assert gone.pop("under 18", 0) == MINORS.get(name, 0)
    assert not gone
    assert len(labels) + MINORS.get(name, 0) + (0 if deaths else wanted["icu_deaths"]) == wanted[key]["of"]


@pytest.mark.parametrize(
    ("name", "mean"), [("los", "hospital_los_mean_days"), ("icu_los", "icu_los_mean_days")]
)
def test_published_lengths_are_of_every_stay(real, expected, name, mean):
    labels, gone = outcome(real("mimic-iv-demo-2.2"), name, "published")
    assert (round(labels.mean(), 6), gone) == (expected["mimic-iv-demo-2.2"][mean], {})


def test_mimic_iii_codes_with_no_title_are_counted(data, tmp_path, real):
    alone = Stages(tmp_path, records=data / "mimic-iii-demo-1.4").records
    assert removed(alone.table(ATTRITION), "diagnoses") == {"with no title": 45}
    assert removed(real("mimic-iii-demo-1.4").records.table(ATTRITION), "diagnoses") == {}


def test_uci_counts(real, expected, data):
    records, wanted = real(UCI).records, expected[UCI]
    summary, stays, diagnoses = records.summary(), records.table(ADMISSIONS), records.table(DIAGNOSES)
    assert (summary["patients"], summary["admissions"]) == (wanted["patients"], wanted["encounters"])
    assert round(summary["los_mean_days"], 6) == wanted["los_mean_days"]
    assert stays["sex"].value_counts(dropna=False).tolist() == list(wanted["gender_by_encounter"].values())
    races = (
        stays["race"]
        .astype("str")
        .fillna("?")
        .value_counts()[["white", "black", "?", "hispanic", "other", "asian"]]
    )
    assert races.tolist() == list(wanted["race_by_encounter"].values())
    assert stays["readmitted"].sum() == wanted["readmitted_lt30"]["positive"]
    titled = diagnoses.loc[diagnoses["text"] >= 0, "code"]
    cells = pd.read_csv(
        data / UCI / "diabetic_data.csv.gz", usecols=["diag_1", "diag_2", "diag_3"], dtype=str
    )
    again = sum(
        len(codes) - len(set(codes)) for codes in ([c for c in row if c != "?"] for row in cells.values)
    )
    assert removed(records.table(ATTRITION), "diagnoses") == {"listed again in that admission": again}
    assert len(titled) + again == wanted["code_entries_with_title"]["covered"]
    assert titled.nunique() == wanted["distinct_codes_with_title"]["covered"]


def test_uci_readmission_differs_only_by_children(real, expected, data):
    wanted = expected[UCI]["readmitted_lt30_without_death_or_hospice"]
    rows = pd.read_csv(
        data / UCI / "diabetic_data.csv.gz", usecols=["age", "discharge_disposition_id", "readmitted"]
    )
    children = rows[rows["age"].isin(["[0-10)", "[10-20)"])]
    eligible = children[~children["discharge_disposition_id"].isin([11, 13, 14, 19, 20, 21])]
    labels, gone = outcome(real(UCI), "readmission")
    assert gone["under 18"] == len(children)
    assert set(gone) == {"under 18", "died in hospital", "discharged to a hospice"}
    assert len(labels) + len(eligible) == wanted["of"]
    assert labels.sum() + (eligible["readmitted"] == "<30").sum() == wanted["positive"]


def test_what_the_uci_file_cannot_give_is_skipped(real):
    assert real(UCI).cohort("los").record.skipped.startswith("los needs times under the strict protocol")
    assert real(UCI).cohort("icu_los", "published").record.skipped.startswith("icu_los needs ICU stays")
    summary = real(UCI).cohort("los", "published").summary()
    assert summary["fields"] == ["drugs", "diagnoses", "previous_diagnoses"]
    assert not {"first_care_unit", "marital_status", "days_since_last_admission"} & set(summary["features"])


def test_items_are_sorted_and_distinct_and_join_newest_first(real):
    stages = real("mimic-iv-demo-2.2")
    texts, items = stages.records.table(TEXTS)["text"], stages.cohort("readmission").table(ITEMS)
    assert texts.tolist() == sorted(set(texts))
    assert items.equals(items.sort_values(["field", "example", "position"]))
    assert not items.duplicated(["field", "example", "text"]).any()

    joined = stages.cohort("readmission", joined=True)
    wanted = items.assign(text=items["text"].map(texts)).groupby(["field", "example"])["text"].agg("; ".join)
    found = joined.table(ITEMS).set_index(["field", "example"])["text"].map(joined.table(TEXTS)["text"])
    assert list(found.items()) == list(wanted.items())
    assert joined.table(TEXTS)["text"].is_unique


def test_inspect_prints_the_summary(real, data):
    summary = real("mimic-iii-demo-1.4").records.summary()
    found = json.loads(in_process("inspect", "records", data / "mimic-iii-demo-1.4", "--json"))
    counts = ("source", "patients", "admissions", "icu_stays", "diagnoses", "los_mean_days", "groups")
    assert [found[key] for key in counts] == [summary[key] for key in counts]
    assert found["diagnoses"] - found["diagnoses_with_title"] == 45


def test_inspect_needs_no_vocabulary(data):
    said = in_process("inspect", "records", data / UCI / "diabetic_data.csv.gz")
    assert said.startswith("uci-diabetes: 71,518 patients, 101,766 admissions, 0 ICU stays")
