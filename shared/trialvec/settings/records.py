"""Where the records are, how a hospital's own tables are read, and which stays are studied."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from trialvec.io.dates import zone_name
from trialvec.runtime.errors import suggestion
from trialvec.settings.section import Day, Section, Sourced, one_of
from trialvec.study.groups import GROUPS

# The records that can be downloaded, each with the download that has its codes' titles if it lacks them.
OPEN_RECORDS = {"uci-diabetes": "icd9-titles", "mimic-iv-demo": None, "mimic-iii-demo": None}

_PERSON = ("age", "sex", "race", "ethnicity", "site")
OWN_COLUMNS = {
    "patients": ("patient_id", "birth_date", "birth_year", "death_date", *_PERSON),
    "admissions": (
        *("admission_id", "patient_id", "admitted", "discharged", "destination", "died", "death_date"),
        *("elective", "patient_class", *_PERSON),
        *("admitting_diagnosis", "admission_type", "admission_location", "insurance", "marital_status"),
    ),
    "diagnoses": ("code", "admission_id", "patient_id", "date", "version", "title", "position"),
    "icu_stays": ("admission_id", "entered", "left", "unit"),
    "procedures": ("admission_id", "code", "title"),
    "drugs": ("admission_id", "started", "name"),
}
MEANINGS = {
    "sex": GROUPS["sex"],
    "race": (*GROUPS["race"], "hispanic"),
    "ethnicity": GROUPS["ethnicity"],
    "destination": ("died", "hospice", "other"),
    "died": ("died", "alive"),
    "elective": ("elective", "unplanned"),
    "patient_class": ("inpatient", "outpatient"),
    "admission_type": ("elective", "unplanned", "outpatient"),  # read after the two above, which outrank it
    "version": ("9", "10", "other"),
}


def _as_text(given: Any) -> Any:
    """YAML reads 1 as a number, and each of `yes` and `true` as the same truth."""
    if not isinstance(given, dict):
        return given
    truths = {True: ("yes", "true"), False: ("no", "false")}
    return {
        word: "unknown" if value is None else str(value)
        for key, value in given.items()
        for word in (truths[key] if isinstance(key, bool) else [str(key)])
    }


Names = Annotated[dict[str, str], BeforeValidator(_as_text)]


def _table(name: str) -> Any:
    return Field({}, description=f"Own records: the `file`, and your name for each column of `{name}`.")


class RecordFiles(Sourced):
    source: Annotated[str, one_of(*OPEN_RECORDS)] | None = Field(
        None, description="What to download if there is no `path`."
    )
    dates: Annotated[str, one_of("day-first", "month-first")] | None = Field(
        None, description="How to read 01/02/2024, where a file's other dates do not tell."
    )
    timezone: Annotated[str, BeforeValidator(zone_name)] | None = Field(
        None,
        description="The hospital's time zone, such as `America/New_York`: that of times which give none.",
    )
    icd: Annotated[str, one_of("9", "10")] | None = Field(
        None, description="Own records: the version of the diagnoses' codes, where no column gives it."
    )
    patients: Names = _table("patients")
    admissions: Names = _table("admissions")
    diagnoses: Names = _table("diagnoses")
    icu_stays: Names = _table("icu_stays")
    procedures: Names = _table("procedures")
    drugs: Names = _table("drugs")
    values: dict[Annotated[str, one_of(*MEANINGS)], Names] = Field(
        {}, description="By column, what each of your values means, such as `sex: {1: male}`."
    )

    @property
    def titles(self) -> str | None:
        return OPEN_RECORDS.get(self.source or "")

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        for table, columns in OWN_COLUMNS.items():
            for key in getattr(self, table):
                if key not in ("file", *columns):
                    raise ValueError(f"{table}: unknown key '{key}'; {suggestion(key, ('file', *columns))}")
        for column, values in self.values.items():
            for value, meaning in values.items():
                if meaning.lower() not in (known := (*MEANINGS[column], "unknown")):
                    hint = suggestion(meaning, known)
                    raise ValueError(f"values.{column}.{value}: '{meaning}' is not known; {hint}")
        return self


class Cohort(Section):
    paper: Annotated[str, one_of("race", "gender")] = Field(
        "race", description="Whose features the stays have; under `published`, also which stays count."
    )
    chart_events: bool = Field(False, description="Whether MIMIC's vital signs and the like are features.")
    prediction_hour: float = Field(24, ge=0, description="When a length of stay is predicted (`strict`).")
    count_deaths: bool = Field(False, description="Whether death within 30 days is an ICU readmission.")
    records_end: Day | None = Field(
        None,
        description="The last day that the records cover; for own records, by default the last admission's.",
    )
    test_from: Day | None = Field(None, description="Test on the patients first admitted from this day.")
    test_sites: Annotated[
        tuple[str, ...],
        BeforeValidator(lambda given: list(map(str, given if isinstance(given, list | tuple) else [given]))),
    ] = Field((), description="Test on the patients first admitted at these sites.")

    @property
    def held_out(self) -> bool:
        """Whether there is one test set, by date or by site, in place of folds."""
        return bool(self.test_from or self.test_sites)

    @model_validator(mode="after")
    def _one_split(self) -> Self:
        if self.test_from and self.test_sites:
            raise ValueError("give 'test_from' or 'test_sites', not both")
        return self
