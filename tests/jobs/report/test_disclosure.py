import ast
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trialvec_jobs
from trialvec.settings.experiment import Experiment
from trialvec.study import split
from trialvec.study.attrition import Attrition
from trialvec_jobs.report.audit import Changes, without_earlier_patients
from trialvec_jobs.report.disclosure import counts
from trialvec_jobs.report.disclosure.attrition import rounded_attrition
from trialvec_jobs.report.disclosure.samples import Guard, close_outcomes, shown_groups, without_sizes
from trialvec_jobs.report.page.contents import Chapter, Sheet
from trialvec_jobs.report.statistics.scores import calibration, sample_of


@pytest.mark.parametrize(
    ("patients", "shown"),
    [
        ({"black": 11, "white": 50}, {"all": 61, "black": 11, "white": 50}),
        ({"black": 10, "white": 50, None: 1}, {"all": 61, "white": 50}),
        ({"black": 10}, {}),
        ({"black": 6, "white": 6}, {"all": 12}),
        ({"black": 20, "white": 50, "asian": 30, None: 2}, {"all": 102, "black": 20, "white": 50}),
        ({"black": 2, "white": 88}, {"all": 90}),
        ({"black": 88, "white": 2}, {"black": 88}),
        ({"black": 200, "white": 200, None: 3}, {"all": 400, "black": 200, "white": 200}),
    ],
)
def test_no_figure_rests_on_ten_patients_or_fewer_even_by_subtraction(patients, shown):
    """Every patient has three stays."""
    groups = pd.Series([group for group, count in patients.items() for _ in range(count)], dtype="str")
    examples = pd.DataFrame(
        {"cluster": np.arange(len(groups)).repeat(3), "group_race": groups.repeat(3).array}
    )
    assert {group: len(rows) / 3 for group, rows in shown_groups(examples, "black", Guard()).items()} == shown


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), min_size=4, max_size=4), st.integers(0, 1))
def test_no_scored_rows_have_a_few_events_nor_do_those_between_them(labels, large):
    """The first group has one label so often that the others may be negligible."""
    labels = [(labels[0][0] + 3000 * large, labels[0][1]), *labels[1:]]
    rows = [
        (group, label)
        for group, sizes in zip(["white", "black", "asian", None], labels, strict=True)
        for label, size in enumerate(sizes)
        for _ in range(size)
    ]
    examples = pd.DataFrame(rows, columns=["group_race", "label"]).reset_index(names="cluster")
    shown = shown_groups(examples, "black", Guard(11, examples))
    sets = [set(rows) for rows in shown.values()]
    if "all" in shown:
        sets.append(sets[0].difference(*sets[1:]))
    for rows in sets:
        assert examples["label"][list(rows)].value_counts().min() >= 11 or not rows


@given(st.lists(st.integers(0, 60), max_size=6), st.integers(1, 25))
def test_counts_and_totals_are_multiples_near_the_truth(cells, smallest):
    for cell in cells:
        shown = counts.rounded(cell, smallest)
        assert shown % smallest == 0
        assert shown == 0 if cell < smallest else abs(shown - cell) <= smallest / 2
    assert counts.total(cells, smallest) % smallest == 0
    assert abs(counts.total(cells, smallest) - sum(cells)) < smallest * (1 + len(cells) / 2)


def test_a_new_table_or_summary_that_forgets_the_rule_is_rounded_all_the_same():
    frame = pd.DataFrame({"transplants": [3, 40], "trials": [3, 40], "score": [1.0, 0.5]})
    (sheet,) = Chapter("New", [Sheet("new", "New", frame)]).rounded(11).blocks
    assert sheet.frame.to_csv(index=False).split() == ["transplants,trials,score", ",3,1.0", "44,40,0.5"]
    assert "multiples of 11" in sheet.note
    summary = {"new": [{"transplants": 40, "codes": 40}], "true_dates": True}
    assert counts.in_summary(summary, 11) == {"new": [{"transplants": 44, "codes": 40}], "true_dates": True}


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("3 stays were open, of 1,200.", "Fewer than 11 stays were open, of about 1,199."),
        (
            "Dates read as missing: 7 (from 2 patients).",
            "Dates read as missing: fewer than 11 (from fewer than 11 patients).",
        ),
        ("10 to 19 counts as under 18, within 30 days.", None),
        ("ICD-9 codes of MIMIC-IV 2.2, dated 1900-01-01 or before 1901, are 5%.", None),
    ],
)
def test_the_counts_in_a_readers_note_are_changed_and_its_other_numbers_are_not(note, shown):
    assert counts.in_text(note, 11) == (shown or note)


def attrition(**subjects):
    found = Attrition()
    for subject, rules in subjects.items():
        found.start(subject, 500)
        for rule, count in rules.items():
            found.remove(subject, rule, count)
    return found.table()


def test_attrition_names_no_small_rule_and_adds_up():
    table = attrition(stays={"died": 3, "late": 40, "young": 9}, drugs={"unnamed": 2})
    assert rounded_attrition(table, 11, {"stays": 440}).values.tolist() == [
        ["stays", "read", 0, 495],
        ["stays", "late", 44, 451],
        ["stays", "other rules, each under 11", 11, 440],
        ["drugs", "read", 0, 495],
    ]


@pytest.mark.parametrize(
    ("readmission", "shown"),
    [
        ([470, 100], [500, 100, 470, 100]),
        ([470, 89], [500, 100, 470, 89]),
        ([470, 97], [495, 99, 473, 99]),
        ([477, 80], [495, 99, 473, 77]),  # three fewer outside the group
    ],
)
def test_the_sizes_of_two_outcomes_are_rounded_if_they_differ_by_a_few(readmission, shown):
    metrics = pd.DataFrame(
        {
            "outcome": ["los"] * 2 + ["readmission"] * 2,
            "estimator": ["LGBMRegressor"] * 2 + ["LogisticRegression"] * 2,
            "group": ["all", "black"] * 2,
            "n": [500, 100, *readmission],
            "value": 0.123456,
        }
    )
    experiment = Experiment(name="test")

    found = without_sizes(metrics, close_outcomes(metrics, experiment), experiment)

    assert found["n"].tolist() == shown
    days = 0.123456 if shown[0] == 500 else 0.123
    assert found["value"].tolist() == [days, days, 0.123456, 0.123456]


def test_a_band_of_calibration_with_a_few_events_joins_its_neighbour():
    """Five bands of 44 rows, with 2, 10, 15, 20 and 40 events."""
    labels = np.concatenate([np.arange(44) < events for events in (2, 10, 15, 20, 40)]).astype(float)
    test = pd.DataFrame({"cluster": range(220), "label": labels})
    runs = [[pd.DataFrame({"probability": np.linspace(0, 1, 220)})]]
    points = calibration(runs, sample_of(test, np.arange(220)), 11)
    assert [(point["examples"], point["observed"]) for point in points] == [
        (88, 12 / 88),
        (44, 15 / 44),
        (88, 60 / 88),
    ]


def test_an_audits_earlier_gap_is_hidden_if_it_rests_on_other_patients():
    """Gout has gained a trial, and asthma a patient."""
    shares = {"participant_share_before": [0.2, 0.5], "participant_share": [0.4, 0.5]}
    diseases = pd.DataFrame(shares | {"gap_before": [-0.1, 0.2], "gap": [0.1, 0.5 - 31 / 101]})
    found = without_earlier_patients(Changes("earlier", diseases, pd.DataFrame(), 0)).diseases
    assert found["gap_before"].tolist() == pytest.approx([-0.1, np.nan], nan_ok=True)


def test_no_stage_that_reads_patients_puts_a_count_in_the_reason_of_a_skip():
    """A reason reaches the logs as it is. Add to `harmless` only what counts nothing of patients."""
    harmless = {
        "rules.outcome",
        "reason",
        "neighbours",
        "len(diseases)",
        "rarer",
        "rules.attrition.main_loss(rules.outcome)",
    }
    jobs = Path(trialvec_jobs.__file__).parent
    files = [path for job in ("records", "cohort", "fit", "sequence") for path in (jobs / job).rglob("*.py")]
    filled_in = {
        ast.unparse(part.value)
        for path in [*files, Path(split.__file__)]
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("Skip", "log.info", "log.warning")
        for part in ast.walk(call)
        if isinstance(part, ast.FormattedValue)
    }
    assert {name for name in filled_in if not name.isupper()} - harmless == set()
