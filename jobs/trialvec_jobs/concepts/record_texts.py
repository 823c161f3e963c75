"""The records' texts as the embedding sees them, and the disease that each diagnosis is."""

import pandas as pd

from trialvec_jobs.concepts.codes import OWN, Coder
from trialvec_jobs.concepts.mentions import Matcher

WORDS, NOTHING = "the words of its title", "nothing"


def in_concepts(
    texts: list[str], codes: pd.DataFrame, coder: Coder, matcher: Matcher, names: dict[str, str], strict: bool
) -> pd.DataFrame:
    """For each text: its new `text`, and if it is a diagnosis's title its `concept` and `route`.

    `matcher` knows only the concepts that the documents mention, since no other can have a vector.
    Where codes share a title, the most used one decides.
    """
    rows: list[tuple[str, str | None, str | None]] = [
        (" ".join(matcher.replace(text)[0]), None, None) for text in texts
    ]
    commonest = codes.sort_values("diagnoses", ascending=False, kind="stable").drop_duplicates("text")
    for row, version, code in zip(
        *(commonest[name].tolist() for name in ("text", "version", "code")), strict=True
    ):
        found = list(coder.concepts((version, code), texts[row]))
        concept, route = next((each for each in found if each[0] in matcher.concepts), (None, WORDS))
        if concept:
            text = concept
        elif found and found[0][1] == OWN:  # by the concept's name, so that ICD-9 and ICD-10 agree
            concept = found[0][0]
            text = " ".join(matcher.replace(names[concept])[0])
        else:
            text = rows[row][0]
        rows[row] = (text, concept, route) if strict or route == OWN else ("", concept, NOTHING)
    return pd.DataFrame(rows, columns=["text", "concept", "route"], dtype="str")
