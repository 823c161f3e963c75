import pytest

from tests.support.product import files_at
from trialvec.io.delimited import read_table
from trialvec.runtime.errors import UserError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_text(text)
        return read_table(files_at(tmp_path / "t.csv", tmp_path).all[0], ["id"])["id"].tolist()

    return read


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("later", ['"I fell"', 'height 5 ft 6"', "no quote"])
def test_a_stray_quote_in_any_column_is_refused(read, separator, place, later):
    rows = [["id", "day"], *([str(n), "2020-01-01"] for n in range(6))]
    for row, remark in zip(rows, ["remark", "a", '"my secret', "b", "c", later, "d"], strict=True):
        row.insert(place, remark)
    with pytest.raises(UserError, match=r"quote|cells") as refused:
        read("".join(separator.join(row) + "\n" for row in rows))
    assert "secret" not in str(refused.value)


def test_prose_with_commas_and_line_breaks_is_no_stray_quote(read):
    assert read('id,text\n1,"Aims\nIn 2001, we began\nThen, we ended"\n2,b') == ["1", "2"]


@pytest.mark.parametrize(
    ("usual", "cut"),
    [("2020-01-15", "2020-01-1"), ("Emergency", "Emerg"), ('"a, b"', '"a, x'), ("40512", "405")],
)
def test_a_file_cut_inside_its_last_cell(read, usual, cut):
    rows = "id,last\n" + "".join(f"{n},{usual}\n" for n in range(30))
    assert len(read(f"{rows}30,{usual}")) == 31
    with pytest.raises(UserError, match="cut short"):
        read(f"{rows}30,{cut}")


def test_a_small_last_number_is_not_cut(read):
    assert len(read("id,count\n" + "".join(f"{n},{n % 15 * 13}\n" for n in range(30)) + "30,1")) == 31
