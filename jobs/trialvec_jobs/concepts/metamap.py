"""MetaMap's fielded output (`-N`): for each document, the phrases that it took for concepts."""

import io
import re
from collections import defaultdict

from trialvec.io.files import File
from trialvec.runtime.errors import UserError
from trialvec.study.text import tokenise

# "Breast Cancer"-ti-1-"breast cancers"-noun-0: a name, where it was, the text, and a negation flag.
_TRIGGER_TEXT = re.compile(r'"-[^"]*-\d+-"(.*?)"-[A-Za-z]*-[01]')


def read_phrases(files: list[File], of_cui: dict[str, str]) -> dict[str, dict[str, str]]:
    """Phrases stand in for MetaMap's positions, which count from the start of an input that we never see.

    Where one phrase triggered several concepts, that with the highest score counts.
    """
    scored: dict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
    for file in files:
        with file.stream() as stream:
            for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig", errors="replace"), 1):
                fields = line.split("|")
                if fields[1:2] != ["MMI"]:  # an abbreviation, or MetaMap's banner
                    continue
                try:
                    score, cui, triggers = float(fields[2]), fields[4].lower(), "|".join(fields[6:])
                except (ValueError, IndexError):
                    raise UserError(f"{file.name}: line {number} is cut short; run MetaMap again") from None
                of_document, claim = scored[fields[0].strip("' ")], (score, of_cui.get(cui, cui))
                for phrase in filter(None, (" ".join(tokenise(t)) for t in _TRIGGER_TEXT.findall(triggers))):
                    of_document[phrase] = max(claim, of_document.get(phrase, claim))
    return {doc_id: {phrase: claim[1] for phrase, claim in found.items()} for doc_id, found in scored.items()}
