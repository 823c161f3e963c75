"""From a name or a file, and the `--set` options, to validated experiments."""

import os
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from trialvec.runtime.errors import UserError, suggestion
from trialvec.runtime.locations import local_path, on_s3, path_or_s3
from trialvec.settings.experiment import Experiment, merged
from trialvec.settings.paths import change_paths, is_path_key
from trialvec_workflows.bundled import EXPERIMENTS

MOST_BYTES = 1 << 20
MOST_DEPTH = 20  # of values within a file, and of files that extend or include one another
MOST_EXPERIMENTS = 100


class Study(NamedTuple):
    """What one command runs: an experiment, or those that a file includes."""

    name: str
    experiments: dict[str, Experiment]  # by the folder under `--out` that each reports to


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, which YAML lets pass, and aliases, which can grow without end."""

    def fetch_alias(self) -> None:
        raise yaml.MarkedYAMLError(
            problem="aliases are not read; use 'extends'", problem_mark=self.get_mark()
        )

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        if len(self.marks) > MOST_DEPTH:  # the parser keeps one for each open list or mapping
            raise yaml.MarkedYAMLError(
                problem=f"values are nested over {MOST_DEPTH} deep", problem_mark=self.marks[-1]
            )
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        firsts: dict[str, yaml.Node] = {}
        for key, _ in node.value:
            if firsts.setdefault(str(key.value), key) is not key:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


# As in YAML 1.2, 1e-3 is a number.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def load(name: str, options: Sequence[str] = ()) -> Study:
    file = _find(name, Path())
    changes: dict[str, Any] = {}
    for option in options:
        changes = merged(changes, _option(option))
    found = list(islice(_included(file, changes, ()), MOST_EXPERIMENTS + 1))
    if len(found) > MOST_EXPERIMENTS:
        raise UserError(f"{file} includes over {MOST_EXPERIMENTS} experiments; run them in parts")
    names = [experiment.name for experiment in found]
    if len(set(names)) < len(names):
        raise UserError(f"{file} includes two experiments of one name; give each its own")
    if "include" in _read(file, ()):
        return Study(file.stem, dict(zip(names, found, strict=True)))
    return Study(names[0], {"": found[0]})


def pathless(experiment: dict[str, Any]) -> dict[str, Any]:
    """For a task's key, which must not change when files move."""
    experiment = deepcopy(experiment)
    change_paths(Experiment, experiment, lambda *_: None)
    return experiment


def _included(file: Path, changes: dict[str, Any], parents: tuple[Path, ...]) -> Iterator[Experiment]:
    """A file's own keys apply to each experiment that it includes, and the options apply last."""
    given = merged(_read(file, parents), changes)
    if "include" not in given:
        yield _validated(file, {"name": "-".join(re.findall(r"\w[\w.+-]*", file.stem))[:100]} | given)
        return
    shared = {key: value for key, value in given.items() if key not in ("include", "name", "description")}
    if not given["include"] or not isinstance(given["include"], list):
        raise UserError(f"{file}: 'include' must be a list of experiments")
    for inner in given["include"]:
        yield from _included(inner, shared, (*parents, file))


def _read(file: Path, parents: tuple[Path, ...]) -> dict[str, Any]:
    """The file's keys over those of the one that it extends, with every path made absolute."""
    if file in parents:
        raise UserError(f"{file} extends or includes itself")
    if len(parents) >= MOST_DEPTH:
        raise UserError(f"{parents[0]} extends or includes files over {MOST_DEPTH} deep; merge some of them")
    if file.stat().st_size > MOST_BYTES:
        raise UserError(f"{file} is over {MOST_BYTES >> 20} MB, too large for an experiment")
    given = _parse(file.read_bytes(), str(file)) or {}
    if not isinstance(given, dict):
        raise UserError(f"{file} must hold keys and values, such as 'extends: race-fasttext'")
    given = _anchored(given, file.parent)
    if isinstance(given.get("include"), list):
        given["include"] = [_find(str(inner), file.parent, file) for inner in given["include"]]
    if "extends" not in given:
        return given
    base = _read(_find(str(given.pop("extends")), file.parent, file), (*parents, file))
    base.pop("name", None)
    return merged(base, given)


def _find(name: str, folder: Path, asking: Path | None = None) -> Path:
    """A file by its path, or a named experiment. A user's `demo.yaml` may extend the named `demo`."""
    typed = _at(folder, str(local_path(name, str(asking or "EXP"), "a file on this machine, or a name")))
    for path in (typed, EXPERIMENTS / f"{name}.yaml", folder / f"{name}.yaml"):
        if path.is_file() and path.resolve() != asking:
            return path.resolve()
    named = sorted(path.stem for path in EXPERIMENTS.glob("*.yaml"))
    raise UserError(f"'{name}' is neither a file nor a named experiment; {suggestion(name, named)}")


def _option(option: str) -> dict[str, Any]:
    key, equals, text = option.partition("=")
    if not equals:
        raise UserError(f"--set {option}: write KEY=VALUE, such as seeds.embedding=1")
    parts = tuple(key.strip().split("."))
    value = (text or None) if is_path_key(Experiment, parts) else _parse(text, f"--set {key}")
    for part in reversed(parts):
        value = {part: value}
    return _anchored(value, Path())  # type: ignore[arg-type]


def _parse(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hints = {"escape": "; put a path with backslashes in single quotes", r"'\t'": "; indent with spaces"}
        hint = "".join(advice for sign, advice in hints.items() if sign in str(error.problem))
        raise UserError(f"{origin}, line {line}: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{origin} is not valid YAML: {error}") from None


def _anchored(given: dict[str, Any], folder: Path) -> dict[str, Any]:
    for estimator in given["estimators"] if isinstance(given.get("estimators"), list) else ():
        if isinstance(estimator, dict) and (file := _module_file(estimator, folder)):
            estimator.setdefault("file", file)
    change_paths(Experiment, given, partial(_absolute, folder))
    return given


def _module_file(estimator: dict[str, Any], folder: Path) -> str | None:
    """`mine.py` for the class `mine.Ridge`, if the folder has it."""
    name = "/".join(str(estimator.get("class")).split(".")[:-1]) + ".py"
    return name if os.path.lexists(folder / name) else None


def _absolute(folder: Path, typed: str, key: str) -> str:
    return typed if on_s3(typed) else os.path.realpath(_at(folder, path_or_s3(typed, key)))


def _at(folder: Path, path: str) -> Path:
    """A file written on Windows has backslashes in its paths."""
    return folder / (path if os.path.lexists(folder / path) else path.replace("\\", "/"))


def _validated(file: Path, given: dict[str, Any]) -> Experiment:
    try:
        return Experiment.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if part != "[key]")
        problem = first["msg"].removeprefix("Value error, ")
        raise UserError(": ".join(part for part in (file.name, key, problem) if part)) from None
