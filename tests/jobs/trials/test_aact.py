"""An AACT export that has been through a database, a data frame or a spreadsheet."""

from datetime import date

import pandas as pd
import pytest

from tests.support.registry import measure, run_stage, study, write_aact
from trialvec.runtime.errors import UserError
from trialvec.study.tables import ENROLMENT

ARMS = {"Treated": 6, "Control": 4, "Total": 10}
SEX = measure("Sex", (("Female", ""), 4, 3, 7), (("Male", ""), 2, 1, ""))
COUNTS = [["NCT1", "female", 7], ["NCT1", "male", 3]]


@pytest.fixture
def export(tmp_path):
    days = {"NCT1": "2021-12-31", "NCT2": "2022-01-02"}
    trials = [study(ARMS, SEX, nct_id=name, studyFirstSubmitDate=day) for name, day in days.items()]
    folder = write_aact(tmp_path, trials)

    def changed(change, *tables):
        for path in [folder / f"{table}.txt" for table in tables] or folder.iterdir():
            rows = pd.read_csv(path, sep="|", dtype=str, keep_default_na=False)
            change(rows).to_csv(path, sep="|", index=False)
        return folder

    return changed


def counts(table):
    return table[["nct_id", "group", "count"]].to_numpy().tolist()


@pytest.fixture
def before_2022(read):
    return lambda folder: counts(read(folder, filtered=True, until=date(2022, 1, 1)).table)


@pytest.mark.parametrize("missing", ["\\N", "NULL", "NA", "<NA>", ".", "?", "-"])
def test_missing_values_in_any_spelling(export, before_2022, missing):
    assert before_2022(export(lambda rows: rows.replace({"": missing, "2022-01-02": missing}))) == COUNTS


@pytest.mark.parametrize(
    "days", [("12/31/2021", "01/02/2022"), ("31DEC2021", "1900-01-01"), ("20211231", "")]
)
def test_dates_in_any_spelling(export, before_2022, days):
    assert before_2022(export(lambda rows: rows.assign(study_first_submitted_date=days), "studies")) == COUNTS


def test_dates_that_can_mean_two_days_are_refused(export, before_2022):
    with pytest.raises(UserError, match="day first or month first; write them"):
        before_2022(export(lambda rows: rows.assign(study_first_submitted_date="01/02/2021"), "studies"))


def test_identical_rows_count_once_and_are_reported(export, tmp_path):
    folder = export(lambda rows: pd.concat([rows := rows.assign(id=rows.index), rows[1:5]]))
    done = run_stage(tmp_path, "trials", {"trials": folder}, until="2022-01-01", labels={})
    assert counts(done.table(ENROLMENT)) == COUNTS
    assert [note[-3:] for note in done.summary()["notes"] if "identical" in note] == [" 1.", " 4."]


def test_two_rows_of_a_study_that_differ_are_refused(export, before_2022):
    with pytest.raises(UserError, match="same 'nct_id' that differ"):
        before_2022(export(lambda rows: rows.assign(nct_id="NCT1"), "studies"))
