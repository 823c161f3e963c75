import pandas as pd
import pytest

from trialvec.settings.sources import Simulate
from trialvec_jobs.simulate import mimic4
from trialvec_jobs.simulate.draws import stream
from trialvec_jobs.simulate.effect import diseases

# The size of MIMIC-IV 3.1.
PATIENTS = 364_627
ROWS = {
    "admissions": 546_028,
    "icustays": 94_458,
    "diagnoses_icd": 6_364_488,
    "procedures_icd": 859_655,
    "prescriptions": 20_292_611,
}


def read(folder):
    paths = [path for path in folder.rglob("*.csv*") if not path.name.startswith(("CHART", "demo"))]
    return {
        path.relative_to(folder).as_posix().split(".")[0]: pd.read_csv(path, dtype=str)
        for path in sorted(paths)
    }


@pytest.fixture(scope="module")
def iv(sources):
    return read(sources / "records")


@pytest.fixture(scope="module")
def iii(simulated):
    return read(simulated(mimic="iii", trials=1) / "records")


def test_mimic_iv_has_the_real_folders_columns_and_labels(iv, data):
    real = read(data / "mimic-iv-demo-2.2")
    assert set(real) - set(iv) == {"hosp/transfers", "icu/d_items"}
    assert all(list(table) == list(real[name]) for name, table in iv.items())
    for column in ("admission_type", "admission_location", "discharge_location", "marital_status"):
        assert iv["hosp/admissions"][column].isin(real["hosp/admissions"][column]).all()
    assert iv["icu/icustays"]["first_careunit"].isin(real["icu/icustays"]["first_careunit"]).all()


def test_mimic_iii_has_the_real_files_columns_and_labels(iii, data):
    real = read(data / "mimic-iii-demo-1.4")
    assert set(real) - set(iii) == {"TRANSFERS", "D_ITEMS"}
    assert all(list(table) == list(real[name].columns.str.upper()) for name, table in iii.items())
    for column in ("admission_type", "admission_location", "discharge_location"):
        assert iii["ADMISSIONS"][column.upper()].isin(real["ADMISSIONS"][column]).all()
    assert iii["ICUSTAYS"]["FIRST_CAREUNIT"].isin(real["ICUSTAYS"]["first_careunit"]).all()
    assert iii["DIAGNOSES_ICD"]["ICD9_CODE"].isin(iii["D_ICD_DIAGNOSES"]["ICD9_CODE"]).all()
    assert all(table["ROW_ID"].is_unique for table in iii.values())


def test_both_layouts_hold_the_same_stays(iv, iii):
    columns = ["subject_id", "hadm_id", "admittime", "dischtime", "deathtime"]
    assert iii["ADMISSIONS"].rename(columns=str.lower)[columns].equals(iv["hosp/admissions"][columns])


def test_keys_are_distinct_and_every_reference_holds(iv):
    keys = {"hosp/patients": "subject_id", "hosp/admissions": "hadm_id", "icu/icustays": "stay_id"}
    assert all(iv[name][key].is_unique for name, key in keys.items())
    for name, target in {
        "hosp/admissions": "hosp/patients",
        "icu/icustays": "hosp/admissions",
        "hosp/prescriptions": "hosp/admissions",
        "hosp/diagnoses_icd": "hosp/d_icd_diagnoses",
        "hosp/procedures_icd": "hosp/d_icd_procedures",
    }.items():
        assert len(iv[name].merge(iv[target], validate="m:1")) == len(iv[name])


def test_time_runs_forward_and_ends_with_death(iv):
    stays = iv["hosp/admissions"].merge(iv["hosp/patients"]).sort_values("admittime")
    following = stays.groupby("subject_id")["admittime"].shift(-1)
    assert (stays["admittime"] < stays["dischtime"]).all()
    assert not (following <= stays["dischtime"]).any()
    assert not (stays["dod"] < stays["dischtime"].str[:10]).any()
    died = stays[stays["hospital_expire_flag"] == "1"]
    assert len(died) and following[died.index].isna().all()
    assert (died["dod"] == died["deathtime"].str[:10]).all()
    for name, time in (("icu/icustays", "intime"), ("hosp/prescriptions", "starttime")):
        events = iv[name].merge(stays)
        assert events[time].between(events["admittime"], events["dischtime"]).all()


def test_the_records_have_the_traps_of_the_real_ones(iv):
    admissions, codes = iv["hosp/admissions"], iv["hosp/diagnoses_icd"]
    assert "HOSPICE" in set(admissions["discharge_location"])
    assert "ELECTIVE" in set(admissions["admission_type"])
    assert admissions.groupby("subject_id")["race"].nunique().max() > 1
    assert set(codes["icd_version"]) == {"9", "10"}
    assert codes["icd_code"].str.startswith("0").any()
    assert iv["hosp/patients"]["anchor_age"].astype(int).max() == 91


def test_a_chunk_of_a_full_size_hospital_has_the_proportions_of_mimic_iv():
    tables = next(mimic4.chunks(Simulate(patients=PATIENTS), diseases(stream(0, "diseases"), 200, 1)))
    scale = PATIENTS / len(tables["patients"])
    assert {name: len(tables[name]) * scale for name in ROWS} == pytest.approx(ROWS, rel=0.08)
    assert tables["admissions"]["subject_id"].value_counts().max() > 50
    assert len(tables["d_icd_diagnoses"]) == pytest.approx(112_107, rel=0.01)
    assert tables["d_icd_diagnoses"]["icd_code"].duplicated().any()
