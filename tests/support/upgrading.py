"""A copy of trialvec's source, to change as a new release would."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
PACKAGES = ("shared", "jobs", "workflows")


class Release:
    def __init__(self, folder):
        self.folder = folder
        # With numba's compiled code, as in a checkout that is updated, but for a file still being written.
        for name in PACKAGES:
            shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("*.tmp.*"))
        for name in ("experiments", "charts", "requirements.lock"):
            (folder / name).symlink_to(PROJECT / name)

    def append(self, name, text):
        with (self.folder / name).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    def replace(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), encoding="utf-8")

    def reword(self):
        """Gives every file a new comment, new docstrings and another layout."""
        for path in (path for name in PACKAGES for path in (self.folder / name).rglob("*.py")):
            tree = ast.parse(path.read_bytes())
            for node in ast.walk(tree):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    rest = node.body[ast.get_docstring(node) is not None :]
                    node.body = [ast.Expr(ast.Constant("In other words.")), *rest]
            path.write_text(f"# A comment.\n{ast.unparse(tree)}\n", encoding="utf-8")

    def with_version(self, library, version):
        """The library's code stays as it is."""
        found = self.folder / "shared" / f"{library}-{version}.dist-info"
        found.mkdir()
        (found / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {library}\nVersion: {version}\n")

    def python(self, *arguments, cwd=None):
        path = os.pathsep.join(str(self.folder / name) for name in PACKAGES)
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def trialvec(self, *arguments, cwd):
        return self.python(Path(sys.executable).with_name("trialvec"), *arguments, cwd=cwd)
