import gzip
from datetime import datetime
from decimal import Decimal

import pandas as pd
import pytest

from tests.support.product import files_at
from trialvec.io import delimited
from trialvec.runtime.errors import UserError

ROWS = [["007", ""], ["8", "a, b; é"]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", columns=("code", ("long_title", "title")), optional=()):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (file,) = files_at(tmp_path / name, tmp_path).all
        return delimited.read_table(file, columns, optional).to_numpy().tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        'code,long_title\n007,NA\n8,"a, b; é"\n',
        'code;long_title\r\n007;NA\r\n8;"a, b; é"',
        "code\tlong_title\r007\tNA\r8\ta, b; é\r",
        "\ufeffCODE|Long Title\n 007 |NA\n8|a, b; é\n",
        'Codes, as of May\n\ncode,title\n\n007,NA\n,\n8,"a, b; é"\n,,,\n \n',
        'sep=;\nextra;title;code\nx;NA;007\ny;"a, b; é";8\n',
        '"code","title",,\n"007","NA",,\n"8","a, b; é",,\n',
    ],
)
def test_a_table_however_it_was_saved(read, text):
    assert read(text) == ROWS
    assert read(gzip.compress(text.encode()), "T.CSV.GZ") == ROWS


def test_parquet_is_read_as_text(read):
    table = pd.DataFrame({"CODE": [12345678901.0, None, None], "Title": [["a", "b"], ["c"], None]})
    assert read(table.to_parquet(), "t.parquet") == [["12345678901", "a, b"], ["", "c"]]
    with pytest.raises(UserError, match="cut short"):
        read(table.to_parquet()[:-9], "t.parquet")


def test_parquet_as_spark_and_databases_type_it(read):
    table = pd.DataFrame({"code": [Decimal("1234.0000000000"), Decimal(0)], "title": datetime(9999, 12, 31)})
    found = read(table.to_parquet(use_deprecated_int96_timestamps=True), "t.parquet")
    assert found == [["1234", "9999-12-31 00:00:00"], ["0", "9999-12-31 00:00:00"]]
    table = pd.DataFrame({"code": [Decimal("250.00")], "title": float(12345678901234567)})
    assert read(table.to_parquet(), "t.parquet") == [["250.00", "1.2345678901234568e+16"]]


def write_parts(top, parts):
    for name, row in parts.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame([row]).to_parquet(top / name)
    return top


@pytest.mark.parametrize(
    "name",
    [
        "part-0000{}-7b1c3f0e-c000.snappy.parquet",
        "20240314_101500_00042_abcde_{}f3c-77aa",
        "part.{}.parquet",
        "data_{}.parquet",
        "0123456789abcdef0123456789abcdef-{}.parquet",
    ],
)
def test_a_folder_of_parts_is_one_table_and_its_partitions_are_columns(tmp_path, name):
    sites = {"St%2FMary": "007", "__HIVE_DEFAULT_PARTITION__": "8"}
    parts = {f"stays/site={site}/{name.format(n)}": {"code": sites[site]} for n, site in enumerate(sites)}
    (write_parts(tmp_path, parts) / "stays/_SUCCESS").touch()
    (whole,) = files_at(f"{tmp_path}/stays/", tmp_path).all
    for file in (whole, files_at(tmp_path, tmp_path).require("stays")):
        found = delimited.read_table(file, ["code", "site"])
        assert found.to_numpy().tolist() == [["007", "St/Mary"], ["8", ""]]


def test_parts_that_are_not_one_table(tmp_path):
    write_parts(tmp_path, {"t/part-0.parquet": {"code": 1}, "t/part-1.parquet": {"name": 2}})
    with pytest.raises(UserError, match=r"part-1\.parquet lacks the other parts' column 'code'"):
        delimited.read_table(files_at(tmp_path, tmp_path).require("t"), ["code"])
    with pytest.raises(UserError, match=r"part-0\.parquet lacks the other parts' column 'name'"):
        delimited.read_table(files_at(tmp_path, tmp_path).require("t"), [], ["name"])
    write_parts(tmp_path, {"t/_delta_log/0.checkpoint.parquet": {"add": 1}})
    with pytest.raises(UserError, match="Delta table"):
        files_at(tmp_path, tmp_path)


def test_an_absent_optional_column_is_empty_and_a_header_alone_is_no_rows(read):
    assert read("code\n1\n", columns=["code"], optional=["year"]) == [["1", ""]]
    assert read("code,title\n") == read("code,title") == []


def test_line_breaks_in_cells_across_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    text = "code,title\n" + "".join(f'{n},"one\ntwo, three"\n' for n in range(50))
    assert read(text) == [[str(n), "one\ntwo, three"] for n in range(50)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("code,name\n1,secret\n", "no column 'long_title'"),
        ("", "no column 'code'"),
        ("code,title,Code\n1,secret,2\n", "two columns 'code'"),
        ("code,title\n1,a\n2,secret,b\n", "row 3 has 3 cells"),
        ('code,title\n"1,secret\n2,b\n', "has 1 cells"),
        ('code,title\n1,"secret\n2,b\n', "a quote opens in row 1"),
        ('code,title,unread\n1,a,"secret\n2,b,c\n', "a quote opens in row 1"),
        ("code,title\n1,sécret\n".encode("cp1252"), "not UTF-8"),
        ("code,title\n1,secret\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_faults_are_named_and_no_row_is_quoted(read, content, message):
    with pytest.raises(UserError, match=f"t.csv.*{message}") as raised:
        read(content)
    assert "cret" not in str(raised.value)


@pytest.mark.parametrize("cut", [4, 5000])
def test_a_gzip_that_is_cut_short(read, cut):
    whole = gzip.compress(b"code,title\n" + b"".join(b"%d,title\n" % n for n in range(60_000)), 1)
    with pytest.raises(UserError, match="cut short"):
        read(whole[:-cut], "t.csv.gz")
