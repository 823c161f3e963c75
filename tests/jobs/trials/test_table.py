import pytest

from trialvec.runtime.errors import UserError


@pytest.fixture
def counts(read, tmp_path):
    def counts(*rows):
        path = tmp_path / "mine.csv"
        path.write_text("\n".join(["nct_id;attribute;label;count", *rows]), encoding="utf-8")
        return {
            group: (n, total) for group, n, total in read(path).table[["group", "count", "total"]].to_numpy()
        }

    return counts


def test_another_attribute_tells_the_size_and_so_the_zeros(counts):
    found = counts("N1;race;White;8", "N1;race;Asian;2", "n1;Sex;Female;10")
    assert (found["black"], found["male"]) == ((0, 10), (0, 10))


def test_a_list_of_some_races_keeps_its_counts_and_rules_nothing_out(counts):
    found = counts("N1;race;White;5", "N1;sex;Female;7", "N1;sex;Male;3")
    assert found == {"white": (5, 10), "female": (7, 10), "male": (3, 10)}


def test_one_attribute_alone_rules_nothing_out(counts):
    assert counts("N1;race;White;238", "N1;race;Black;35") == {"white": (238, 273), "black": (35, 273)}


def test_races_that_overlap_do_not_enlarge_the_trial(counts):
    found = counts("N1;race;White;9", "N1;race;Black;2", "N1;sex;Female;7", "N1;sex;Male;3")
    assert found["black"] == (2, 10)
    assert "asian" not in found


def test_a_repeated_label_may_be_an_arm_or_a_copy_so_is_left_out(counts):
    assert counts("N1;sex;Female;7", "N1;sex;female;7", "N1;race;White;7").keys() == {"white"}


@pytest.mark.parametrize(
    "cell", ["1137", "1,137", "1.137", "1 137", "1'137", "1137.0", "1.137,00", "1.137E+03"]
)
def test_numbers_as_people_write_them(counts, cell):
    assert counts(f"N1;race;White;{cell}", "N1;race;Black;8")["white"][0] == 1137


@pytest.mark.parametrize("cell", ["", "NA", "\\N", "<NA>", "?", "-", ".", "12.5"])
def test_what_is_no_count_stays_unknown(counts, cell):
    assert counts(f"N1;race;White;{cell}", "N1;race;Black;8").keys() == {"black"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("N1;race;White;-3", "the count '-3'"),
        ("N1;race;White;many", "the count 'many'"),
        ("N1;race;White;5.000", "two ways"),
        ("N1;rase;White;3", "the attribute 'rase'"),
        (";race;White;3", "no nct_id"),
    ],
)
def test_bad_rows_are_named(counts, row, message):
    with pytest.raises(UserError, match=f"mine.csv.*{message}"):
        counts(row)


def test_an_identical_row_counts_once(counts):
    assert counts("N1;sex;Female;7", "N1;sex;Male;3", "N1;sex;Female;7") == {
        "female": (7, 10),
        "male": (3, 10),
    }


@pytest.mark.parametrize("missing", ["\\N", "<NA>", "?", "-", "."])
def test_a_missing_label_is_unknown_however_it_is_spelled(counts, missing):
    assert counts(f"N1;race;{missing};5", "N1;race;Black;8") == counts("N1;race;Unknown;5", "N1;race;Black;8")


def test_two_kinds_of_unknown_are_not_one_label_twice(counts):
    found = counts("N1;race;Black;8", "N1;race;Unknown;2", "N1;race;N/A;2", "N1;race;.;1")
    assert found["black"][0] == 8
