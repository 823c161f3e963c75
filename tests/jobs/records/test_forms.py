"""One hospital, written in many true forms, gives one cohort."""

import gzip
import random
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from tests.support.records import Study

CODES = {"I10": "Hypertension", "E11.9": "Diabetes, type 2", "J45": 'Asthma "mild"', "I50.9": "Heart failure"}
DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%d%b%Y", "%d.%m.%Y", "%m/%d/%Y")
CLOCKS = (" %H:%M", " %H:%M:%S", "T%H:%M:%S", " %H:%M:%S.000", " %I:%M %p")
NOTHING = ("", "NA", "\\N", "<NA>", "?", "-", ".", "NULL")
NO_DATE = (date(1900, 1, 1), date(1899, 12, 30), date(2099, 12, 31), date(9999, 12, 31), date(1970, 1, 1))


def hospital(seed):
    """Its tables, and for each stay that ended whether the patient came back within 30 days."""
    r = random.Random(seed)
    tables = {name: [] for name in ("patients", "admissions", "diagnoses", "icu_stays", "drugs")}
    returns = []
    for patient in range(1001, 1041):
        born = date(r.randint(1935, 1990), r.randint(1, 12), r.randint(1, 28))
        person = {"birth_date": born, "sex": r.choice("FM"), "race": r.choice(["White", "Black", None])}
        tables["patients"].append({"patient_id": patient, "death_date": None} | person)
        start = datetime(2023, 1, 1, r.randint(4, 23), r.randint(1, 59)) + timedelta(r.randint(0, 200))
        gaps = [r.choice([0, 5, 30, 31, 60]) for _ in range(r.randint(0, 3))]  # 0 is a transfer
        spans = []
        for gap in (*gaps, 0):
            end = (start + timedelta(r.randint(2, 6))).replace(hour=r.randint(4, 23))
            stay = {"admission_id": 40_500_001 + len(tables["admissions"])}
            is_open = patient % 13 == 0 and len(spans) == len(gaps)
            times = {"admitted": start, "discharged": None if is_open else end}
            tables["admissions"].append(stay | {"patient_id": patient} | times)
            for place, code in enumerate(r.sample(list(CODES), 2), 1):
                tables["diagnoses"].append(stay | {"code": code, "title": CODES[code], "position": place})
            tables["icu_stays"].append(stay | {"entered": start, "left": start + timedelta(1)})
            tables["drugs"].append(stay | {"started": start + timedelta(r.randint(0, 2)), "name": "heparin"})
            spans.append((start, times["discharged"]))
            start = end + timedelta(gap)
        returns += [any(end < other <= end + timedelta(30) for other, _ in spans) for _, end in spans if end]
    return tables, returns


def save(folder, tables, seed):
    """In a form that the seed chooses. Returns the settings that this form needs."""
    r = random.Random(seed)
    home = r.choice(
        [None, timezone(timedelta(hours=-5)), ZoneInfo("America/New_York"), ZoneInfo("Asia/Kolkata")]
    )
    named = isinstance(home, ZoneInfo)
    zones = [None, home, UTC, ZoneInfo("Asia/Tokyo")] if named else [home, UTC] if home else [None]

    def zoned(time, zone):
        return time.replace(tzinfo=home).astimezone(zone) if zone else time

    def text(row, column, day):
        cell, r = row[column], random.Random(f"{seed} {row} {column}")  # a repeated row is spelled alike
        if cell is None:
            dated = column in ("death_date", "discharged") and r.random() < 0.5
            return r.choice(NO_DATE).strftime(day) if dated else r.choice(NOTHING)
        if isinstance(cell, datetime):
            zone = r.choice(zones)
            mark = r.choice(["Z", " UTC", "+00:00"]) if zone is UTC else "%z"
            return zoned(cell, zone).strftime(day + r.choice(CLOCKS) + mark)
        if isinstance(cell, int):
            return r.choice(["{}", "{}.0", "0{}", *(["{:,}"] if "id" in column else [])]).format(cell)
        return cell.strftime(day) if isinstance(cell, date) else cell

    def typed(cells):
        if not isinstance(cells.dropna().get(cells.first_valid_index()), datetime):
            return cells
        zone = home if cells.name == "admitted" else r.choice(zones)
        times = pd.to_datetime(cells)
        return times.dt.tz_localize(home).dt.tz_convert(zone) if zone else times

    for name, rows in tables.items():
        rows = rows + r.sample(rows, r.choice([0, 7]))
        frame = pd.DataFrame(
            r.sample(rows, len(rows)), columns=r.sample(list(rows[0]), len(rows[0])), dtype=object
        )
        parts = {f"{name}/1": frame[:25], f"{name}/2": frame[25:]} if r.random() < 0.3 else {name: frame}
        parquet, day = r.random() < 0.3, r.choice(DAYS)
        for part, cells in parts.items():
            (folder / part).parent.mkdir(parents=True, exist_ok=True)
            if parquet:
                cells.apply(typed).infer_objects().to_parquet(folder / f"{part}.parquet", index=False)
                continue
            texts = pd.DataFrame(
                {column: text(row, column, day) for column in row} for row in cells.to_dict("records")
            )
            content = texts.to_csv(
                index=False, sep=r.choice(",;\t|"), lineterminator=r.choice(["\n", "\r\n"])
            )
            content = (content if r.random() < 0.7 else content.rstrip("\r\n")).encode()
            packed = r.random() < 0.3
            (folder / f"{part}.csv{'.gz' * packed}").write_bytes(
                gzip.compress(content) if packed else content
            )
    return {"timezone": home.key} if named else {}


def cohort(folder, **settings):
    study = Study(folder, **settings)
    return {outcome: study.examples(outcome) for outcome in ("readmission", "los", "icu_readmission")}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder, (tables, returns) = tmp_path_factory.mktemp("plain"), hospital(seed=0)
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    found = cohort(folder)
    assert [example["label"] for example in found["readmission"]] == returns
    assert 10 < sum(returns) < len(returns) - 10
    return tables, found


@pytest.mark.parametrize("seed", range(12))
def test_every_true_form_gives_one_cohort(plain, tmp_path, seed):
    tables, wanted = plain
    assert cohort(tmp_path, **save(tmp_path, tables, seed)) == wanted
