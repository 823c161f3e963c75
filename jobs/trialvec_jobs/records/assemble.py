"""From any source's rows to the record tables: ids become row numbers, and codes and names become texts."""

import numpy as np
import pandas as pd

from trialvec.io.repeats import REPEATED
from trialvec.study.attrition import Attrition
from trialvec.study.records import ADMISSIONS, LABELS, NO_TEXT, Records
from trialvec.study.timeline import DAY, NEVER, changes, moments, seconds
from trialvec_jobs.records.deaths import with_deaths
from trialvec_jobs.records.raw import Raw
from trialvec_jobs.records.titles import titled_diagnoses, titled_procedures

_NO_ADMISSION = "of no admission that was kept"
_OPTIONAL = {
    name: kind for name, kind in ADMISSIONS.columns.items() if kind == LABELS or name == "readmitted"
}
_OPTIONAL |= {"reason": LABELS}


def assemble(
    raw: Raw, groups: pd.DataFrame, further_titles: pd.DataFrame | None, attrition: Attrition
) -> tuple[Records, pd.Series]:
    """The record tables, and the texts that their events refer to."""
    for table, (read, repeated) in raw.tables.repeated.items():
        attrition.start(f"rows of {table}", read)
        attrition.remove(f"rows of {table}", REPEATED, repeated)
    patients = raw.patients.sort_values("patient", ignore_index=True)
    admissions = _admissions(raw.admissions, pd.Index(patients["patient"]), attrition)
    admissions, death = with_deaths(admissions, patients["death"], raw, attrition)
    admissions = admissions.assign(
        hospice=admissions["destination"] == "hospice", destination_known=admissions["destination"].notna()
    ).reset_index(drop=True)
    attrition.remove("admissions", "visits, which serve only as history", (~admissions["stay"]).sum())
    of_patients = groups.drop(columns="age").loc[patients["patient"]].reset_index(drop=True)
    ids = pd.Index(admissions["admission"])

    def linked(subject: str, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.reset_index(drop=True).assign(
            admission=ids.get_indexer(rows["admission"]).astype("int32")
        )
        return attrition.drop(subject, _NO_ADMISSION, rows, rows["admission"] < 0)

    def coded(subject: str, rows: pd.DataFrame, once: bool) -> pd.DataFrame:
        rows = linked(subject, rows)
        rows = attrition.drop(subject, "with no code", rows, rows["code"].isna())
        if once:
            rows = attrition.drop(subject, "listed again in that admission", rows, _listed_again(rows))
        attrition.remove(subject, "with no title", rows["name"].isna().sum())
        return rows.assign(known=admissions["closed"].to_numpy()[rows["admission"]])

    icu_stays = linked("ICU stays", raw.icu_stays.assign(whole_days=raw.icu_stays.get("whole_days", False)))
    icu_stays = attrition.drop("ICU stays", "with no start time", icu_stays, icu_stays["start"].isna())
    of_visits = ~admissions["stay"].to_numpy()[icu_stays["admission"]]
    icu_stays = attrition.drop("ICU stays", "of a visit", icu_stays, of_visits)
    diagnoses = coded("diagnoses", titled_diagnoses(raw, further_titles), once=True)
    procedures = coded("procedures", titled_procedures(raw), once=False)  # one can be done twice
    drugs = linked("drugs", raw.drugs)
    drugs = attrition.drop("drugs", "with no name", drugs, drugs["name"].isna())

    reasons = admissions["reason"].astype("category").to_frame("name")
    texts = pd.Index(
        sorted({text for rows in (diagnoses, procedures, drugs, reasons) for text in _used(rows["name"])})
    )
    diagnoses = _numbered(diagnoses, texts)
    admissions = admissions.assign(
        reason=_numbered(reasons, texts)["text"],
        procedures=admissions["procedures"] * admissions["stay"],  # a visit adds only its diagnoses
        primary=_first_listed(diagnoses, len(admissions)),
        diagnoses=np.bincount(diagnoses["admission"], minlength=len(admissions)),
    )
    prescribed = len(drugs)
    drugs = _by_text(_numbered(drugs, texts))
    drugs = _first_starts(drugs)
    attrition.remove("drugs", "already started in that admission", prescribed - len(drugs))
    records = Records(
        patients=of_patients.add_prefix("group_").assign(death=death),
        admissions=admissions,
        icu_stays=icu_stays.astype({"unit": "str"}).sort_values(
            ["admission", "start", "end", "unit"], ignore_index=True
        ),
        diagnoses=_by_text(diagnoses.drop(columns="position", errors="ignore")),
        procedures=_by_text(_numbered(procedures, texts)),
        drugs=_newest_first(drugs),
    )
    return records, pd.Series(texts, dtype="str")


def codes_used(diagnoses: pd.DataFrame) -> pd.DataFrame:
    """Those with a title. A code has one title, so its first row tells."""
    used = diagnoses.groupby(["version", "code"], observed=True)["text"].agg(text="first", diagnoses="size")
    return (
        used[used["text"] != NO_TEXT].reset_index().astype({"code": "str"}).sort_values(["version", "code"])
    )


def _admissions(stays: pd.DataFrame, patients: pd.Index, attrition: Attrition) -> pd.DataFrame:
    nothing = pd.Categorical.from_codes(np.full(len(stays), -1, np.int8), pd.Index([], dtype="str"))
    lacked = {
        name: nothing if kind == LABELS else np.nan for name, kind in _OPTIONAL.items() if name not in stays
    }
    lacked |= {} if "death" in stays else {"death": np.datetime64("NaT", "us")}
    lacked |= {} if "whole_days" in stays else {"whole_days": False}
    stays = stays.assign(**lacked, patient=patients.get_indexer(stays["patient"]))
    stays = attrition.drop("admissions", "of no listed patient", stays, stays["patient"] < 0)
    stays = attrition.drop("admissions", "with no start time", stays, stays["start"].isna())
    stays = _taken(
        stays, np.lexsort((stays["admission"], moments(stays["patient"], seconds(stays["start"]))))
    )
    soonest = stays["start"] + pd.Timedelta(seconds=1)
    closed = stays.get("closed", stays["end"])
    closed = closed.mask(closed.isna() & ~stays["stay"], stays["start"].dt.normalize() + DAY)
    return stays.assign(closed=closed.mask(closed < soonest, soonest))


def _listed_again(diagnoses: pd.DataFrame) -> np.ndarray:
    """All of an admission's rows with one code, but for that with the lowest position."""
    codes = diagnoses["code"].cat.codes.to_numpy(np.int64) << 8 | diagnoses["version"].to_numpy()
    keys, again = moments(diagnoses["admission"], codes), np.zeros(len(diagnoses), bool)
    ordered = np.sort(keys)  # far quicker than finding the order, which only the repeats need
    rows = np.flatnonzero(pd.Index(keys).isin(ordered[~changes(ordered)]))
    positions = diagnoses["position"].to_numpy(float)[rows] if "position" in diagnoses else rows
    rows = rows[np.lexsort((positions, keys[rows]))]
    again[rows] = ~changes(keys[rows])
    return again


def _first_listed(diagnoses: pd.DataFrame, admissions: int) -> np.ndarray:
    """The text of each admission's diagnosis with the lowest position."""
    texts = np.full(admissions, NO_TEXT, np.int32)
    if "position" in diagnoses:
        admission, position, text = (diagnoses[name].to_numpy() for name in ("admission", "position", "text"))
        position, lowest = position.astype(float, copy=False), np.full(admissions, np.inf)
        np.fmin.at(lowest, admission, position)
        first = position == lowest[admission]
        np.maximum.at(texts, admission[first], text[first])  # of equals, the same one in any order of rows
    return texts


def _used(names: pd.Series) -> list[str]:
    return list(names.dropna().unique())


def _numbered(events: pd.DataFrame, texts: pd.Index) -> pd.DataFrame:
    """With `text` in place of `name`."""
    numbers = np.append(texts.get_indexer(events["name"].cat.categories), NO_TEXT).astype(np.int32)
    return events.drop(columns="name").assign(text=numbers[events["name"].cat.codes])


def _by_text(events: pd.DataFrame) -> pd.DataFrame:
    return _sorted(events, moments(events["admission"], events["text"].to_numpy() - NO_TEXT))


def _newest_first(events: pd.DataFrame) -> pd.DataFrame:
    return _sorted(events, moments(events["admission"], NEVER - seconds(events["known"])))


def _sorted(events: pd.DataFrame, keys: np.ndarray) -> pd.DataFrame:
    return _taken(events, np.argsort(keys, kind="stable"))


def _first_starts(drugs: pd.DataFrame) -> pd.DataFrame:
    firsts = np.flatnonzero(changes(drugs["admission"].to_numpy(), drugs["text"].to_numpy()))
    known = np.fmin.reduceat(drugs["known"].to_numpy(), firsts)
    return _taken(drugs.drop(columns="known"), firsts).assign(known=known)


def _taken(events: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Unlike `take`, builds no index, which would be half as large again as the table."""
    if len(rows) == len(events) and (rows[1:] > rows[:-1]).all():
        return events.reset_index(drop=True)
    return pd.DataFrame({name: column.array.take(rows) for name, column in events.items()}, copy=False)
