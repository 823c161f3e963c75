"""The code that can change a stage's result, as syntax trees. It is read as files, and never imported.

From the stage's function, every import is followed, inside functions too, and a module counts whole.
`BY_NAME` and `PLUMBING` are the only exceptions, so code that nobody thought of counts.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from trialvec.runtime.artifact import sha256
from trialvec.runtime.code import JOBS, SHARED, files_in
from trialvec.runtime.syntax import Import, defined_by, names_in, plain, top_level
from trialvec.runtime.task import digest

ROOTS = {"trialvec": SHARED.parent, "trialvec_jobs": JOBS}
WHOLE = "*"

# What a stage is handed. Of their classes, only the methods that it calls count.
HANDED = ("trialvec.runtime.job", "trialvec.runtime.artifact")
# Lists of things that have nothing to do with each other, as a job's `entry` is. Only those in use count.
BY_NAME = (
    *HANDED,
    "trialvec.settings",
    "trialvec.study.downloads",
    "trialvec.study.estimators",
    "trialvec.study.outcomes",
    "trialvec.study.summaries",
    "trialvec.study.tables",
)
# Modules, and methods of HANDED, that only move bytes or end a task.
PLUMBING = ("trialvec.runtime", "trialvec.io.files", "trialvec.io.opening")
PLUMBING_METHODS = ("path", "write", "write_batches")


class Reach(NamedTuple):
    digest: str
    strings: frozenset[str]  # the texts in that code, among which is the name of each table that it reads
    attributes: frozenset[str]


@cache
def reach(job: str, function: str) -> Reach:
    package, found = f"trialvec_jobs.{job}", _Walk()
    found.use(f"{package}.entry", function)
    folders = {JOBS / "trialvec_jobs" / job}
    # A module that no import leads to can only be loaded by its name.
    for path in files_in(*folders):
        name = ".".join(path.relative_to(JOBS).with_suffix("").parts).removesuffix(".__init__")
        if path.suffix == ".py" and name not in found.modules:
            found.use(name, WHOLE)
    trees = {}
    for name, module in found.modules.items():
        if taken := [statement for statement in module.statements if statement in found.taken]:
            trees[name] = plain(taken)
            if {"__file__", "resources"} & {word for each in taken for word in names_in(each)}:
                folders.add(module.path.parent)
    data = sorted(
        (path.relative_to(folder).as_posix(), sha256(path))
        for folder in folders
        for path in files_in(folder)
        if path.suffix != ".py"
    )
    return Reach(digest([trees, data]), frozenset(found.strings), frozenset(found.attributes))


def imported(tree: ast.AST, package: str) -> Iterator[tuple[str, str]]:
    """Each module that is imported anywhere in the tree, and what is taken from it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, WHOLE) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                inner = f"{module}.{alias.name}"
                yield (inner, WHOLE) if _path(inner) else (module, alias.name)


class _Module:
    def __init__(self, name: str, path: Path) -> None:
        self.path = path
        self.package = name if path.stem == "__init__" else name.rpartition(".")[0]
        self.by_name = _within(name, BY_NAME) or name.endswith(".entry")
        tree = ast.parse(path.read_bytes())
        self.statements = list(top_level(tree, by_method=name in HANDED))
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        # Under "" is what is there for its effect, which any import has. A method's name begins with a point.
        self.defining: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in self.statements:
            for defined in defined_by(statement):
                if isinstance(statement, Import):
                    self.defining[defined if defined in used else ""].append(statement)
                else:
                    self.defining[defined if statement in tree.body else f".{defined}"].append(statement)


class _Walk:
    def __init__(self) -> None:
        self.modules: dict[str, _Module] = {}
        self.taken: set[ast.stmt] = set()
        self.strings: set[str] = set()
        self.attributes: set[str] = set()

    def use(self, name: str, defined: str) -> None:
        if name not in self.modules:
            if (_within(name, PLUMBING) and name not in HANDED) or not (path := _path(name)):
                return
            module = self.modules[name] = _Module(name, path)
            self.use(name.rpartition(".")[0], "")
            self.use(name, "")
            for statement in module.statements:
                for other, _ in imported(statement, module.package) if isinstance(statement, Import) else ():
                    self.use(other, "")
        module = self.modules[name]
        whole = defined == WHOLE or (defined and not module.by_name)
        for statement in module.statements if whole else module.defining.get(defined, ()):
            if statement not in self.taken:
                self.taken.add(statement)
                self._follow(name, statement)

    def _follow(self, name: str, statement: ast.stmt) -> None:
        for other, defined in imported(statement, self.modules[name].package):
            self.use(other, defined)
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id in self.modules[name].defining:
                self.use(name, node.id)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings.add(node.value)
            elif isinstance(node, ast.Attribute) and node.attr not in self.attributes:
                self.attributes.add(node.attr)
                if node.attr not in PLUMBING_METHODS and not node.attr.startswith("__"):
                    for handed in HANDED:
                        self.use(handed, f".{node.attr}")


def _within(name: str, modules: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


def _path(module: str) -> Path | None:
    """Of one of this project's modules."""
    if not (root := ROOTS.get(module.partition(".")[0])):
        return None
    place = root.joinpath(*module.split("."))
    return next((path for path in (place / "__init__.py", place.with_suffix(".py")) if path.exists()), None)
