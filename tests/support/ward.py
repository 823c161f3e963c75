"""A hospital's own tables whose readmissions can be counted by hand, to be changed one fault at a time."""

import pandas as pd

from tests.support.records import Study

PATIENTS = 60
FIRST_DAY = pd.Timestamp("2020-01-01 10:00")


def stay(admission, patient, day, days=2, **cells):
    """Days count from FIRST_DAY. With `days` None, the stay has no discharge."""
    start = FIRST_DAY + pd.Timedelta(days=day)
    end = None if days is None else start + pd.Timedelta(days=days)
    row = {"admission_id": admission, "patient_id": patient, "admitted": start, "discharged": end}
    return row | {"admission_type": "Emergency", "destination": "Home"} | cells


def stays():
    """Patient n comes on day 2n, and every other patient again 11 days later. The last comes on day 127."""
    first = [stay(f"a{n}", n, 2 * n) for n in range(PATIENTS)]
    return first + [stay(f"b{n}", n, 2 * n + 11) for n in range(0, PATIENTS, 2)]


def write_ward(folder, admissions, diagnoses=None, patients=None, without=()):
    """By default, each of `stays` has one diagnosis. `patients` gives further cells, by patient."""
    coded = [{"admission_id": row["admission_id"], "code": "I10", "title": "Hypertension"} for row in stays()]
    tables = {
        "patients": [{"patient_id": n, "age": 50} | (patients or {}).get(n, {}) for n in range(PATIENTS)],
        "admissions": admissions,
        "diagnoses": diagnoses or coded,
    }
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        table = pd.DataFrame(rows).drop(columns=list(without), errors="ignore")
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def readmissions(folder, **mapping):
    """The examples and the events, with no rule for the records' end."""
    labels = Study(folder, **mapping).column("readmission", "label")
    return len(labels), sum(labels)
