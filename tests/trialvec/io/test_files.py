import gzip
import shutil
import zipfile

import pytest

from tests.support.product import files_at
from trialvec.io.delimited import read_table
from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import open_store


def folder(top, *names):
    for name in names:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(name)
    return files_at(top, top)


def archive(top, members):
    (top / "scratch").mkdir()
    with zipfile.ZipFile(top / "all.zip", "w") as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return top / "all.zip", top / "scratch"


def test_a_table_is_found_at_any_depth_in_any_case(tmp_path):
    files = folder(tmp_path, "a/hosp/ADMISSIONS.csv.gz", "a/hosp/ADMISSIONS.csv", "._patients.csv")
    assert files.require("admissions").name.endswith("ADMISSIONS.csv")
    with pytest.raises(UserError, match="no table 'patients'"):
        files.require("patients")


def test_two_tables_of_one_name_are_refused(tmp_path):
    with pytest.raises(UserError, match="both"):
        folder(tmp_path, "v1/patients.csv", "v2/patients.csv").find("patients")


def test_a_lone_file_needs_no_particular_name(tmp_path):
    assert folder(tmp_path, "mine.csv", "SOURCE.md").table("links", "XML").stem == "mine"
    with pytest.raises(UserError, match="neither a table 'links' nor XML"):
        folder(tmp_path, "second.csv").table("links", "XML")


def test_a_lone_file_may_be_numbered(tmp_path):
    assert folder(tmp_path, "links_2024.csv", "SOURCE.md").find("links") is None
    with pytest.raises(UserError, match=r"links_2024\.csv seems to be the table 'links'"):
        folder(tmp_path, "other.csv").find("links")


def test_a_zip_is_the_folder_that_it_holds(tmp_path):
    members = {"./top/b.csv.gz": gzip.compress(b"two"), "a.csv": "one", "__MACOSX/a.csv": ""}
    files = files_at(*archive(tmp_path, members))
    for stem, content in (("a", b"one"), ("b", b"two")):
        with files.require(stem).open() as arrow, files.require(stem).stream() as python:
            assert arrow.read() == python.read() == content


def test_a_members_name_never_decides_where_it_is_written(tmp_path):
    path, scratch = archive(tmp_path, {"../up.csv": "x", f"{tmp_path}/absolute.csv": "y", "plain.csv": "z"})
    assert {file.path().parent for file in files_at(path, scratch).all} == {scratch}
    assert {found.name for found in tmp_path.iterdir()} == {"all.zip", "scratch"}


def test_a_member_too_large_for_the_disk_is_refused(tmp_path, monkeypatch):
    full = shutil.disk_usage(tmp_path)._replace(free=10)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(UserError, match="TMPDIR"):
        files_at(*archive(tmp_path, {"a.csv": "x" * 11})).all[0].path()


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-30], lambda whole: whole.replace(b"content", b"CONTENT")]
)
def test_a_damaged_zip_is_named(tmp_path, damage):
    path, scratch = archive(tmp_path, {"a.csv": "content"})
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=r"all\.zip cannot be read"):
        files_at(path, scratch).all[0].path()


def test_releasing_a_file_removes_a_downloaded_copy_and_never_the_users_own(tmp_path, bucket):
    open_store(bucket).create("papers/a.xml", b"text")
    (remote,), (own,) = files_at(f"{bucket}/papers", tmp_path).all, folder(tmp_path / "own", "a.xml").all
    paths = [file.path() for file in (remote, own)]
    remote.release()
    own.release()
    assert [path.exists() for path in paths] == [False, True]


def tables(top, texts):
    for name, text in texts.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    return read_table(files_at(top, top).require("stays"), ["id", "day"])["id"].tolist()


@pytest.mark.parametrize(
    "names",
    [
        *(
            ("stays.csv", other)
            for other in ("stays_2.csv", "Stays (1).tsv", "stays-part2.csv", "stays.csv.1")
        ),
        *(("stays.csv", other) for other in ("stays_north.csv", "more_stays.csv", "stays/2024.csv")),
        ("stays_2023.csv", "stays_2024.csv"),
    ],
)
def test_a_table_in_several_files_is_refused(tmp_path, names):
    with pytest.raises(UserError, match=r"both .* put them in a folder 'stays'"):
        tables(tmp_path, dict.fromkeys(names, "id,day\n1,2\n"))


def test_a_namesake_with_other_columns_is_another_table(tmp_path):
    assert tables(tmp_path, {"stays.csv": "id,day\n1,2", "stays_notes.csv": "id,note\n3,4"}) == ["1"]


@pytest.mark.parametrize("first", ["stays.csv", "2023.csv"])
def test_a_folder_with_a_tables_name_is_that_table(tmp_path, first):
    parts = {f"stays/{first}": "id,day\n1,2", "stays/stays_2.tsv": "Export\nDay\tID\n4\t3"}
    assert tables(tmp_path, parts) == ["1", "3"]
    with pytest.raises(UserError, match=r"stays_3\.csv has other columns"):
        tables(tmp_path, {"stays/stays_3.csv": "id,day,died\n5,6,yes"})


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["a.xlsx", "b.xlsx", "README.txt"], "an Excel workbook"),
        (["stays.sas7bdat", "other.csv"], "a SAS data set"),
        (["stays.csv", "stays_2.xls"], "an Excel workbook"),
        (["stays.csv.bz2", "other.csv"], "an archive"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, names, said):
    with pytest.raises(UserError, match=said):
        tables(tmp_path, dict.fromkeys(names, "id,day\n"))
