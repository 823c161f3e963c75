import pytest

from trialvec.study.text import tokenise


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Type 1 diabetes, not type 2.", ["type", "1", "diabetes", "not", "type", "2"]),
        ("HbA1c of 7.5% (n=238); 2.5mg", ["hba1c", "of", "7.5", "n", "238", "2.5mg"]),
        ("Sjögren's/β-blocker_dose", ["sjögren", "s", "β", "blocker", "dose"]),
        ("ended in 2019. Then", ["ended", "in", "2019", "then"]),
        (" \n--", []),
    ],
)
def test_tokens(text, tokens):
    assert tokenise(text) == tokens


def test_an_accent_typed_as_a_mark_splits_no_word():
    assert tokenise("Sjo\u0308gren") == ["sj\u00f6gren"]
