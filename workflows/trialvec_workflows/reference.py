"""Writes docs/keys.md from the experiment's schema."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from trialvec.settings.estimators import Lstm
from trialvec.settings.experiment import Experiment
from trialvec.settings.section import Section

INTRODUCTION = """# Keys

Every key of an [experiment](experiments.md), beside `extends` and `include`. `make keys` writes this page
from the schema. A key with no default takes one from other keys, or is needed once its section is given.
"""
_ENTRY = {"primary": ".OUTCOME", "estimators": "[]", "policy.steps": "[]"}
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def page() -> str:
    return "\n".join([INTRODUCTION, *_tables("Top level", "", Experiment), *_tables("LSTM", "", Lstm)])


def _tables(title: str, prefix: str, section: type[Section]) -> Iterator[str]:
    rows, inner = ["| key | default | values | meaning |", "|---|---|---|---|"], dict[str, type[Section]]()
    for name, field in section.model_fields.items():
        key, parts = prefix + (field.alias or name), [*_parts(field.annotation), *field.metadata]
        default, values = _default(field), "; ".join(filter(None, map(_values, parts)))
        for part in parts:
            if isinstance(part, type) and issubclass(part, Section) and part not in inner.values():
                inner[key + _ENTRY.get(key, "")], values = part, "see below"
        rows.append(f"| `{key}` | {default} | {values} | {field.description} |")
    yield "\n".join([f"## {title}", "", *rows, ""])
    for key, part in inner.items():
        yield from _tables(f"`{key}`", f"{key}.", part)


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _values(part: Any) -> str:
    if isinstance(part, BeforeValidator) and isinstance(part.func, partial):  # from `one_of`
        return ", ".join(f"`{name}`" for name in part.func.args[0])
    if isinstance(part, str):  # of a `Literal`
        return f"`{part}`"
    return "".join(f"{sign} {getattr(part, name):,}" for name, sign in _BOUNDS.items() if hasattr(part, name))


def _default(field: FieldInfo) -> str:
    if field.is_required() or isinstance(field.default, Section) or field.default in (None, "", (), {}):
        return ""
    plain = to_jsonable_python(field.default, exclude_none=True)
    return "`{}`".format(json.dumps(plain).replace('"', ""))


if __name__ == "__main__":
    print(page(), end="")
