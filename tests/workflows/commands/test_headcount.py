import pytest

from tests.support.hospital import count, write_hospital


@pytest.mark.parametrize("deaths", [0, 3])
def test_count_warns_where_the_records_show_no_deaths(deaths, tmp_path):
    write_hospital(tmp_path / "hospital", {"white": (30, 12, deaths), "black": (30, 12, 0)})
    printed = count(tmp_path / "hospital", tmp_path / "store")
    assert ("No deaths are known from these records" in printed) == (deaths == 0)
