"""Study records of ClinicalTrials.gov's API, version 2: pages, lists, JSON Lines, or one study a file."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from trialvec.io.files import File, Files
from trialvec.runtime.errors import UserError

CHUNK = 4 << 20
LONGEST_VALUE = 512 << 20  # characters of one study or one page; a list or JSON Lines may be any length
_BETWEEN = re.compile(r"[\s,\[\]]*")

T = TypeVar("T")


def study_files(files: Files) -> list[File]:
    return [file for file in files.all if file.suffix in (".json", ".jsonl", ".ndjson")]


def read_studies(files: list[File], convert: Callable[[str, dict[str, Any]], T]) -> Iterator[T]:
    """What `convert` makes of each study, given its NCT number and its record."""
    for file in files:
        try:
            for value in _values(file):
                for study in value.get("studies", [value]):
                    yield convert(study["protocolSection"]["identificationModule"]["nctId"].upper(), study)
        except UnicodeDecodeError:
            raise UserError(f"{file.name} is not UTF-8 text; save it as UTF-8") from None
        except RecursionError:
            raise UserError(f"{file.name} is nested too deeply to hold studies; check the path") from None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else "a field of the wrong kind"
            raise UserError(f"{file.name} has a record with {cause}; it needs studies of API v2") from None


def _values(file: File) -> Iterator[Any]:
    """The file's top-level values, or the items of its top-level list, with one in memory at a time."""
    decode = json.JSONDecoder().raw_decode
    with file.stream() as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig")
        buffer, at, open_lists = text.read(CHUNK), 0, 0
        if not buffer:
            raise UserError(f"{file.name} is empty; get it again")
        while True:
            between = _BETWEEN.match(buffer, at)[0]  # type: ignore[index]
            at, open_lists = at + len(between), open_lists + between.count("[") - between.count("]")
            try:
                value, at = decode(buffer, at)
            except json.JSONDecodeError as error:
                if len(buffer) - at > LONGEST_VALUE:
                    raise UserError(
                        f"{file.name} is damaged, or has a page over {LONGEST_VALUE >> 20} MB; use JSON Lines"
                    ) from None
                if more := text.read(max(CHUNK, len(buffer) - at)):
                    buffer, at = buffer[at:] + more, 0
                elif at < len(buffer) or open_lists:
                    raise UserError(
                        f"{file.name} is not sound JSON ({error.msg}); if it is cut short, get it again"
                    ) from None
                else:
                    return
            else:
                yield value
