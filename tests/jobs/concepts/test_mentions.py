import pytest

from trialvec_jobs.concepts.mentions import Matcher
from trialvec_jobs.concepts.spellings import Name, spellings

PREFERRED = {
    "dm": "diabetes mellitus",
    "t2": "type 2 diabetes mellitus",
    "all0": "acute lymphoblastic leukemia",
    "hl": "Hodgkin's lymphoma",
    "pd0": "Parkinson disease",
    "root": "disease",
    "mi0": "myocardial infarction",
    "cold1": "common cold",
    "cold2": "chronic obstructive lung disease",
}
SYNONYMS = [
    ("dm", "diabetes"),
    ("all0", "ALL"),
    ("cold1", "the cold"),
    ("cold2", "the cold"),
    ("mi0", "diabetes mellitus"),
]
MATCHER = Matcher(
    spellings([*(Name(c, text, True) for c, text in PREFERRED.items()), *(Name(*s, False) for s in SYNONYMS)])
)


@pytest.mark.parametrize(
    ("text", "replaced"),
    [
        ("Lipid therapy in type 2 diabetes mellitus.", "lipid therapy in t2"),
        ("Diabetes Mellitus, Type 2", "t2"),
        ("type 1 diabetes mellitus", "type 1 dm"),
        ("diabetes diabetes; myocardial infarctions", "dm dm mi0"),
        ("prediabetes and diabetesque", "prediabetes and diabetesque"),
        ("Parkinson's disease, Parkinsons disease, a disease", "pd0 pd0 a disease"),
        ("Hodgkin lymphoma but not non-Hodgkin's lymphoma", "hl but not non hodgkin s lymphoma"),
        ("acute lymphoblastic leukaemia (ALL): all with ALL", "all0 all0 all with all0"),
        ("ALL PATIENTS have diabetes", "all patients have dm"),
        ("out in the cold", "out in the cold"),
        ("İstanbul's Sjögren diabetes", "i̇stanbul s sjögren dm"),
        ("", ""),
    ],
)
def test_the_longest_whole_mention_becomes_its_id(text, replaced):
    assert MATCHER.replace(text)[0] == replaced.split()


def test_each_concept_of_a_text_is_listed_once():
    assert MATCHER.replace("myocardial infarction in diabetes, or diabetes mellitus")[1] == ["mi0", "dm"]
