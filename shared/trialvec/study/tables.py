"""The tables that pass between jobs. A table that only one job reads is declared in that job."""

from typing import NamedTuple

import pandas as pd
import pyarrow as pa


class Table(NamedTuple):
    name: str
    columns: dict[str, pa.DataType]
    families: dict[str, pa.DataType] | None = None  # any number of further columns, by their prefix
    version: int = 1

    def to_arrow(self, frame: pd.DataFrame) -> pa.Table:
        further = {
            name: kind
            for prefix, kind in (self.families or {}).items()
            for name in frame.columns
            if name.startswith(prefix)
        }
        schema = pa.schema(self.columns | further)
        table = pa.table({name: pa.array(frame[name], from_pandas=True) for name in schema.names})
        return table.cast(schema).replace_schema_metadata({"trialvec": f"{self.name} {self.version}"})


# A row only where the count is known; a known zero has its row. `total` is the size of the trial.
ENROLMENT = Table(
    "enrolment",
    {
        "nct_id": pa.string(),
        "attribute": pa.string(),
        "group": pa.string(),
        "count": pa.int64(),
        "total": pa.int64(),
    },
)
# The numbers that trials with enrolment once had. Each `former` stands once.
FORMER_NUMBERS = Table("former_numbers", {"former": pa.string(), "nct_id": pa.string()})
UNKNOWN_LABELS = Table(
    "unknown_labels", {"attribute": pa.string(), "label": pa.string(), "trials": pa.int64()}
)

# One row per document, in order of `doc_id`. `tokens` is its length by `trialvec.study.text.tokenise`.
DOCUMENTS = Table(
    "documents", {"doc_id": pa.string(), "year": pa.int16(), "text": pa.string(), "tokens": pa.int64()}
)
LINKS = Table("links", {"doc_id": pa.string(), "nct_id": pa.string()})

# The diseases that the documents mention. `concept` is an id.
CONCEPTS = Table("concepts", {"concept": pa.string(), "name": pa.string(), "documents": pa.int64()})

# Every arm lists the same documents in the same order, those with no repeats too.
REPEATS = Table("repeats", {"doc_id": pa.string(), "repeats": pa.int32(), "tokens": pa.int64()})
BINS = Table(
    "bins", {"bin": pa.string(), "repeats": pa.int32(), "trials": pa.int64(), "documents": pa.int64()}
)

# Distinct texts. A text's number is its row here, and in the `vectors.npy` made from this table:
# float32, one row per text, all zero where the embedding has no vector for it.
TEXTS = Table("texts", {"text": pa.string()})
VECTORS = "vectors.npy"

# The ICD codes of the records' diagnoses, each one's title as a row of TEXTS, and its number of uses.
CODES = Table(
    "codes", {"version": pa.int8(), "code": pa.string(), "text": pa.int32(), "diagnoses": pa.int64()}
)
# One row for each of the records' TEXTS: null unless that is the title of a diagnosis with a concept.
DISEASES = Table("diseases", {"concept": pa.string()})
# Each concept of the vocabulary, and every `broader` one that it is a kind of and that documents mention.
KINDS = Table("kinds", {"concept": pa.string(), "broader": pa.string()})

# A group's share of each disease's patients. The counts are null where a user gave only the share.
PREVALENCE = Table(
    "prevalence",
    {"concept": pa.string(), "share": pa.float64(), "members": pa.int64(), "patients": pa.int64()},
)
# The rows of a user's prevalence table, as typed, and the `name` of the disease that each was taken for.
MATCHES = Table("matches", {"disease": pa.string(), "name": pa.string()})

# A row for each disease whose `year` is "all", and one for each year in which it has trials. `gap` is
# `participant_share` minus `patient_share`. The interval is the gap's, or in an audit with no prevalence
# the participant share's; SHARE_INTERVALS has the latter for the same rows.
AUDIT = Table(
    "audit",
    dict.fromkeys(("disease", "group", "year"), pa.string())
    | {"trials": pa.int64()}
    | dict.fromkeys(("participant_share", "patient_share", "gap", "ci_low", "ci_high"), pa.float64())
    | {"concept": pa.string()},
)
SHARE_INTERVALS = Table("share_intervals", {"share_low": pa.float64(), "share_high": pa.float64()})
# Each trial once for each of its diseases. `members` are those of its `participants` who are of the group.
AUDITED = Table(
    "audited",
    {
        "concept": pa.string(),
        "nct_id": pa.string(),
        "year": pa.int16(),
        "members": pa.float64(),
        "participants": pa.int64(),
    },
)

# The words of a word-vector model, the most frequent first: the rows of that model's `vectors.npy`.
WORDS = Table("words", {"word": pa.string(), "count": pa.int64()})

# An example's number is its row. `cluster` numbers the patients from 0, and is no id of the source.
# `fold` and `validation` belong to the patient: with fold k as the test set, the flagged patients of
# the other folds are the validation set. `died`: in that stay or within 30 days of its end. It and
# `group_<attribute>` are null where they are not known; the study's attribute has one, even if it is an
# intersection. `category_*` and `number_*` are the features.
# `band_age` is one of AGE_BANDS.
# Where examples are pairs of diseases, `cluster` and `partner` are the two, as rows of TEXTS, and `deal_*`
# their folds in each deal of diseases. Where they are a patient and a disease to come, `target` is that.
EXAMPLES = Table(
    "examples",
    {
        "cluster": pa.int32(),
        "fold": pa.int8(),
        "validation": pa.bool_(),
        "label": pa.float64(),
        "died": pa.bool_(),
    },
    {
        "partner": pa.int32(),
        "deal_": pa.int8(),
        "target": pa.int32(),
        "group_": pa.string(),
        "band_": pa.string(),
        "category_": pa.string(),
        "number_": pa.float64(),
    },
)

# The distinct texts of each field of each example. `position` is 0 for the newest, and texts that
# became known together share one. `text` is a row of TEXTS.
ITEMS = Table(
    "items",
    {
        "example": pa.int32(),
        "field": pa.dictionary(pa.int8(), pa.string()),
        "position": pa.int32(),
        "text": pa.int32(),
    },
)

# `test` is false for validation rows. `embedded`: some text of the example had a vector. `score` is the
# predicted number, or for a class any score that rises with it. `predicted` is the estimator's own
# answer, and `probability` is null where it gives none.
PREDICTIONS = Table(
    "predictions",
    {
        "example": pa.int32(),
        "test": pa.bool_(),
        "embedded": pa.bool_(),
        "score": pa.float64(),
        "predicted": pa.float64(),
        "probability": pa.float64(),
    },
)

# Each subject's first row has the rule "read", and each later row says what one rule removed.
ATTRITION = Table(
    "attrition", {"subject": pa.string(), "rule": pa.string(), "removed": pa.int64(), "left": pa.int64()}
)
