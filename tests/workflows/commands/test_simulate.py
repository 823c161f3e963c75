import pandas as pd
import pytest

from tests.support.product import in_process, refusal


def test_the_options_reach_the_files_and_a_users_file_stays(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    in_process("simulate", tmp_path, "--patients=30", "--trials=7", "--effect=0", "--seed=3", "--mimic=III")
    folders = {"documents", "records", "trials", "vocabulary"}
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", *folders}
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert len(pd.read_csv(tmp_path / "records" / "PATIENTS.csv.gz")) == 30
    assert len(pd.read_csv(tmp_path / "trials" / "studies.txt", sep="|")) == 7


def test_a_folder_that_exists_is_never_written_to(tmp_path):
    mine = tmp_path / "records" / "patients.csv"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert f"{mine.parent} already exists" in refusal("simulate", tmp_path)
    assert sorted(tmp_path.rglob("*")) == [mine.parent, mine]


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    mine = tmp_path / "mine"
    mine.write_text("mine")
    assert f"{mine} cannot be written" in refusal("simulate", mine)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("option", ["--patients=0", "--trials=10000000", "--effect=nan", "--mimic=v"])
def test_a_bad_option_is_named_before_anything_is_written(tmp_path, option):
    assert option.split("=")[0] in refusal("simulate", tmp_path / "new", option)
    assert not (tmp_path / "new").exists()
