"""Times the stages `records` and `cohort` on simulated MIMIC-IV, beside the same features in plain pandas.

    python benchmarks/cohort.py [FOLDER] [--patients 365000] [--no-baseline]

FOLDER is simulated into unless it already holds `records/`. Every step has a process of its own.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from trialvec.runtime.artifact import Artifact
from trialvec.runtime.code import code_of
from trialvec.runtime.listing import list_source
from trialvec.runtime.locations import open_store
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker
from trialvec.study.outcomes import DEFAULT_OUTCOMES
from trialvec.study.tables import EXAMPLES, ITEMS, TEXTS

DAY = pd.Timedelta(days=1)
CATEGORIES = ["admission_type", "admission_location", "insurance", "marital_status"]
NUMBERS = ["days_since_last_admission", "previous_admissions", "previous_procedures", "age"]


def product(step, records, work):
    if step == "records":
        task = Task(
            stage="records",
            key=step,
            label=step,
            sources={"records": list_source(str(records))},
            settings={"settings": {}, "chart_events": False},
        )
    else:
        settings = {
            "outcome": step,
            "protocol": "strict",
            "attribute": "race",
            "settings": {},
            "joined": False,
        }
        task = Task(
            stage="cohort", key=step, label=step, inputs={"records": "records/records"}, settings=settings
        )
    Worker(open_store(str(work / "store")), {"cohort": code_of("cohort")}, work).run(task)


def baseline(step, records, work):
    if step == "records":
        for name, table in pandas_records(records).items():
            table.to_parquet(work / f"{name}.parquet")
        return
    names = ("admissions", "icu", "diagnoses", "procedures", "drugs")
    examples, items = pandas_cohort(step, *(pd.read_parquet(work / f"{name}.parquet") for name in names))
    examples.to_parquet(work / f"{step}-examples.parquet")
    items.to_parquet(work / f"{step}-items.parquet")


def pandas_records(records):
    def read(name, columns, times=(), **types):
        (path,) = records.glob(f"*/{name}.csv.gz")
        options = {"parse_dates": list(times), "date_format": "ISO8601", "dtype": types}
        return pd.read_csv(path, usecols=[*columns, *times, *types], **options)

    def titled(kind):
        codes = read(f"{kind}_icd", ["subject_id", "hadm_id", "icd_version"], icd_code=str)
        titles = read(f"d_icd_{kind}", ["icd_version"], icd_code=str, long_title="category")
        codes = codes.merge(titles, how="left").rename(columns={"long_title": "text"})
        return codes.merge(admissions[["hadm_id", "known"]])[["subject_id", "hadm_id", "text", "known"]]

    columns = ["subject_id", "hadm_id", "discharge_location", "race", *CATEGORIES]
    admissions = read("admissions", columns, ["admittime", "dischtime", "deathtime"])
    admissions = admissions.merge(read("patients", ["subject_id", "gender", "anchor_age", "anchor_year"]))
    admissions["age"] = admissions.anchor_age + admissions.admittime.dt.year - admissions.anchor_year
    admissions["known"] = np.maximum(admissions.dischtime, admissions.admittime + pd.Timedelta(seconds=1))
    drugs = read("prescriptions", ["hadm_id"], ["starttime"], drug="category")
    drugs["text"] = drugs.drug.map(str.lower, na_action="ignore").astype("category")
    tables = {
        "admissions": admissions,
        "icu": read("icustays", ["hadm_id", "first_careunit"], ["intime", "outtime"]),
        "diagnoses": titled("diagnoses"),
        "procedures": titled("procedures"),
        "drugs": drugs.groupby(["hadm_id", "text"], as_index=False).agg(known=("starttime", "min")),
    }
    texts = pd.Index(sorted({text for t in tables.values() if "text" in t for text in t.text.cat.categories}))
    for table in tables.values():
        if "text" in table:
            table["text"] = table.text.cat.set_categories(texts).cat.codes.astype("int32")
    return tables | {"texts": texts.to_frame(name="text")}


def pandas_cohort(outcome, admissions, icu, diagnoses, procedures, drugs):
    stays = pandas_stays(outcome, admissions, icu)
    counts = admissions.hadm_id.map(procedures.hadm_id.value_counts()).fillna(0)
    ended = admissions[["subject_id", "known"]].assign(procedures=counts, previous=admissions.hadm_id)
    pairs = stays[["example", "subject_id", "admittime"]].merge(ended).query("known <= admittime")
    history = pairs.groupby("example")
    stays["previous_admissions"] = history.size().reindex(stays.index, fill_value=0)
    stays["previous_procedures"] = history.procedures.sum().reindex(stays.index, fill_value=0)
    stays["days_since_last_admission"] = (stays.admittime - history.known.max()) / DAY

    def own(events):
        return stays[["example", "hadm_id", "at"]].merge(events).query("known <= `at`")

    earlier = pairs[["example", "previous"]].rename(columns={"previous": "hadm_id"})
    fields = {"drugs": own(drugs), "previous_diagnoses": earlier.merge(diagnoses.drop(columns="subject_id"))}
    if outcome == "readmission":
        fields = {"procedures": own(procedures), "drugs": None, "diagnoses": own(diagnoses)} | fields
    items = []
    for field, rows in enumerate(fields.values()):
        rows = rows[rows.text >= 0].groupby(["example", "text"], as_index=False).known.max()
        position = rows.groupby("example").known.rank(method="dense", ascending=False).astype("int32") - 1
        rows = rows.assign(field=np.int8(field), position=position).drop(columns="known")
        items.append(rows.sort_values(["example", "position"], kind="stable"))
    return stays[["label", "first_careunit", "race", "gender", *CATEGORIES, *NUMBERS]], pd.concat(items)


def pandas_stays(outcome, admissions, icu):
    icu = icu.sort_values("intime")
    if outcome.startswith("icu"):
        stays = icu.merge(admissions).assign(start=lambda s: s.intime, end=lambda s: s.outtime)
        returns = stays
    else:
        stays = admissions.merge(icu.drop_duplicates("hadm_id"), how="left")
        stays = stays.assign(start=stays.admittime, end=stays.dischtime)
        returns = stays[~stays.admission_type.isin(["ELECTIVE", "SURGICAL SAME DAY ADMISSION"])]
    stays = stays[(stays.age >= 18) & (stays.end >= stays.start)]
    if outcome.endswith("los"):
        stays = stays.assign(label=(stays.end - stays.start) / DAY, at=stays.start + DAY).query("label > 1")
    else:
        gone = stays.deathtime.notna() | stays.discharge_location.isin(["DIED", "HOSPICE"])
        stays = stays[~(gone if outcome == "readmission" else stays.deathtime <= stays.end)]
        stays = pd.merge_asof(
            stays.sort_values("end"),
            returns[["subject_id", "start"]].rename(columns={"start": "back"}).sort_values("back"),
            left_on="end",
            right_on="back",
            by="subject_id",
            direction="forward",
            allow_exact_matches=False,
        )
        stays = stays.assign(label=(stays.back - stays.end <= 30 * DAY).astype(float))
        stays["at"] = stays.known if outcome == "readmission" else stays.end
    stays = stays[stays["at"] >= stays.admittime]
    stays = stays.sort_values(["subject_id", "admittime", "hadm_id", "start"], ignore_index=True)
    return stays.assign(
        example=stays.index, first_careunit=stays.first_careunit.where(stays.intime <= stays["at"])
    )


def check_same(outcome, _, work):
    store = open_store(str(work / "store"))
    ours, records = Artifact(store, f"cohort/{outcome}", work), Artifact(store, "records/records", work)
    examples, theirs = ours.table(EXAMPLES), pd.read_parquet(work / f"{outcome}-examples.parquet")
    np.testing.assert_allclose(
        examples[["label", *(f"number_{n}" for n in NUMBERS)]], theirs[["label", *NUMBERS]]
    )
    theirs = theirs.rename(columns={"first_careunit": "first_care_unit"})
    for name in ["first_care_unit", *CATEGORIES]:
        assert examples[f"category_{name}"].equals(theirs[name].str.upper().str.rstrip(".")), name
    items, theirs = ours.table(ITEMS), pd.read_parquet(work / f"{outcome}-items.parquet")
    numbers = pd.Index(pd.read_parquet(work / "texts.parquet").text).get_indexer(records.table(TEXTS).text)
    items["text"] = numbers[items.text]
    for name in ("example", "position", "text"):
        assert np.array_equal(items[name], theirs[name]), name


def measured(function, *arguments):
    """Seconds, CPU seconds and peak gigabytes."""
    started, cpu_started = time.perf_counter(), time.process_time()
    function(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, time.process_time() - cpu_started, peak / 1e9


def in_a_process(*call):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measured, *call).result()


def print_row(step, figures):
    cells = [f"{seconds:.1f} | {cpu:.1f} | {peak:.2f}" for seconds, cpu, peak in figures]
    ratio = [f"{figures[1][1] / figures[0][1]:.1f}x"] if len(figures) > 1 else []
    print("|", " | ".join([step, *cells, *ratio]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--patients", type=int, default=365_000)
    parser.add_argument("--no-baseline", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="trialvec-") as scratch:
        work = Path(scratch)
        records = (given.folder or work / "simulated") / "records"
        if not records.is_dir():
            command = [Path(sys.executable).with_name("trialvec"), "simulate", records.parent]
            subprocess.run([*command, "--patients", str(given.patients)], check=True, stdout=sys.stderr)
        versions = [product] if given.no_baseline else [product, baseline]
        heads = ["step", "seconds", "CPU seconds", "peak GB"]
        heads += [] if given.no_baseline else [*(f"pandas {head}" for head in heads[1:]), "CPU ratio"]
        print("|", " | ".join(heads), "|\n|" + "---|" * len(heads))
        rows = []
        for step in ("records", *DEFAULT_OUTCOMES):
            rows.append([in_a_process(version, step, records, work) for version in versions])
            if step != "records" and not given.no_baseline:
                in_a_process(check_same, step, records, work)
            print_row(step, rows[-1])
        print_row("all", np.hstack([np.sum(rows, axis=0)[:, :2], np.max(rows, axis=0)[:, 2:]]))


if __name__ == "__main__":
    main()
