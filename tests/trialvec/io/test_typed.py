from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from tests.support.product import files_at
from trialvec.io import columns
from trialvec.io.typed import Tables
from trialvec.runtime.errors import UserError


@pytest.fixture
def read(tmp_path):
    def read(kind, values, tables=None, name="t.csv"):
        frame, path = pd.DataFrame({"row": range(len(values)), "cell": values}), tmp_path / name
        frame.to_csv(path, index=False) if name.endswith("csv") else frame.to_parquet(path)
        (file,) = files_at(path, tmp_path).all
        return (tables or Tables()).read(file, row=("row", columns.TEXT), cell=("cell", kind))["cell"]

    return read


@pytest.mark.parametrize("kind", [columns.MOMENT, columns.TIME_OF_DAY, columns.DAY])
def test_placeholders_are_missing(read, kind):
    none = [
        *("1900-01-01", "2099-12-31 00:00", "9999-12-31T23:59:59Z", "1899-12-30", "0001-01-01", "1753-01-01"),
        *(
            "1970-01-01 00:00:00",
            "2079-06-06",
            "2045-12-31",
            "0000-00-00 00:00:00",
            "1/0/1900",
            "99999999",
            "31DEC4712",
        ),
    ]
    assert read(kind, ["2023-05-01 10:00", *none]).notna().tolist() == [True] + [False] * len(none)


@pytest.mark.parametrize(
    ("kind", "days"),
    [
        (columns.MOMENT, ["2100-01-01", "2104-03-02", "2199-12-31", "2200-01-01", "2208-07-01"]),
        (columns.BIRTH, ["1970-01-01", "1960-01-01", "1898-04-04"]),
        (columns.SHIFTED_BIRTH, ["1800-07-02", "1899-12-30", "1900-01-01"]),
    ],
)
def test_shifted_dates_and_births_are_true(read, kind, days):
    assert read(kind, days).tolist() == list(map(datetime.fromisoformat, days))


def test_parquets_zones_are_put_on_one_clock(read):
    instant, tables = pd.to_datetime(["2024-07-01 03:30Z"]), Tables()
    for zone in ("America/St_Johns", "UTC", "Asia/Kathmandu"):
        found = read(columns.MOMENT, instant.tz_convert(zone), tables, "t.parquet")
        assert found.tolist() == [datetime(2024, 7, 1, 1, 0)]


def test_a_column_of_midnights_is_of_dates_whatever_its_zone(read):
    days = pd.to_datetime(["2024-07-01", "2024-07-02"], utc=True)
    found = read(columns.MOMENT, days, Tables(zone="America/Chicago"), "t.parquet")
    assert found.tolist() == [datetime(2024, 7, 1), datetime(2024, 7, 2)]


@pytest.mark.parametrize("kind", [columns.ID, columns.WHOLE])
def test_ids_that_lost_digits_are_refused(read, kind):
    assert read(kind, np.float32([16_777_215, 7]), name="t.parquet").astype(int).tolist() == [16_777_215, 7]
    for floats in (np.float32([7, 40_500_001]), np.float64([7, 2**53 + 1])):
        with pytest.raises(UserError, match="all its digits, in row 2 "):
            read(kind, floats, name="t.parquet")
    for text in ("1.23E+11", "1E+11", "4.05e7", "9007199254740992.0"):
        with pytest.raises(UserError, match="all its digits"):
            read(kind, [text])


@pytest.mark.parametrize("order", [1, -1])
def test_ids_that_were_rounded_before_they_were_saved(read, order):
    whole, tables = np.arange(40_500_001, 40_500_201), Tables()
    first, second = (whole, whole.astype(np.float32).astype(int))[::order]
    read(columns.ID, first, tables)
    read(columns.ID, first[::3], tables)
    with pytest.raises(UserError, match="lost their last digits"):
        read(columns.ID, second, tables)


def test_the_other_cells_tell_what_a_mark_means(read):
    assert read(columns.NUMBER, ["1,200", "98.6"])[0] == 1200
    assert read(columns.NUMBER, ["1.200", "98,6"])[0] == 1200
    assert read(columns.NUMBER, ["7,400", "98,6"])[0] == 7.4
    assert read(columns.NUMBER, ["7.400", "98"])[0] == 7.4
    assert read(columns.NUMBER, ["1,200.5", "1 200", "-0.5"]).tolist() == [1200.5, 1200, -0.5]
    with pytest.raises(UserError, match="for thousands or for decimals"):
        read(columns.NUMBER, ["1,200", "98"])


def test_a_placeholder_year_of_birth(read):
    years = read(columns.BIRTH_YEAR, ["1970", "1900", "9999", "0", "NA", "1960.0"])
    assert years.dropna().tolist() == [1970, 1960]


def test_a_long_series_of_ids_is_whole(read):
    tables = Tables()
    for count in (200, 8_000, 18_000):
        assert len(read(columns.WHOLE, np.arange(count) + 40_000_000, tables)) == count


def test_a_category_of_procedures_has_two_digits_where_zeros_were_kept(read):
    assert read(columns.PROCEDURE, ["00", "0001", "47"]).tolist() == ["00", "0001", "47"]
    for kind, codes in ((columns.PROCEDURE, ["3995", "34"]), (columns.DIAGNOSIS, ["0389", "42"])):
        with pytest.raises(UserError, match="leading zeros"):
            read(kind, codes)
