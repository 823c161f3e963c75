"""Arms, embeddings and outcomes are named only in their tables, and a class's name means one thing."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from trialvec.settings.experiment import Experiment
from trialvec.study.arms import ARMS
from trialvec.study.embeddings import EMBEDDINGS
from trialvec.study.outcomes import OUTCOMES

PROJECT = Path(__file__).parents[1]
TREES = {
    path.relative_to(PROJECT / top).as_posix(): ast.parse(path.read_bytes())
    for top in ("shared", "jobs", "workflows")
    for path in sorted((PROJECT / top).rglob("*.py"))
}
RECIPES = [Experiment(name="any").recipe(name) for name in EMBEDDINGS]
NAMES = {
    *ARMS,
    *EMBEDDINGS,
    *OUTCOMES,
    *(work.stage for each in RECIPES for work in (each.train, each.extract)),
}

TABLES = {f"trialvec/study/{name}.py" for name in ("arms", "embeddings", "outcomes")}
# These list a name, with no test of it: beside a stage's function, a method's, or the papers' values.
LISTS = {
    "trialvec/runtime/stages.py",
    "trialvec_jobs/wordvec/training.py",
    "trialvec_jobs/report/page/paper.py",
}
# The same word for something else.
OTHER_SENSES = {
    "trialvec/io/cells.py": {"none"},  # a missing value
    "trialvec/runtime/code.py": {"bert"},  # a job
    "trialvec_jobs/report/page/figures.py": {"none"},  # a setting of matplotlib
    "trialvec_jobs/simulate/entry.py": {"none"},  # of quotes in CSV
    "trialvec_jobs/simulate/mimic3.py": {"los"},  # MIMIC's column
    "trialvec_jobs/simulate/stays.py": {"los"},
    "trialvec_jobs/trials/rules.py": {"neutral"},  # a word of a title
    "trialvec_workflows/cluster/room.py": {"none"},  # a label's value
}


def texts(tree):
    return [
        node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and type(node.value) is str
    ]


def named(tree):
    return NAMES.intersection(texts(tree))


def compared(tree):
    """The names in any comparison, `match`, test of a prefix or suffix, or query of a data frame."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Compare() | ast.MatchValue():
                found |= named(node)
            case ast.Call(
                func=ast.Attribute(attr="startswith" | "endswith" | "query" | "eval" | "isin"), args=given
            ):
                words = (re.findall(r"[\w-]+", text) for argument in given for text in texts(argument))
                found |= NAMES.intersection(word for each in words for word in each)
    return found


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("x = 1 if arm in ('matched', other) else 2", "matched"),
        ("if task.stage != 'bert-mlm': pass", "bert-mlm"),
        ("match outcome:\n case 'los': pass", "los"),
        ("rows.query(\"against == 'neutral'\")", "neutral"),
        ("task.id.startswith('wordvec-train/')", "wordvec-train"),
    ],
)
def test_each_way_to_test_a_name_is_found(code, name):
    assert compared(ast.parse(code)) == {name}


def test_no_code_tests_a_name():
    assert {file: found for file, tree in TREES.items() if (found := compared(tree))} == {}


def test_only_the_tables_hold_a_name():
    others = {file: named(tree) - OTHER_SENSES.get(file, set()) for file, tree in TREES.items()}
    assert {file: found for file, found in others.items() if found and file not in TABLES | LISTS} == {}


def test_every_summary_is_read_as_its_type():
    calls = [
        (file, node) for file, tree in TREES.items() for node in ast.walk(tree) if isinstance(node, ast.Call)
    ]
    reads = [(file, call.args) for file, call in calls if getattr(call.func, "attr", "") == "summary"]
    assert reads
    assert [file for file, form in reads if not form] == []


def test_no_two_classes_share_a_name():
    classes = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in classes.items() if count > 1 and not name.startswith("_")] == []
