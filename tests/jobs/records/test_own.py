"""A hospital's own tables."""

import json
from datetime import date

import pandas as pd
import pytest

from tests.support.product import in_process
from tests.support.records import Stages, Study, removed
from trialvec.runtime.errors import UserError
from trialvec.settings.records import RecordFiles
from trialvec.study.tables import ATTRITION, EXAMPLES, TEXTS

TABLES = {
    "patients": """patient_id,sex,race,ethnicity,birth_date,death_date
        b7,F,Black or African American,Not Hispanic or Latino,1950-06-01,9999-12-31
        a9,M,White,Hispanic,1980-01-01,2020-03-04
        c1,F,Asian,,1990-01-01,""",
    "admissions": """admission_id,patient_id,admitted,discharged,admitting_diagnosis,elective
        x1,b7,2020-01-01 08:00,2020-01-04 20:00,Fever,no
        x2,B7,2020-01-20 08:00,2020-01-22 08:00,Cough,no
        x3,a9,2020-03-01 12:00,2020-03-04 18:00,,yes""",
    "diagnoses": """admission_id,patient_id,date,code,title,position
        x1,b7,,401.9,Hypertension,2
        x1,b7,,038.9,Sepsis,1
        ,b7,2020-01-10,I50.9,Heart failure,
        ,b7,2020-01-20,J45,Asthma,
        x9,b7,,401.9,Hypertension,1""",
    "drugs": """admission_id,started,name
        x1,2020-01-01,Heparin
        x1,2020-01-02,Insulin""",
}


def write(folder, tables):
    folder.mkdir(exist_ok=True)
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(line.strip() for line in text.splitlines()))
    return folder


@pytest.fixture
def own(tmp_path):
    return lambda tables=TABLES, **mapping: Study(write(tmp_path / "own", tables), **mapping)


def test_tables_with_our_names_need_no_mapping(own):
    found = own()
    _, first, second = found.examples("los", paper="gender")
    assert (first["label"], first["age"], first["primary_diagnosis"]) == (3.5, 69, [(0, "fever")])
    assert (second["race"], second["ethnicity"], second["sex"]) == ("black", "not_hispanic", "female")
    # A visit is history from its day's end, and is no admission.
    assert second["previous_diagnoses"] == [(0, "Heart failure"), (1, "Hypertension"), (1, "Sepsis")]
    assert (second["previous_admissions"], second["days_since_last_admission"]) == (1, 15.5)
    assert "previous_procedures" not in second
    assert found.column("los", "drugs")[1] == [(0, "heparin")]
    assert found.column("readmission", "label") == [1, 0]
    assert found.column("readmission", "primary_diagnosis", paper="gender")[0] == [(0, "Sepsis")]
    assert found.removed("readmission") == {"died in hospital": 1}
    assert found.removed("diagnoses") == {"of no admission that was kept": 1}
    assert found.records.patients.filter(like="group").fillna("?").to_numpy().tolist() == [
        ["white", "hispanic", "male"],
        ["black", "not_hispanic", "female"],
        ["asian", "?", "female"],
    ]


def test_parquet_with_types_gives_the_same_as_csv(own, tmp_path):
    wanted = own().examples("readmission")
    for path in list((tmp_path / "own").iterdir()):
        table = pd.read_csv(path, dtype={"code": str, "race": "category"})
        for column in table.filter(regex="admitted|discharged|started|birth|^date"):
            table[column] = pd.to_datetime(table[column]).dt.as_unit("ns").dt.tz_localize("Asia/Tokyo")
        table.to_parquet(path.with_suffix(".snappy.parquet"))
        path.unlink()
    assert Study(tmp_path / "own").examples("readmission") == wanted


def test_a_mapping_of_files_columns_and_values(own):
    tables = {
        "Demographics": "MRN;Geschlecht;Race;Born\n007;2;NA;1950\n8;1;Hispanic;1990",
        "dx": "MRN;Day;DX;Text\n7.0;01.02.2020;E11.9;Diabetes\n8;01.02.2020;E11.9;Diabetes",
    }
    found = own(
        tables,
        patients={"file": "demographics.csv", "patient_id": "MRN", "sex": "Geschlecht", "birth_year": "Born"},
        diagnoses={"file": "DX", "date": "Day", "code": "DX", "title": "Text"},
        values={"sex": {1: "male", 2: "female"}, "race": {"NA": "native_american"}},
        dates="day-first",
        icd=10,
    ).records
    assert found.patients.filter(like="group").fillna("?").to_numpy().tolist() == [
        ["native_american", "not_hispanic", "female"],
        ["?", "hispanic", "male"],
    ]
    assert found.admissions[["age", "age_group"]].to_numpy().tolist() == [[70, "older"], [30, "younger"]]
    assert found.diagnoses["known"].tolist() == [pd.Timestamp("2020-02-02")] * 2
    assert found.diagnoses["version"].tolist() == [10, 10]


def test_stays_with_only_dates_are_whole_days_and_known_at_the_days_end(own):
    stays = "admission_id,patient_id,admitted,discharged\nx1,b7,2020-01-01 20:00,2020-01-04\n"
    stays += "x2,b7,2020-01-04 09:00,2020-01-07"
    icu = "admission_id,entered,left,unit\nx1,2020-01-02,2020-01-03,CCU"
    found = own(TABLES | {"admissions": stays, "icu_stays": icu})
    assert found.column("los", "label") == [3, 3]
    assert found.column("los", "previous_admissions") == [0, 0]
    assert found.column("los", "first_care_unit") == [None, None]
    assert found.column("readmission", "diagnoses")[0] == [(0, "Hypertension"), (0, "Sepsis")]


@pytest.mark.parametrize(
    ("death", "died"), [("2020-01-04 15:00", 1), ("2020-01-04", 1), ("2020-01-05", 0), ("2019-12-31", 0)]
)
def test_a_death_at_any_time_of_the_discharges_date_is_in_hospital(own, death, died):
    patients = f"patient_id,age,death_date\nb7,50,{death}"
    stays = "admission_id,patient_id,admitted,discharged\nx1,b7,2020-01-01,2020-01-04"
    found = own(TABLES | {"patients": patients, "admissions": stays})
    assert found.records.admissions["death"].count() == died


def test_diagnoses_alone_skip_the_stays_and_take_the_vocabularys_titles(tmp_path, data):
    tables = TABLES | {"diagnoses": "patient_id,date,code\nb7,2020-01-10,I509\nb7,2020-01-10 09:00,4019"}
    folder = write(tmp_path / "own", {name: tables[name] for name in ("patients", "diagnoses")})
    stages = Stages(tmp_path, records=folder, vocabulary=data / "terminologies")
    titles = ["Heart failure, unspecified", "Unspecified essential hypertension"]
    assert stages.records.table(TEXTS)["text"].tolist() == titles
    assert stages.cohort("los").record.skipped.startswith("los needs admissions")


def test_inspect_reads_an_experiments_mapping(tmp_path):
    folder = write(tmp_path / "own", TABLES | {"patients": TABLES["patients"].replace("sex", "Sexe")})
    (tmp_path / "e.yaml").write_text("records: {patients: {sex: Sexe}}")
    said = in_process("inspect", "records", folder, "--json", "--experiment", tmp_path / "e.yaml")
    found = json.loads(said)
    assert (found["source"], found["admissions"], found["groups"]["sex"]) == (
        "own",
        3,
        {"female": 2, "male": 1},
    )


def test_an_unknown_value_is_listed_unless_it_could_be_a_patients(own):
    races = ["White", "Jane Doe", "W", *["Martian"] * 11]
    with pytest.raises(
        UserError, match=r"'Martian', 'W', and 1 .* row\(s\) 2 .*records.values.race"
    ) as refused:
        own(TABLES | {"patients": "patient_id,race\n" + "\n".join(f"{n},{r}" for n, r in enumerate(races))})
    assert "Jane" not in str(refused.value)


@pytest.mark.parametrize(
    ("tables", "mapping", "said"),
    [
        (
            {},
            {"patients": {"sex": "Sexe"}},
            "no column 'Sexe'; give your columns' names under records.patients",
        ),
        ({}, {"icu_stays": {"file": "icu"}}, "no table 'icu'; add it, or set records.icu_stays.file"),
        (
            {"diagnoses": "patient_id,code\nb7,4019"},
            {},
            "need a column 'admission_id', or 'patient_id' and 'date'",
        ),
        ({"diagnoses": "admission_id,code\nx1,V270"}, {}, "set records.icd to 9 or 10"),
        ({"diagnoses": "admission_id,code\n1,4019"}, {}, "no 'admission_id' is one of those"),
        ({"patients": "patient_id,age\nb7,50\nB7,51"}, {}, "several rows with the same 'patient_id'"),
    ],
)
def test_a_fault_names_its_fix(own, tables, mapping, said):
    with pytest.raises(UserError, match=said):
        own(TABLES | tables, **mapping)


@pytest.mark.parametrize(
    ("mapping", "said"),
    [({"patients": {"birthdate": "x"}}, "'birth_date'"), ({"values": {"sex": {1: "femal"}}}, "'female'")],
)
def test_a_slip_in_the_mapping_gets_a_suggestion(mapping, said):
    with pytest.raises(ValueError, match=f"did you mean {said}"):
        RecordFiles(**mapping)


@pytest.fixture(scope="module")
def two_years(tmp_path_factory):
    """Patient n stays n + 2 days. 0 to 11 are first seen in the north in 2019, and the rest south in 2020."""
    rows = [(n, "2019-06-01" if n < 12 else "2020-06-01", "north" if n < 12 else "south") for n in range(25)]
    rows += [(0, "2020-08-01", "south"), (1, "2019-12-30", "north"), (24, "2020-09-01", "north")]
    stays = pd.DataFrame(rows, columns=["patient_id", "admitted", "site"]).rename_axis("admission_id")
    stays["discharged"] = pd.to_datetime(stays["admitted"]) + pd.to_timedelta(stays["patient_id"] + 2, "D")
    tables = {
        "patients": "patient_id,age\n" + "\n".join(f"{n},50" for n in range(25)),
        "admissions": stays.to_csv(),
        "diagnoses": "admission_id,code,title\n0,4019,Hypertension",
    }
    scratch = tmp_path_factory.mktemp("split")
    return Stages(scratch, records=write(scratch / "own", tables))


@pytest.mark.parametrize(
    ("split", "gone"), [({"test_from": date(2020, 1, 1)}, [1, 1]), ({"test_sites": "South"}, [2])]
)
def test_a_split_by_date_or_site_has_no_patient_on_both_sides(two_years, split, gone):
    cohort = two_years.cohort("los", **split)
    sides = cohort.table(EXAMPLES).groupby("fold")["label"].agg(set).to_dict()
    assert sides == {0: set(range(14, 27)), 1: set(range(2, 14))}
    assert list(removed(cohort.table(ATTRITION), "los").values()) == gone


def test_stays_too_near_the_last_admission_are_no_examples_of_readmission(tmp_path):
    days = {"2020-01-01": "2020-01-02", "2020-01-20": "2020-01-21", "2020-03-01": "2020-03-02"}
    stays = [f"{n}-{start},{n},{start},{end}" for n in range(11) for start, end in days.items()]
    tables = {
        "patients": "patient_id,age\n" + "\n".join(f"{n},50" for n in range(11)),
        "admissions": "\n".join(["admission_id,patient_id,admitted,discharged", *stays]),
        "diagnoses": "admission_id,code,title\n0-2020-01-01,4019,Hypertension",
    }
    stages = Stages(tmp_path, records=write(tmp_path / "own", tables))
    assert stages.cohort("readmission").table(EXAMPLES)["label"].tolist() == [1, 0] * 11
    later = stages.cohort("readmission", records_end=date(2020, 12, 31))
    assert later.table(EXAMPLES)["label"].tolist() == [1, 0, 0] * 11


def test_a_split_that_cannot_be_made(two_years, real):
    assert "on the test side" in two_years.cohort("los", test_from=date(2030, 1, 1)).record.skipped
    with pytest.raises(UserError, match="no site 'west'"):
        two_years.cohort("los", test_sites=["west"])
    with pytest.raises(UserError, match="needs true dates"):
        real("mimic-iii-demo-1.4").cohort("los", test_from=date(2150, 1, 1))
