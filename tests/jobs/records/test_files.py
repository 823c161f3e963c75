"""Files in other forms give the same cohort, and bad ones one clear line."""

import gzip
import re
import shutil

import pandas as pd
import pytest

from tests.support.product import refusal
from tests.support.records import Stages, Study, admission, write_mimic
from trialvec.runtime.errors import UserError
from trialvec.study.tables import EXAMPLES, ITEMS, TEXTS
from trialvec_jobs.records.readers.uci import DRUGS

STAYS = [
    admission(
        day, day + 2 + patient / 8, patient, diagnoses=["0389", "4019"], drugs=[(day, f"drug {patient}")]
    )
    for patient in range(12)
    for day in (0, 20)
]


@pytest.fixture
def mimic(tmp_path):
    return write_mimic(tmp_path / "mimic", STAYS)


def edit(path, old, new):
    path.write_text(re.sub(old, new, path.read_text()))


def rewrite(folder, change):
    for path in list(folder.iterdir()):
        path.write_text(change(path.read_text()))
    return folder


def gzipped_and_deeper(folder):
    (folder / "2.2" / "Hosp").mkdir(parents=True)
    for path in list(folder.glob("*.csv")):
        (folder / "2.2" / "Hosp" / f"{path.name.upper()}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    return folder


def reversed_rows(text):
    header, *rows = text.splitlines()
    return "\n".join([header.upper(), *reversed(rows), ""])


def in_parquet(folder):
    for path in list(folder.iterdir()):
        table = pd.read_csv(path, dtype={"icd_code": str})
        table.apply(lambda c: pd.to_datetime(c) if "time" in c.name else c).to_parquet(
            path.with_suffix(".PARQUET")
        )
        path.unlink()
    return folder


def in_parts(folder):
    for path in list(in_parquet(folder).iterdir()):
        (parts := path.with_suffix("")).mkdir()
        table = pd.read_parquet(path)
        for number, rows in enumerate((table[:3], table[3:])):
            rows.to_parquet(parts / f"part-{number}.parquet", use_deprecated_int96_timestamps=True)
        path.unlink()
    return folder


FORMS = {
    "parquet in parts": in_parts,
    "parquet": in_parquet,
    "day first": lambda folder: rewrite(
        folder, lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3.\2.\1", text)
    ),
    "gzipped and deeper": gzipped_and_deeper,
    "zipped": lambda folder: shutil.make_archive(folder, "zip", gzipped_and_deeper(folder)),
    "rows reversed": lambda folder: rewrite(folder, reversed_rows),
    "semicolons": lambda folder: rewrite(folder, lambda text: text.replace(",", ";")),
    "no seconds": lambda folder: rewrite(folder, lambda text: re.sub(r"( \d\d:\d\d):00", r"\1", text)),
    "saved by R": lambda folder: rewrite(
        folder, lambda text: re.sub(r" (\d\d:\d\d:\d\d)", r"T\1Z", text).replace(",,", ",NA,")
    ),
    "ids as floats": lambda folder: rewrite(folder, lambda text: re.sub(r"(?m)^(\d{1,3}),", r"\1.0,", text)),
}


@pytest.mark.parametrize("form", FORMS)
def test_another_form_gives_the_same_cohort(mimic, tmp_path, form):
    plain = Stages(tmp_path, records=mimic)
    other = Stages(tmp_path, records=FORMS[form](mimic))
    assert other.records.summary() == plain.records.summary()
    assert other.records.table(TEXTS).equals(plain.records.table(TEXTS))
    wanted, found = plain.cohort("readmission"), other.cohort("readmission")
    assert len(wanted.table(EXAMPLES)) == 24
    for table in (EXAMPLES, ITEMS):
        pd.testing.assert_frame_equal(found.table(table), wanted.table(table))


@pytest.mark.parametrize(
    ("table", "old", "new", "said"),
    [
        ("admissions", "dischtime", "left", "admissions.csv has no column 'dischtime'"),
        ("admissions", r"\d\d(\d\d)-(\d\d)-(\d\d)", r"\2/\3/\1", "'admittime' .* four-digit year"),
        ("admissions", r" \d\d:\d\d:\d\d", "", "'admittime' .* not a time"),
        ("prescriptions", r"2150-01-\d\d", "02/01/2150", "'starttime' .* set records.dates"),
        ("admissions", ",101,", ",100,", "several rows with the same 'hadm_id'"),
        ("admissions", ",101,", ",,", "a row with no 'hadm_id'"),
        ("patients", ",50,", ",fifty,", "'anchor_age' .* not a number, in row 1 "),
        ("patients", ",F,", ",2,", "'gender' .* one of F, M"),
        ("diagnoses_icd", "0389", "42", "'icd_code' .* leading zeros"),
        ("patients", r"(?s)\n.*", "\n", r"no admission to study \(the main loss: of no listed patient\)"),
        ("admissions", r"(?s)\n.*", "\n", r"no admission to study \(none were read\)"),
    ],
)
def test_a_bad_table_is_refused_without_quoting_it(mimic, tmp_path, table, old, new, said):
    edit(mimic / f"{table}.csv", old, new)
    with pytest.raises(UserError, match=said) as refused:
        Stages(tmp_path, records=mimic)
    assert "2150" not in str(refused.value).replace(str(tmp_path), "")


def test_mimics_repeated_rows_and_placeholders(mimic):
    edit(mimic / "patients.csv", ",F,,", ",F,1900-01-01,")
    edit(mimic / "admissions.csv", r"(?m)^(\d+,101,.*\n)", r"\1\1\1")
    found = Study(mimic)
    assert (len(found.records.admissions), found.records.patients["death"].count()) == (24, 0)
    assert found.removed("rows of admissions") == {"identical to an earlier row": 2}
    assert found.removed("dates of death") == {}


def test_a_chart_value_with_a_mark_for_thousands(tmp_path):
    glucose = 220621
    stay = admission(0, 2, charts=[(0.5, 0.5, glucose, 1200), (0.6, 0.6, glucose, 98.5)])
    edit(write_mimic(tmp_path, [stay]) / "chartevents.csv", "1200", '"1,200"')
    assert Study(tmp_path).charts[0]["value"].tolist() == [1200, 98.5]


def test_a_missing_table(mimic):
    (mimic / "icustays.csv").unlink()
    assert "has no table 'icustays'" in refusal("inspect", "records", mimic)


def test_a_truncated_gzip(mimic):
    (path,) = gzipped_and_deeper(mimic).rglob("PRESCRIPTIONS*")
    path.write_bytes(path.read_bytes()[:-20])
    assert "PRESCRIPTIONS.CSV.gz cannot be read" in refusal("inspect", "records", mimic)


def test_a_folder_of_something_else(tmp_path):
    (tmp_path / "notes.pdf").write_text("notes")
    assert "holds no records that trialvec knows" in refusal("inspect", "records", tmp_path)


@pytest.mark.parametrize(
    ("stays", "outcome", "reason"),
    [
        (STAYS[:4], "los", "los needs 11 patients, and has fewer (no rule left out many)"),
        (
            [stay | {"to": "HOSPICE"} for stay in STAYS],
            "readmission",
            "readmission needs 11 patients, and has fewer (the main loss: discharged to a hospice)",
        ),
        (
            STAYS[::2],
            "readmission",
            "readmission needs 5 patients with a positive stay, and has fewer (no rule left out many)",
        ),
    ],
)
def test_too_few_is_a_skip_with_its_reason(tmp_path, stays, outcome, reason):
    stages = Stages(tmp_path, records=write_mimic(tmp_path / "mimic", stays))
    assert stages.cohort(outcome).record.skipped == reason


def test_records_with_no_text_at_all(tmp_path):
    stays = [admission(0, 2, patient) for patient in range(11)]
    cohort = Stages(tmp_path, records=write_mimic(tmp_path / "mimic", stays)).cohort("los", joined=True)
    assert (len(cohort.table(EXAMPLES)), len(cohort.table(TEXTS)), cohort.summary()["fields"]) == (11, 0, [])


@pytest.fixture
def uci(tmp_path):
    usual = dict.fromkeys(DRUGS, "No") | {"patient_nbr": 7, "race": "?", "gender": "Male", "age": "[60-70)"}
    usual |= {"admission_type_id": 6, "admission_source_id": 7, "discharge_disposition_id": 1}
    usual |= {"time_in_hospital": 3, "payer_code": "MC", "num_procedures": 2, "diag_2": "?", "diag_3": "?"}
    rows = [
        {"encounter_id": 100, "diag_1": "V57", "readmitted": ">30"},
        {"encounter_id": 99, "diag_1": "250.1", "readmitted": "<30", "insulin": "Up"},
        {"encounter_id": 5, "diag_1": "38.0", "readmitted": "NO", "discharge_disposition_id": 13},
        {"encounter_id": 200, "diag_1": "38", "readmitted": "NO", "discharge_disposition_id": 11},
    ]
    pd.DataFrame(usual | row for row in rows).to_csv(tmp_path / "stays.csv", index=False)
    return tmp_path / "stays.csv"


def test_uci_history_is_every_encounter_with_a_lower_id(uci):
    titles = pd.DataFrame(
        {"code": ["038", "2501", "V57"], "version": 9, "title": ["Sepsis", "Ketosis", "Rehab"]}
    )
    found = Study(uci, titles)
    assert found.column("readmission", "label") == [1, 0]
    assert found.column("readmission", "died") == [False, False]
    assert found.column("readmission", "previous_procedures") == [2, 4]
    assert found.column("readmission", "drugs") == [[(0, "insulin")], None]
    assert found.column("readmission", "previous_diagnoses") == [
        [(0, "Sepsis")],
        [(0, "Ketosis"), (1, "Sepsis")],
    ]
    assert found.records.admissions["age_group"].isna().all()


def test_uci_needs_a_vocabulary_whose_codes_are_whole(uci, tmp_path):
    with pytest.raises(UserError, match=r"no titles; set vocabulary"):
        Stages(tmp_path, records=uci)
    (tmp_path / "titles.csv").write_text("code,title\n38,Sepsis\n")
    with pytest.raises(UserError, match="leading zeros"):
        Stages(tmp_path, records=uci, vocabulary=tmp_path / "titles.csv")


def test_a_uci_code_that_a_spreadsheet_respelled_is_refused(uci):
    edit(uci, r"250\.1", "2.50E+02")
    with pytest.raises(UserError, match="'diag_1' has a value that is not an ICD-9 code"):
        Study(uci)


def test_a_uci_disposition_with_no_meaning_is_refused(uci):
    edit(uci, ",13,", ",41,")
    with pytest.raises(UserError, match="'discharge_disposition_id' has a value that"):
        Study(uci)


def test_uci_with_no_rows(uci, tmp_path):
    edit(uci, r"(?s)\n.*", "\n")
    (tmp_path / "titles.csv").write_text("code,title\n038,Sepsis\n")
    with pytest.raises(UserError, match="no admission to study"):
        Stages(tmp_path, records=uci, vocabulary=tmp_path / "titles.csv")
