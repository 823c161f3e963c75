"""Which of a source's files hold a table. No file that may have more of its rows is passed over."""

import re
from collections import defaultdict

from trialvec.io.names import PART, TABLE_SUFFIXES, continues
from trialvec.io.opening import File, require_readable
from trialvec.runtime.errors import UserError


def find_table(files: list[File], location: str, stem: str, taken: set[str]) -> File | None:
    """A file that was unzipped beside its `.gz` is preferred."""
    near = [file for file in files if (stem in file.stem or _lies_in(file, stem)) and file.stem not in taken]
    packed = {f"{file.name.lower()}.gz" for file in near}
    near = [file for file in near if file.name.lower() not in packed]
    parts = _parts(near, location, stem)
    near = sorted(set(near) - set(parts), key=lambda file: file.name)
    found = [file for file in near if file.stem == stem and file.suffix in TABLE_SUFFIXES]
    if parts:
        found.append(File(_folder(parts[0]), parts[0].path, parts=parts) if len(parts) > 1 else parts[0])
    further = [file for file in near if continues(stem, file.stem, file.suffix)]
    for file in further if found else [*further, *(file for file in near if file.stem == stem)]:
        require_readable(file)
    if len(found) + len(further) > 1:
        raise several_files(stem, *[*found, *further][:2])
    if further and sum(file.suffix != ".md" for file in files) > 1:  # a file by itself may have any name
        raise UserError(
            f"{further[0].name} seems to be the table '{stem}'; give it that name, or move it away"
        )
    if not found:
        return None
    found[0].namesakes = [file for file in near if file is not found[0] and file.suffix in TABLE_SUFFIXES]
    return found[0]


def several_files(stem: str, first: File, second: File) -> UserError:
    """They are not joined unasked, since one may be an older copy of the other."""
    return UserError(
        f"both {first.name} and {second.name} seem to hold the table '{stem}'; to read them as one, put them "
        f"in a folder '{stem}' as {stem}_1, {stem}_2 and so on, or else move one away"
    )


def parts_joined(files: list[File]) -> list[File]:
    """A folder of nothing but parts, which may lie in partitions such as `site=North`, is one table."""
    folders, joined = defaultdict(list), []
    for file in files:
        folder, _, name = file.name.rpartition("/")
        folders[re.sub(r"(/+[^/=]+=[^/]*)*/*$", "", folder)].append((name, file))
    for folder, inside in folders.items():
        data = [(name, file) for name, file in inside if not name.startswith("_") and file.suffix != ".md"]
        if not data or not all(PART.fullmatch(name) for name, _ in data):
            joined += [file for _, file in inside]
        elif f"{folder}/_delta_log" in folders:
            raise UserError(f"{folder} is a Delta table, whose parts keep old rows; save it as plain Parquet")
        else:
            parts = [file for _, file in data]
            joined.append(File(folder, parts[0].path, parts=parts))
    return sorted(joined, key=lambda file: file.name)


def _parts(near: list[File], location: str, stem: str) -> list[File]:
    """The tables in the one folder of that name. If one has the name itself, it and its numbered sequels."""
    inside = [
        file
        for file in near
        if _lies_in(file, stem)
        and _folder(file).rstrip("/") != location.rstrip("/")
        and file.name != location
    ]
    inside = [file for file in inside if file.suffix != ".md" and not file.stem.startswith(("_", "readme"))]
    if any(file.stem == stem for file in inside):
        inside = [file for file in inside if file.stem == stem or continues(stem, file.stem, file.suffix)]
    tables = all(file.suffix in TABLE_SUFFIXES and not file.parts for file in inside)
    distinct = len({file.stem for file in inside}) == len(inside)
    return inside if tables and distinct and len(set(map(_folder, inside))) == 1 else []


def _folder(file: File) -> str:
    return file.name.rpartition("/")[0]


def _lies_in(file: File, folder: str) -> bool:
    return _folder(file).rpartition("/")[2].lower() == folder
