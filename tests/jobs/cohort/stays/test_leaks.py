"""Under `strict`, nothing that became known after an example's prediction time changes its features."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.records import DAY_0, DIAGNOSES, PROCEDURES, Study, admission, time, write_mimic

PATIENTS = 30
RACES = ["WHITE", "BLACK", "ASIAN", "UNKNOWN"]


def half_days(random, low, high):
    """A coarse grid, so that things often happen at the very moment of a prediction."""
    return random.randint(low, high) / 2


def events(random, start):
    begins = sorted({start + half_days(random, -1, 8) for _ in range(random.randint(0, 2))})
    return {
        "icu": [(day, day + half_days(random, 0, 7), random.choice(["MICU", "CCU"])) for day in begins],
        "drugs": [(start + half_days(random, -1, 8), random.choice("abcd")) for _ in range(4)],
        "diagnoses": random.sample(list(DIAGNOSES), random.randint(0, 3)),
        "procedures": random.sample(list(PROCEDURES), random.randint(0, 2)),
        "charts": [
            (
                start + half_days(random, 0, 8),
                start + half_days(random, 0, 8),
                220045,
                random.randint(40, 160),
            )
            for _ in range(6)
        ],
    }


def stay(random, patient, start):
    end = start + half_days(random, -1, 8)
    facts = {"race": random.choice(RACES), "type": random.choice(["URGENT", "ELECTIVE"])}
    facts["why"] = random.choice(["FEVER", "FALL", ""])
    return admission(start, end, patient, **facts, **events(random, start))


def predictions(one):
    """For each outcome: when each of this admission's stays starts, and when it is predicted."""
    return {
        "los": [(one["start"], one["start"] + 1)],
        "readmission": [(one["start"], one["end"])],
        "icu_los": [(start, start + 1) for start, _, _ in one["icu"]],
        "icu_readmission": [(start, end) for start, end, _ in one["icu"]],
    }


def another_future(random, stays, now, iii):
    """The same up to `now`. All that comes later is deleted, and other things happen."""

    def later():
        return now + half_days(random, 1, 8)

    def known(day):
        return math.floor(day) + 1 if iii else day

    changed = []
    for one in (one for one in stays if one["start"] <= now):
        new = events(random, now)
        icu = [
            (start, end if end <= now else later(), unit) for start, end, unit in one["icu"] if start <= now
        ]
        drugs = [drug for drug in one["drugs"] if known(drug[0]) <= now]
        one = one | {
            "icu": icu + [icu_stay for icu_stay in new["icu"] if icu_stay[0] > now],
            "drugs": drugs + [drug for drug in new["drugs"] if known(drug[0]) > now],
            "charts": [row for row in one["charts"] if row[1] <= now]
            + [(time - 2, stored, *rest) for time, stored, *rest in new["charts"] if stored > now],
        }
        if one["end"] > now:
            end = later()
            one |= {"end": end, "to": random.choice(["HOME", "HOSPICE"]), "death": random.choice([None, end])}
            one |= {"diagnoses": new["diagnoses"], "procedures": new["procedures"]}
        changed.append(one)
    return changed + [stay(random, stays[0]["patient"], later()) for _ in range(random.randint(0, 3))]


def features(stays, people, iii, paper):
    with TemporaryDirectory() as folder:
        study = Study(write_mimic(Path(folder), stays, people, iii))
        settings = {"paper": paper, "chart_events": paper == "gender"}
        examples = {outcome: study.examples(outcome, **settings) for outcome in predictions(stays[0])}
    found = {}
    for outcome, rows in examples.items():
        for row in rows:
            admitted, start = (
                (row.pop(name) - DAY_0).total_seconds() / 86_400 for name in ("admitted", "start")
            )
            del row["label"], row["died"]
            found[outcome, row.pop("patient"), admitted, start] = row
    return found


@pytest.mark.slow
@pytest.mark.parametrize("iii", [False, True], ids=["mimic-iv", "mimic-iii"])
@pytest.mark.parametrize("paper", ["race", "gender"])
@settings(max_examples=8, phases=[Phase.generate])  # a seed has no simpler form
@given(random=st.randoms(use_true_random=True))
def test_the_future_changes_no_feature(iii, paper, random):
    before, after, settled = [], [], []
    for patient in range(PATIENTS):
        stays = [stay(random, patient, start / 2) for start in random.sample(range(24), random.randint(1, 5))]
        moments = [
            ((outcome, patient, one["start"], start), at)
            for one in stays
            for outcome, some in predictions(one).items()
            for start, at in some
        ]
        now = max(random.choice(moments)[1], min(one["start"] for one in stays))
        settled += [example for example, at in moments if at <= now]
        before += stays
        after += another_future(random, stays, now, iii)

    old = features(before, {}, iii, paper)
    new = features(after, {patient: {"dod": 40} for patient in range(0, PATIENTS, 2)}, iii, paper)
    expected = {example: old[example] for example in settled if example in old}
    assert {example: new.get(example) for example in expected} == expected
    assert {outcome for outcome, *_ in expected} == set(predictions(before[0]))


def own_features(random, days, now, paper):
    """Own records with only dates. Each patient is admitted on day `now`; `days` is when all else happens."""
    stays = [(n, n, now, now + random.randint(2, 5)) for n in range(PATIENTS)]
    stays += [(PATIENTS + n, n % PATIENTS, *sorted(pair)) for n, pair in enumerate(days)]
    codes = list(DIAGNOSES)
    events = [(n % PATIENTS, day, codes[day % len(codes)]) for n, (day, _) in enumerate(days)]
    tables = {
        "patients": [{"patient_id": n, "age": 50} for n in range(PATIENTS)],
        "admissions": [
            {"admission_id": a, "patient_id": n, "admitted": time(start), "discharged": time(end)}
            for a, n, start, end in stays
        ],
        "diagnoses": [{"patient_id": n, "date": time(day), "code": c, "title": c} for n, day, c in events]
        + [{"admission_id": a, "code": codes[end % 3], "title": codes[end % 3]} for a, _, _, end in stays],
        "drugs": [{"admission_id": n, "started": time(day), "name": day} for n, day, _ in events],
        "icu_stays": [
            {"admission_id": n, "entered": time(day), "left": time(day + 1), "unit": day}
            for n, day, _ in events
        ],
    }
    with TemporaryDirectory() as folder:
        for name, rows in tables.items():
            pd.DataFrame(rows).to_csv(Path(folder, f"{name}.csv"), index=False)
        rows = Study(Path(folder)).examples("los", paper=paper)
    return [row | {"label": None} for row in rows if (row["admitted"] - DAY_0).days == now]


@pytest.mark.parametrize("paper", ["race", "gender"])
@settings(max_examples=4, phases=[Phase.generate])
@given(random=st.randoms(use_true_random=True))
def test_a_later_date_changes_no_feature_of_own_records(paper, random):
    now, other_days = 5, [day for day in range(10) if day != 5]
    days = [random.choices(other_days, k=2) for _ in range(3 * PATIENTS)]
    moved = [[day if day < now else random.randint(now + 1, now + 4) for day in pair] for pair in days]
    old = own_features(random, days, now, paper)
    assert own_features(random, moved, now, paper) == old
    assert any("previous_diagnoses" in row for row in old)
