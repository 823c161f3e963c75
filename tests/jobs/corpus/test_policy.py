import csv
import json
from fractions import Fraction

import pytest

from tests.support.product import in_process
from trialvec.settings.policy import Policy
from trialvec_jobs.corpus.policy import measure, repeats, step_names
from trialvec_jobs.corpus.weights import bins

GENDER = Policy(
    measure="count",
    steps=[{"up_to": edge, "repeats": times} for edge, times in ((0, 0), (10, 1), (100, 10), (None, 20))],
)


def given(policy, target, reference):
    return repeats(policy, measure(policy.measure, target, reference))


@pytest.mark.parametrize(
    ("black", "white", "times"),
    [
        (35, 238, 4),  # NCT01224678, the race paper's example
        (0, 0, 0),
        (0, 50, 0),
        (3, 30, 1),
        (10**17 + 1, 10**18, 4),  # as floats, this is 0.1
        (1, 5, 4),
        (2, 5, 8),
        (79, 100, 10),
        (4, 5, 20),
        (1, 0, 20),
    ],
)
def test_the_race_policy_at_its_edges(black, white, times):
    assert given(Policy(), black, white) == times


def test_the_gender_policy():
    assert [given(GENDER, women, 0) for women in (0, 1, 10, 11, 100, 101)] == [0, 1, 1, 10, 10, 20]


def test_linear_and_logarithmic_rules():
    linear = Policy(measure="share", rule="linear", scale=15)
    assert [given(linear, *counts) for counts in ((0, 9), (1, 14), (1, 15), (1, 1), (5, 0))] == [
        0,
        1,
        0,
        7,
        15,
    ]
    log = Policy(measure="count", rule="log", scale=3)
    assert [given(log, count, 0) for count in (0, 1, 2, 3, 20, 21)] == [0, 0, 0, 3, 6, 9]
    assert given(Policy(rule="linear", most=30), 1, 0) == given(Policy(rule="linear", most=30), 500, 1) == 30


def test_steps_are_named_by_their_edges():
    names = ["x = 0", "0 < x ≤ 0.1", "0.1 < x ≤ 0.2", "0.2 < x ≤ 0.4", "0.4 < x < 0.8", "0.8 ≤ x"]
    assert step_names(Policy()) == names


@pytest.mark.parametrize("kind", ["ratio", "share"])
def test_table_2_by_the_stated_rule(data, kind):
    expected = json.loads((data / "expected" / "table2.json").read_text())["stated_rule"][kind]["trials"]
    with (data / "paper-race" / "links.tsv").open() as file:
        rows = {row["nctid"]: row for row in csv.DictReader(file, delimiter="\t")}
    trials = [measure(kind, Fraction(row["black"]), Fraction(row["white"])) for row in rows.values()]
    assert bins(Policy(measure=kind), trials, [])["trials"].tolist() == expected


def test_the_papers_example_from_its_raw_baseline_table(data):
    printed = in_process("inspect", "trials", data / "aact" / "aact.zip", "--csv")
    counts = {
        group: int(n) for trial, _, group, n in csv.reader(printed.splitlines()) if trial == "NCT01224678"
    }
    assert (counts["white"], counts["black"]) == (238, 35)
    assert given(Policy(), counts["black"], counts["white"]) == 4
