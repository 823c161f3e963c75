"""The keys that hold a path. Each is declared with `IsPath`, and all that handles paths finds it here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel

Key = tuple[str, ...]
EACH = "*"  # in a key, stands for every entry of a list or mapping


@dataclass(frozen=True)
class IsPath:
    role: str = ""  # what tasks call the files there; by default the name of the key's section


@cache
def path_keys(schema: type[BaseModel]) -> dict[Key, IsPath]:
    keys: dict[Key, IsPath] = {}
    for name, field in schema.model_fields.items():
        outer = (field.alias or name,)
        for mark in field.metadata:
            if isinstance(mark, IsPath):
                keys[outer] = mark
        for place, section in _sections(field.annotation, outer):
            keys |= {place + key: mark for key, mark in path_keys(section).items()}
    return keys


def is_path_key(schema: type[BaseModel], key: Key) -> bool:
    return any(
        len(known) == len(key) and all(part in (EACH, given) for part, given in zip(known, key, strict=True))
        for known in path_keys(schema)
    )


def change_paths(schema: type[BaseModel], given: dict[str, Any], change: Callable[[str, str], Any]) -> None:
    """Puts `change(path, dotted key)` in place of each path in `given`, which need not be valid."""
    for *outer, name in path_keys(schema):
        for place, section in _found(given, tuple(outer)):
            if section.get(name):
                section[name] = change(str(section[name]), ".".join((*place, name)))


def paths_by_role(settings: BaseModel) -> dict[str, str]:
    given = settings.model_dump(by_alias=True)
    return {
        mark.role or ".".join(place): section[name]
        for (*outer, name), mark in path_keys(type(settings)).items()
        for place, section in _found(given, tuple(outer))
        if section[name]
    }


def _sections(annotation: Any, place: Key) -> Iterator[tuple[Key, type[BaseModel]]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield place, annotation
    for inner in get_args(annotation):
        yield from _sections(inner, (*place, EACH) if get_origin(annotation) in (tuple, dict) else place)


def _found(given: Any, key: Key, place: Key = ()) -> Iterator[tuple[Key, dict[str, Any]]]:
    """Each mapping at `key`, with its own key. An entry of a list goes by its `name`."""
    if not key:
        if isinstance(given, dict):
            yield place, given
        return
    entries = list(given.items()) if isinstance(given, dict) else []
    if isinstance(given, list | tuple):
        entries = [(entry.get("name"), entry) for entry in given if isinstance(entry, dict)]
    for name, entry in entries:
        if key[0] in (EACH, name):
            yield from _found(entry, key[1:], (*place, str(name)))
