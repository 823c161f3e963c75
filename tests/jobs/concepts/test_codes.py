import pandas as pd
import pytest

from tests.support.product import files_at
from trialvec_jobs.concepts.codes import GROUP, OWN, PARENT, Coder
from trialvec_jobs.concepts.mentions import Matcher
from trialvec_jobs.concepts.record_texts import NOTHING, WORDS, in_concepts
from trialvec_jobs.concepts.spellings import spellings
from trialvec_jobs.concepts.vocabulary import read_vocabulary

ASTHMA, HYPERTENSION, T2, DIABETES, PROSTATE, PNEUMONIA, GOUT = (
    f"doid{number}" for number in (2841, 10825, 9352, 9351, 10283, 552, 13189)
)
T1, HYPOPHOSPHATASIA, PHOSPHORUS = "doid9744", "doid14213", "Other disorders of phosphorus metabolism"
COR_PULMONALE = "doid8515"
# Ids and titles as the Disease Ontology and the ICD publish them. The documents mention all but gout.
ROWS = [
    (9, "4019", "Unspecified essential hypertension", HYPERTENSION, OWN),
    (10, "I10", "Essential (primary) hypertension", HYPERTENSION, OWN),
    (9, "185", "Malignant neoplasm of prostate", PROSTATE, OWN),
    (10, "J45909", "Unspecified asthma, uncomplicated", ASTHMA, PARENT),
    (10, "E119", "Type 2 diabetes mellitus without complications", T2, PARENT),
    (9, "25060", "Diabetes with neurological manifestations, type II or unspecified type", T2, PARENT),
    (9, "25001", "Diabetes mellitus without mention of complication, type I", T1, PARENT),
    (10, "E8339", PHOSPHORUS, PHOSPHORUS.lower(), WORDS),
    (9, "2508", "Diabetes with other specified manifestations", DIABETES, PARENT),
    (9, "486", "Pneumonia, organism unspecified", PNEUMONIA, GROUP),
    (9, "41519", "Other pulmonary embolism and infarction", "other pulmonary embolism and infarction", WORDS),
    (9, "V175", "Family history of asthma", f"family history of {ASTHMA}", WORDS),
    (9, "2749", "Gout, unspecified", "gout", WORDS),
]


@pytest.fixture(scope="module")
def coded(data, tmp_path_factory):
    files = files_at(data / "terminologies", tmp_path_factory.mktemp("scratch"))
    vocabulary = read_vocabulary(files)
    known = spellings(vocabulary.names)
    matcher = Matcher(
        known.only(
            {ASTHMA, HYPERTENSION, T1, T2, HYPOPHOSPHATASIA, DIABETES, PROSTATE, PNEUMONIA, COR_PULMONALE}
        )
    )
    coder = Coder(vocabulary.codes, known.phrases, files)
    codes = pd.DataFrame([row[:2] for row in ROWS], columns=["version", "code"]).reset_index(names="text")
    texts = [*(row[2] for row in ROWS), "Drug for asthma"]
    return lambda strict: in_concepts(
        texts, codes.assign(diagnoses=1), coder, matcher, vocabulary.titles(), strict
    )


def test_under_strict_a_code_falls_back_to_its_parent_its_group_or_its_words(coded):
    found = coded(strict=True)
    assert list(zip(found["text"], found["route"], strict=True))[:-1] == [row[3:] for row in ROWS]
    assert found["concept"].fillna("").tolist()[-3:] == ["", GOUT, ""]
    assert found["text"].iloc[-1] == f"drug for {ASTHMA}"


def test_under_published_a_code_without_its_own_concept_has_no_text(coded):
    found = coded(strict=False)
    assert found["text"].tolist() == [HYPERTENSION, HYPERTENSION, PROSTATE, *[""] * 10, f"drug for {ASTHMA}"]
    assert set(found["route"][3:-1]) == {NOTHING}
