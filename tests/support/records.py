"""Small patient records in MIMIC's formats, and the cohort job run on them."""

import csv
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

import pandas as pd

from tests.support.product import files_at
from trialvec.runtime.code import code_of
from trialvec.runtime.listing import list_source
from trialvec.runtime.locations import open_store
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker
from trialvec.settings.records import Cohort, RecordFiles
from trialvec.study.attrition import Attrition
from trialvec_jobs.cohort.stays.examples import featurise
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules, labelled_stays
from trialvec_jobs.records.assemble import assemble
from trialvec_jobs.records.charts import read_charts
from trialvec_jobs.records.groups import patient_groups
from trialvec_jobs.records.readers.known import reader_of

DAY_0 = datetime(2150, 1, 1)
DIAGNOSES = {"0389": "Sepsis", "4019": "Hypertension", "4280": "Heart failure", "V270": "Live birth"}
PROCEDURES = {"0389": "Spinal operation", "3995": "Dialysis"}


def time(day):
    return "" if day is None else str(DAY_0 + timedelta(seconds=round(day * 86_400)))


def admission(start, end, patient=1, **facts):
    """Times are in days. `icu` holds (start, end, unit), `drugs` (start, name), and `charts`
    (time, stored, item, value).
    """
    usual = {"type": "URGENT", "to": "HOME", "race": "WHITE", "insurance": "Other", "death": None, "why": ""}
    events = {"icu": [], "drugs": [], "diagnoses": [], "procedures": [], "charts": [], "version": 9}
    return usual | events | facts | {"start": start, "end": end, "patient": patient}


def write_mimic(folder, admissions, people=None, iii=False):
    """`people` gives a patient's `age` (in the year 2150) or `dod` (a day)."""
    stays = [{"id": number} | stay for number, stay in enumerate(admissions, 100)]
    listed = sorted({stay["patient"] for stay in stays})
    people = {p: {"age": 50, "dod": None} | (people or {}).get(p, {}) for p in listed}
    code = "icd9_code,unused" if iii else "icd_code,icd_version"

    def write(name, header, rows):
        with (folder / f"{name.upper() if iii else name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])

    folder.mkdir(parents=True, exist_ok=True)
    write(
        "patients",
        f"subject_id,gender,dod,{'dob' if iii else 'anchor_age'},anchor_year",
        [
            (p, "F", time(one["dod"])[:10], f"{2150 - one['age']}-01-01" if iii else one["age"], 2150)
            for p, one in people.items()
        ],
    )
    write(
        "admissions",
        "subject_id,hadm_id,admittime,dischtime,deathtime,admission_type,discharge_location,insurance,"
        f"{'ethnicity' if iii else 'race'},diagnosis,admission_location,marital_status",
        [
            (
                *(s["patient"], s["id"], time(s["start"]), time(s["end"]), time(s["death"])),
                *(s["type"], s["to"], s["insurance"], s["race"], s["why"], "CLINIC", ""),
            )
            for s in stays
        ],
    )
    icu = [(s["id"], time(start), time(end), unit) for s in stays for start, end, unit in s["icu"]]
    write(
        "icustays",
        f"{'icustay_id' if iii else 'stay_id'},hadm_id,intime,outtime,first_careunit",
        [(number, *row) for number, row in enumerate(icu)],
    )
    write(
        "prescriptions",
        f"hadm_id,{'startdate' if iii else 'starttime'},drug",
        [(s["id"], time(day)[: 10 if iii else None], name) for s in stays for day, name in s["drugs"]],
    )
    write(
        "chartevents",
        "hadm_id,charttime,storetime,itemid,value,valuenum",
        [
            (s["id"], time(day), time(stored), item, value, "" if isinstance(value, str) else value)
            for s in stays
            for day, stored, item, value in s["charts"]
        ],
    )
    for kind, titles in {"diagnoses": DIAGNOSES, "procedures": PROCEDURES}.items():
        rows = [(s["id"], c, s["version"], n) for s in stays for n, c in enumerate(s[kind], 1)]
        write(f"{kind}_icd", f"hadm_id,{code},seq_num", rows)
        icd10 = [] if iii else [("V270", 10, "Motorcycle accident")]
        write(
            f"d_icd_{kind}", f"{code},long_title", [*((c, 9, title) for c, title in titles.items()), *icd10]
        )
    return folder


class Study:
    """The job's pure functions on a folder, with no least number of patients."""

    def __init__(self, folder, titles=None, **mapping):
        files, self.attrition = files_at(folder, folder), Attrition()
        self.files, settings = files, RecordFiles(**mapping)
        raw = reader_of(files, settings).read(files, settings)
        self.tables = raw.tables
        self.records, self.texts = assemble(raw, patient_groups(raw), titles, self.attrition)

    @cached_property
    def charts(self):
        ids = pd.Index(self.records.admissions["admission"])
        return list(read_charts(self.files.require("chartevents"), self.tables, ids, self.attrition))

    def examples(self, outcome, strict=True, **settings):
        """Each stay beside its features; a field is a list of (position, text)."""
        rules = OutcomeRules(outcome, strict, Cohort(**settings), self.attrition)
        stays = labelled_stays(self.records, rules)
        if stays.empty:
            return []
        features, items = featurise(
            stays, self.records, rules, self.charts if rules.settings.chart_events else None
        )
        facts = stays[["patient", "admitted", "start", "label", "died"]]
        rows = facts.join(features.rename(columns=lambda name: name.partition("_")[2])).to_dict("records")
        rows = [{name: value for name, value in row.items() if value == value} for row in rows]  # no NaN
        for example, field, position, text in items.itertuples(index=False):
            rows[example].setdefault(field, []).append((position, self.texts[text]))
        return rows

    def column(self, outcome, name, **options):
        return [row.get(name) for row in self.examples(outcome, **options)]

    def removed(self, subject):
        return removed(self.attrition.table(), subject)


def removed(attrition, subject):
    rows = attrition[(attrition["subject"] == subject) & (attrition["removed"] > 0)]
    return dict(zip(rows["rule"], rows["removed"], strict=True))


class Stages:
    """The job's two stages, through a worker and a store."""

    def __init__(self, scratch, mapping=None, chart_events=False, **paths):
        scratch = Path(mkdtemp(dir=scratch))
        self.worker = Worker(
            open_store(str(scratch / "store")), {job: code_of(job) for job in ("records", "cohort")}, scratch
        )
        self.records = self._run(
            "records",
            sources={role: list_source(str(p)) for role, p in paths.items()},
            settings={"settings": mapping or {}, "chart_events": chart_events},
        )

    def cohort(self, outcome, protocol="strict", attribute="race", joined=False, **settings):
        chosen = {"outcome": outcome, "protocol": protocol, "attribute": attribute, "joined": joined}
        return self._run(
            "cohort", inputs={"records": self.records.id}, settings=chosen | {"settings": settings}
        )

    def _run(self, stage, **parts):
        task = Task(stage=stage, key=uuid4().hex, label=stage, **parts)
        self.worker.run(task)
        return self.worker.artifact(task.id)
