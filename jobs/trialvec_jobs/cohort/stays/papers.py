"""Each paper's features, and the stays that it left out, which count only under `published`."""

from typing import NamedTuple


class Paper(NamedTuple):
    categories: tuple[str, ...]
    numbers: tuple[str, ...]
    fields: dict[str, tuple[str, ...]]  # by the kind of outcome
    longest_percentile: int | None = None  # longer stays are no examples of a length of stay
    drops_negatives: bool = False  # of patients who have a positive stay


_PERSON = ("race", "ethnicity", "sex")
_HISTORY = ("days_since_last_admission", "previous_admissions", "previous_procedures")
PAPERS = {
    "race": Paper(
        ("first_care_unit", "admission_type", "admission_location", "insurance", "marital_status", *_PERSON),
        (*_HISTORY, "age"),
        dict.fromkeys(
            ("regression", "classification"), ("procedures", "drugs", "diagnoses", "previous_diagnoses")
        ),
        drops_negatives=True,
    ),
    "gender": Paper(
        _PERSON,
        (*_HISTORY, "previous_diagnosis_count", "age"),
        {
            "regression": ("primary_diagnosis", "previous_diagnoses"),
            "classification": ("primary_diagnosis", "diagnoses", "previous_diagnoses"),
        },
        longest_percentile=95,
    ),
}
