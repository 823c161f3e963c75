"""Time and memory for the two largest inputs: a hospital's own diagnoses, and MIMIC's chart events.

python benchmarks/large_records.py own [--size 2000000]       patients, with ten dated diagnoses each
python benchmarks/large_records.py charts [--size 20000000]   rows, beside 5,000 simulated patients
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from cohort import in_a_process, print_row

from trialvec.runtime.code import code_of
from trialvec.runtime.listing import list_source
from trialvec.runtime.locations import open_store
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker

AT_ONCE = 1_000_000


def write(path, size, rows):
    first = pa.table(rows(min(size, AT_ONCE)))
    with pyarrow.csv.CSVWriter(path, first.schema) as file:
        file.write(first)
        for done in range(AT_ONCE, size, AT_ONCE):
            file.write(pa.table(rows(min(size - done, AT_ONCE))))


def own(folder, size):
    """Text ids, rows in no order, and nearly every diagnosis on a day of its own."""
    rng, ids = np.random.default_rng(0), pa.array([f"MRN{number}" for number in range(size)])
    codes = pa.array([f"{100 + number // 10}.{number % 10}" for number in range(2000)])
    people = {
        "patient_id": ids,
        "sex": rng.choice(["F", "M"], size),
        "race": rng.choice(["White", "Black", "Asian"], size),
        "birth_date": np.datetime64("1930-01-01") + rng.integers(0, 20_000, size),
    }
    folder.mkdir()
    pyarrow.csv.write_csv(pa.table(people), folder / "patients.csv")

    def rows(count):
        code, days = codes.take(rng.integers(0, len(codes), count)), rng.integers(0, 5000, count)
        patients = ids.take(rng.integers(0, size, count))
        return {
            "patient_id": patients,
            "date": np.datetime64("2003-01-01") + days,
            "code": code,
            "title": code,
        }

    write(folder / "diagnoses.csv", 10 * size, rows)


def charts(folder, size):
    """One row in six is of a variable that is read."""
    command = [Path(sys.executable).with_name("trialvec"), "simulate", folder.parent, "--trials", "10"]
    subprocess.run(command, check=True, stdout=sys.stderr)
    rng, stays = np.random.default_rng(0), pd.read_csv(folder / "icu/icustays.csv.gz", parse_dates=["intime"])

    def rows(count):
        some = stays.sample(count, replace=True, random_state=rng)
        time = some["intime"].to_numpy("datetime64[s]") + rng.integers(0, 200_000, count)
        value, item = rng.integers(50, 150, count), rng.choice([220045, *range(224000, 224005)], count)
        ids = {name: some[name].to_numpy() for name in ("subject_id", "hadm_id", "stay_id")}
        facts = {
            "charttime": time,
            "storetime": time + 600,
            "itemid": item,
            "value": value,
            "valuenum": value,
        }
        return ids | facts | {"valueuom": pa.repeat("bpm", count), "warning": np.zeros(count, int)}

    write(folder / "icu/chartevents.csv", size, rows)


def stage(step, work, charted):
    if step == "records":
        parts = {"sources": {"records": list_source(str(work / "files/records"))}}
        settings = {"settings": {}, "chart_events": charted}
    else:
        parts = {"inputs": {"records": "records/records"}}
        settings = {"outcome": step, "protocol": "strict", "attribute": "sex", "within": "female"}
        settings |= {"settings": {"paper": "gender", "chart_events": charted}, "joined": False}
    name = "records" if step == "records" else "cohort"
    task = Task(stage=name, key=step, label=step, settings=settings, **parts)
    Worker(open_store(str(work / "store")), {"cohort": code_of("cohort")}, work).run(task)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input", choices=["own", "charts"])
    parser.add_argument("--size", type=int)
    given = parser.parse_args()
    make, size, outcome = {
        "own": (own, 2_000_000, "comorbidity"),
        "charts": (charts, 20_000_000, "icu_readmission"),
    }[given.input]
    with tempfile.TemporaryDirectory(prefix="trialvec-") as scratch:
        work = Path(scratch)
        (work / "files").mkdir()
        in_a_process(make, work / "files/records", given.size or size)
        print("| step | seconds | CPU seconds | peak GB |\n|---|---|---|---|")
        for step in ("records", outcome):
            print_row(step, [in_a_process(stage, step, work, make is charts)])


if __name__ == "__main__":
    main()
