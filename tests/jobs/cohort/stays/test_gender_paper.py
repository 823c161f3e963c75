import pandas as pd
import pytest

from tests.support.records import admission
from trialvec.study.records import ADMISSIONS
from trialvec.study.tables import EXAMPLES, TEXTS
from trialvec_jobs.cohort.groups import age_band

FIRST = admission(0, 2, diagnoses=["4019", "0389", "042"], procedures=["3995"])
SECOND = admission(
    10, 15, diagnoses=["4280", "0389"], why="CHEST PAIN", icu=[(11, 13, "CCU")], drugs=[(10, "Heparin")]
)


def test_its_features_at_hour_24(study):
    found = study(FIRST, SECOND, iii=True).examples("los", paper="gender")[1]
    assert {name: found[name] for name in list(found)[5:]} == {
        "race": "white",
        "sex": "female",
        "days_since_last_admission": 8,
        "previous_admissions": 1,
        "previous_procedures": 1,
        "previous_diagnosis_count": 3,
        "age": 50,
        "primary_diagnosis": [(0, "chest pain")],
        "previous_diagnoses": [(0, "Hypertension"), (0, "Sepsis")],
    }


@pytest.mark.parametrize(
    ("outcome", "strict", "iii", "primary", "current"),
    [
        ("los", True, False, None, False),
        ("los", False, True, "Heart failure", False),
        ("icu_readmission", True, True, "chest pain", False),
        ("icu_readmission", False, True, "Heart failure", True),
        ("readmission", True, True, "Heart failure", True),
    ],
)
def test_which_diagnoses_are_known(study, outcome, strict, iii, primary, current):
    (found,) = study(SECOND, iii=iii).examples(outcome, strict, paper="gender")
    assert found.get("primary_diagnosis") == (primary and [(0, primary)])
    assert found.get("diagnoses") == ([(0, "Heart failure"), (0, "Sepsis")] if current else None)


def test_published_drops_the_longest_stays_and_no_negative_one(study):
    found = study(*(admission(100 * n, 101 * n + 1) for n in range(21)), admission(5, 6))
    assert max(found.column("los", "label", strict=False, paper="gender")) == 19
    assert found.removed("los") == {"above the 95th percentile of length": 2}
    assert max(found.column("los", "label", paper="gender")) == 21
    assert len(found.examples("readmission", strict=False, paper="gender")) == 22


def test_age_bands():
    bands = age_band(pd.Series([17, 18, 39.9, 40, 65, 79, 80, 91, None])).fillna("none")
    assert bands.tolist() == ["none", "18-39", "18-39", "40-49", "60-69", "70-79", "80+", "80+", "none"]


def test_the_first_listed_code_is_by_its_number_in_the_real_files(real, data):
    stages, folder = real("mimic-iii-demo-1.4"), data / "mimic-iii-demo-1.4"
    codes = pd.read_csv(folder / "DIAGNOSES_ICD.csv", dtype=str).query("seq_num == '1'")
    titles = codes.merge(pd.read_csv(folder / "D_ICD_DIAGNOSES.csv", dtype=str), on="icd9_code")["long_title"]
    primary = stages.records.table(ADMISSIONS)["primary"].map(stages.records.table(TEXTS)["text"])
    assert primary[primary.isin(titles)].value_counts().to_dict() == titles.value_counts().to_dict()
    examples = stages.cohort("los", attribute="sex", paper="gender").table(EXAMPLES)
    assert (examples["band_age"] == "80+").equals(examples["number_age"] >= 80)
