import pandas as pd
import pytest

from tests.support.records import Stages, admission, removed, write_mimic
from trialvec.io import delimited
from trialvec.runtime.errors import UserError
from trialvec.study.tables import ATTRITION, EXAMPLES

PULSE = 220045


def charted(found, outcome, **options):
    rows = found.examples(outcome, chart_events=True, **options)
    return [{k.removeprefix("chart_"): v for k, v in row.items() if k.startswith("chart_")} for row in rows]


def test_the_48_hours_before_each_prediction_as_stored_by_then(study, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 160)
    times = [
        (1, 1, 200),
        (2, 2, 60),
        (3, 3, 70),
        (1.5, 1.5, 110),
        (2.5, 3.5, 40),
        (2.6, None, 30),
        (4, 2, 90),
    ]
    charts = [(day, stored, PULSE, value) for day, stored, value in times]
    found = study(admission(0, 9, icu=[(0, 3, "MICU"), (3.5, 5, "CCU")], charts=charts))
    summaries = [list(row.values()) for row in charted(found, "icu_readmission")]
    assert summaries == [[80, 60, 110, 70], [90, 90, 90, 90]]  # mean, lowest, highest, last
    assert list(charted(found, "icu_readmission", strict=False)[0].values()) == [62, 30, 110, 70]


def test_a_repeated_row_counts_once_however_far_it_stands_from_the_first(study, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 400)
    charts = [(n / 50, n / 50, PULSE, 60 + n) for n in range(1, 42)]
    found = study(
        admission(0, 9, charts=[charts[0], *charts, *charts[:30]]), admission(0, 9, 2, charts=charts)
    )
    assert [row["heart_rate_mean"] for row in charted(found, "los")] == [81, 81]
    assert found.removed("chart events") == {"the same item, times and value as an earlier row": 31}


def test_a_stay_over_new_year_far_from_the_others_has_true_times(study):
    stays = (
        admission(day, day + 9, n, charts=[(day + 0.5, day + 0.5, PULSE, 70)])
        for n, day in enumerate((0, 9000))
    )
    assert [row["heart_rate_mean"] for row in charted(study(*stays), "los")] == [70, 70]


def test_units_are_unified_and_what_is_left_out_is_counted(study):
    values = [(223761, 98.6), (226707, 70), (226531, 220.462), (190, 0.5), (223835, 30), (224639, 0)]
    values += [(223951, "Abnormal >3 Seconds"), (115, "Normal <3 secs"), (115, "Other/Remarks"), (999, 1)]
    found = study(admission(0, 9, charts=[(0.5, 0.5, item, value) for item, value in values]))
    (row,) = charted(found, "los")
    assert {name: value for name, value in row.items() if name.endswith("mean")} == pytest.approx(
        {
            "fio2_mean": 40,
            "temperature_mean": 37,
            "height_mean": 177.8,
            "weight_mean": 100,
            "slow_refill_mean": 0.5,
        },
        rel=1e-5,
    )
    assert found.removed("chart events") == {
        "of other variables": 1,
        "with no time or no value": 1,
        "outside what is possible": 1,
    }


def test_the_file_is_needed_and_read_only_if_asked_for(tmp_path):
    folder = write_mimic(tmp_path / "mimic", [admission(0, 2)])
    (folder / "chartevents.csv").write_text("damaged")
    assert "charts.parquet" not in Stages(tmp_path, records=folder).records.record.files
    (folder / "chartevents.csv").unlink()
    with pytest.raises(UserError, match="no table 'chartevents'"):
        Stages(tmp_path, chart_events=True, records=folder)


def test_the_real_heart_rates_agree_with_a_plain_join(data, tmp_path):
    folder = data / "mimic-iii-demo-1.4"
    stages = Stages(tmp_path, chart_events=True, records=folder)
    rows = pd.read_csv(
        folder / "CHARTEVENTS.csv",
        usecols=["hadm_id", "itemid", "charttime", "storetime", "valuenum", "error"],
        parse_dates=["charttime", "storetime"],
    )
    assert removed(stages.records.table(ATTRITION), "chart events")["marked as errors"] > 0
    stays = pd.read_csv(folder / "ICUSTAYS.csv", parse_dates=["intime"]).query("los > 1")
    rows = rows.query("itemid in (211, 220045) and error != 1 and valuenum > 0").merge(stays, on="hadm_id")
    at = rows["intime"] + pd.Timedelta(hours=24)
    seen = rows["charttime"].between(at - pd.Timedelta(hours=48), at, "right") & (rows["storetime"] <= at)
    wanted = set(rows[seen].groupby("icustay_id")["valuenum"].mean().round(6))
    cohort = stages.cohort("icu_los", chart_events=True)
    found = set(cohort.table(EXAMPLES)["number_chart_heart_rate_mean"].dropna().round(6))
    assert found <= wanted
    assert len(wanted - found) <= 1  # the 17-year-old
    assert cohort.summary()["features"][-1] == "chart_events"
