import pytest

from tests.support.product import in_process, refusal
from tests.support.registry import measure, run_stage, study, write_aact, write_json
from trialvec.runtime.errors import UserError
from trialvec.study.tables import ATTRITION, ENROLMENT, UNKNOWN_LABELS

RACE = measure("Race", ("White", 7), ("Xhosa", 2), ("Yao", 1))
STUDIES = [
    study(10, RACE, nct_id="NCT1", studyFirstSubmitDate="2021-12-31"),
    study(10, RACE, nct_id="NCT2", studyFirstSubmitDate="2022-01-01"),
    study(10, RACE, nct_id="NCT3", overallStatus="TERMINATED"),
    study(10, RACE, nct_id="NCT4", kind="OBSERVATIONAL"),
    study(10, nct_id="NCT5"),
]


@pytest.mark.parametrize("write", [write_json, write_aact])
def test_completed_interventional_trials_before_the_date_are_kept(write, tmp_path):
    paths = {"trials": write(tmp_path, STUDIES)}
    done = run_stage(tmp_path, "trials", paths, until="2022-01-01", labels={"xhosa": "black"})
    assert done.table(ENROLMENT).to_numpy().tolist() == [
        ["NCT1", "race", "white", 7, 10],
        ["NCT1", "race", "black", 2, 10],
    ]
    assert done.table(UNKNOWN_LABELS).to_numpy().tolist() == [["race", "Yao", 1]]
    assert done.table(ATTRITION).query("subject == 'trials'")[["rule", "left"]].to_numpy().tolist() == [
        ["read", 5],
        ["not interventional", 4],
        ["not completed", 3],
        ["no date of first submission", 3],
        ["first submitted on or after 2022-01-01", 2],
        ["no counts of any attribute", 1],
    ]
    assert done.summary()["trials"] == 1


def test_a_plain_table_says_that_it_was_not_filtered(tmp_path):
    (tmp_path / "t.csv").write_text("nct_id,attribute,label,count\nNCT1,sex,Female,3\n")
    summary = run_stage(
        tmp_path, "trials", {"trials": tmp_path / "t.csv"}, until="1990-01-01", labels={}
    ).summary()
    assert (summary["source"], summary["trials"]) == ("plain table", 1)
    assert "not filtered" in summary["notes"][0]


def test_no_trial_left_says_why(tmp_path):
    with pytest.raises(UserError, match="3 first submitted on or after 2000-01-01"):
        run_stage(
            tmp_path, "trials", {"trials": write_json(tmp_path, STUDIES)}, until="2000-01-01", labels={}
        )


def test_of_two_copies_of_a_trial_the_later_is_read(read, tmp_path):
    copies = [
        study(10, measure("Sex", ("Female", n), ("Male", 10 - n)), lastUpdateSubmitDate=day)
        for n, day in ((7, "2020-01-01"), (6, "2019-01-01"))
    ]
    assert read(write_json(tmp_path, copies)).table["count"].tolist() == [7, 3]


def test_an_export_that_lacks_a_table_is_refused(read, tmp_path):
    export = write_aact(tmp_path, STUDIES)
    (export / "result_groups.txt").unlink()
    with pytest.raises(UserError, match="no table 'result_groups'"):
        read(export)


def test_inspect_applies_no_filter_and_explains_a_trial(tmp_path):
    path = write_json(tmp_path, STUDIES)
    assert in_process("inspect", "trials", path, "--csv").splitlines() == [
        "nct_id,attribute,group,count",
        *(f"NCT{n},race,white,7" for n in (1, 2, 3, 4)),
    ]
    assert "race 'Xhosa': 4" in in_process("inspect", "trials", path)
    shown = in_process("inspect", "trials", path, "--trial", "nct3")
    assert "race: white 7, black unknown" in shown
    assert "'Xhosa' [BG000=2]: 2 -> no rule knows this label" in shown
    assert "has no trial NCT9" in refusal("inspect", "trials", path, "--trial", "NCT9")
