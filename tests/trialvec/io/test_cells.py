from datetime import datetime

import pyarrow as pa
import pytest

from tests.support.product import files_at
from trialvec.io import cells, columns
from trialvec.io.typed import Tables
from trialvec.runtime.errors import UserError


@pytest.fixture
def read(tmp_path):
    def read(kind, *values, order=None, zone=None):
        (tmp_path / "t.csv").write_text("\n".join(["id|cell", *(f"1|{value}" for value in values)]))
        (file,) = files_at(tmp_path / "t.csv", tmp_path).all
        return Tables(order, zone).read(file, id=("id", columns.TEXT), cell=("cell", kind))["cell"].tolist()

    return read


def test_a_time_however_it_is_spelled(read):
    spellings = [
        *("2024-03-14T14:05:00Z", "2024-03-14 14:05:00.0000000", "2024-03-14 15:05:00+01", "2024/3/14 14:05"),
        *("20240314 14:05", "14 March 2024 14:05", "Mar 14, 2024 2:05 PM", "14MAR2024:14:05:00"),
        *("3/14/2024 2:05:00pm", "03-14-2024 14:05"),
    ]
    assert read(columns.TIME_OF_DAY, *spellings, zone="UTC") == [datetime(2024, 3, 14, 14, 5)] * len(
        spellings
    )


def test_the_order_of_day_and_month_comes_from_the_file_or_the_setting(read):
    assert read(columns.DAY, "01.02.2024", "13.02.2024")[0] == datetime(2024, 2, 1)
    assert read(columns.DAY, "1/2/2024", "2/13/2024")[0] == datetime(2024, 1, 2)
    assert read(columns.DAY, "1/2/2024", order="day-first") == [datetime(2024, 2, 1)]
    assert read(columns.DAY, "2/2/2024") == [datetime(2024, 2, 2)]
    with pytest.raises(UserError, match=r"set records\.dates to day-first or month-first"):
        read(columns.DAY, "2024-01-30", "1/2/2024")


@pytest.mark.parametrize("bad", ["2/13/2024", "14/2/24", "45123", "102345", "2024-02-30", "2024", "today"])
def test_what_is_no_date_is_told_by_its_row(read, bad):
    with pytest.raises(UserError, match=r"column 'cell' .* in row 3 under") as refused:
        read(columns.DAY, "13/2/2024", "", bad, "1/2/2024")
    assert f" {bad}" not in str(refused.value)


def test_numbers_and_ids(read):
    assert read(columns.NUMBER, "70,5", "7.05E+01", "\uff17\uff10.5") == [70.5] * 3
    assert read(columns.WHOLE, "10,006", "10.006", "10 006", "10006.0", "10.006,00", "010006") == [10006] * 6
    assert cells.ids(pa.array(["mrn-007", "1.2.3", "0"])).to_pylist() == ["MRN-007", "1.2.3", "0"]
    with pytest.raises(UserError, match="all its digits"):
        read(columns.WHOLE, "1.23457E+11")


def test_codes_keep_or_get_back_their_leading_zeros(read):
    assert read(columns.DIAGNOSIS, "0389", "038.9", "38.9", "38,9", "'0389'", '="0389"') == ["0389"] * 6
    assert read(columns.DIAGNOSIS, "8.45", "e11.9", "4019.0") == ["00845", "E119", "4019"]
    assert read(columns.PROCEDURE, "0.66", "39.95") == ["0066", "3995"]
    with pytest.raises(UserError, match="leading zeros"):
        read(columns.PROCEDURE, "3995", "66")
