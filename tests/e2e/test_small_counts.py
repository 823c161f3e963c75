"""No count of a group's patients, deaths or events from 1 to 10 is in a run's output, or follows from it."""

import numpy as np
import pandas as pd
import pytest

from tests.support import snooping
from tests.support.hospital import count, planned, run, write_hospital
from trialvec.results import tables

HOSPITALS = 6  # enough that no sum of four numbers gives a secret in all of them by chance


def rare_groups(rng):
    """One group of a few patients, and one with a few events. Each outcome has stays that the other lacks."""
    few = rng.integers(2, 6)
    groups = {
        "white": (rng.integers(110, 150), rng.integers(25, 45), rng.integers(12, 30)),
        "black": (rng.integers(60, 90), rng.integers(15, 30), rng.integers(1, 11)),
        "asian": (rng.integers(20, 40), rng.integers(1, 11), rng.integers(1, 6)),
        "native_american": (few, rng.integers(1, few + 1), rng.integers(1, few + 1)),
    }
    return groups, rng.integers(12, 30)


def rare_deaths(rng):
    """Nothing but a few deaths parts the two outcomes' stays."""
    sizes = {"white": (110, 150), "black": (60, 90)}
    return {
        name: (rng.integers(*size), rng.integers(15, 30), rng.integers(1, 6)) for name, size in sizes.items()
    }, 0


def hospitals(kind, top):
    """Their folders, and the counts that are small in all of them."""
    rng, folders = np.random.default_rng(0), [top / f"hospital-{seed}" for seed in range(HOSPITALS)]
    truths = [write_hospital(folder, *kind(rng), seed) for seed, folder in enumerate(folders)]
    counts = {name: [truth[name] for truth in truths] for name in truths[0]}
    return folders, {name: found for name, found in counts.items() if max(found) <= 10}


@pytest.mark.parametrize("kind", [rare_groups, rare_deaths])
def test_no_small_count_is_shown_or_follows_by_sums_and_differences(kind, tmp_path, caplog):
    caplog.set_level("INFO", "trialvec")
    (folders, secrets), reports = hospitals(kind, tmp_path), []
    for folder in folders:
        printed = run(folder, tmp_path / "store")
        logged = [line for line in caplog.messages if ": done in " not in line]
        reports.append(snooping.numbers(folder / "out", "\n".join([printed, *logged])))
        caplog.clear()

    assert len(secrets) >= 3
    assert snooping.small_ones(reports) == []
    assert snooping.formulas(reports, secrets) == {}
    # The same reader does find what is not hidden.
    black = [tables(folder / "out")["deaths"].set_index("group")["patients"]["black"] for folder in folders]
    assert snooping.formulas(reports, {"black": black})


GROUPS = {"white": (120, 30, 12), "black": (70, 25, 3), "native_american": (1, 1, 1)}


def test_the_threshold_changes_only_the_report_and_1_makes_it_exact(tmp_path):
    write_hospital(tmp_path, GROUPS, short_stays=20)
    usual, exact = (planned(tmp_path, tmp_path / "store", *sets) for sets in ([], ["smallest_count=1"]))
    assert [task.partition("/")[0] for task in usual.tasks.keys() - exact.tasks.keys()] == ["report"]

    found = []
    for smallest in (1, 11):
        run(tmp_path, tmp_path / "store", f"smallest_count={smallest}")
        found.append(tables(tmp_path / "out"))
    columns = ["patients", "admissions", "deaths"]
    black = [each["deaths"].set_index("group").loc["black", columns].fillna(-1).tolist() for each in found]
    assert black == [[70, 95, 3], [66, 99, -1]]
    scores = [each["metrics"].query("group == 'black'").drop(columns="n").values.tolist() for each in found]
    # The two outcomes' test rows differ by the three deaths, so errors in days have three decimals.
    expected = [[*row[:-1], round(row[-1], 3)] if row[0] == "los" else row for row in scores[0]]
    assert scores[1] == expected != []
    assert "rounded to multiples of 11" in (tmp_path / "out/report.html").read_text()


def test_a_hospital_with_a_few_events_gets_a_report_that_says_why_it_has_no_scores(tmp_path):
    write_hospital(tmp_path, {"white": (60, 5, 0), "black": (60, 3, 0)})
    printed = run(tmp_path, tmp_path / "store", "outcomes=readmission")
    assert tables(tmp_path / "out")["metrics"].empty
    assert "fewer than 11 events, or non-events, so its scores are not shown" in printed


VERDICT = ["outcomes=readmission", "arms=neutral,weighted,matched,shuffled", "seeds.embedding=3"]


def test_count_is_exact_and_says_so(tmp_path):
    write_hospital(tmp_path, GROUPS)
    printed = count(tmp_path, tmp_path / "store", *VERDICT)
    assert ["readmission", "black", "67", "92", "25"] in [line.split() for line in printed.splitlines()]
    assert all(words in printed for words in ("16 died in hospital", "whoever holds", "enough for a verdict"))


@pytest.mark.parametrize(
    ("text", "setting", "said"),
    [
        ("gout", "word2vec.min_count=1", "no word of the group's code titles"),
        ("asthma", "word2vec.min_count=9", "lower word2vec.min_count"),
        ("asthma", "estimators=[{name: LinearSVC, params: {depth: 1}}]", "would fail"),
        # A stay's own codes come too late for its length, and no Black patient has an earlier stay.
        ("asthma", "outcomes=los", "no example of the group has a titled code"),
    ],
)
def test_count_does_not_say_enough_where_a_run_would_fail_or_find_no_text(tmp_path, text, setting, said):
    write_hospital(tmp_path, GROUPS | ({"black": (70, 0, 0)} if "los" in setting else {}))
    pd.read_csv(tmp_path / "documents.csv").assign(text=text).to_csv(tmp_path / "documents.csv", index=False)
    printed = count(tmp_path, tmp_path / "store", *VERDICT, setting)
    assert "enough" not in printed
    assert said in printed
