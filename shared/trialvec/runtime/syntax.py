"""Python source as what it does, without comments, docstrings or layout."""

import ast
from collections.abc import Iterator
from typing import Any

Import = ast.Import | ast.ImportFrom


def top_level(tree: ast.Module, by_method: bool) -> Iterator[ast.stmt]:
    """Those of a module's top level that run, with an import of several names as one for each.

    With `by_method`, a class gives way to the statements in it.
    """
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            yield from (ast.Import([alias]) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield from (
                ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names
            )
        elif isinstance(statement, ast.ClassDef) and by_method:
            yield from (inner for inner in statement.body if not _says_only(inner))
        elif not _says_only(statement):
            yield statement


def defined_by(statement: ast.stmt) -> list[str]:
    """The names that it gives a value, and "" if it does anything else."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=[alias]) | ast.ImportFrom(names=[alias]):
            return [(alias.asname or alias.name).partition(".")[0]]
        case ast.Assign(targets=[ast.Tuple(elts=targets)]) | ast.Assign(targets=targets):
            return [target.id if isinstance(target, ast.Name) else "" for target in targets]
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)):
            return [name]
    return [""]


def _says_only(node: Any) -> bool:
    """A docstring, or what is there for the type checker."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]):
            return True
    return False


def plain(node: Any) -> Any:
    """Unlike `ast.dump`, the same in every version of Python: fields that are not in use are left out."""
    match node:
        case list():
            return [plain(each) for each in node if not _says_only(each)]
        case ast.Constant(value=value):
            return ascii(value)
        case ast.Call(func=ast.Name(id="Field")):  # a setting's description is its docstring
            return plain(
                [node.func, node.args, [each for each in node.keywords if each.arg != "description"]]
            )
        case ast.JoinedStr(values=parts):  # some versions add empty parts
            return ["f", [part for part in plain(parts) if part != "''"]]
        case ast.AST():
            fields = {field: plain(value) for field, value in ast.iter_fields(node)}
            return [type(node).__name__, {field: value for field, value in fields.items() if value}]
    return node


def names_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        for field in ("id", "attr", "name", "module"):
            yield from (getattr(node, field, None) or "").split(".")
