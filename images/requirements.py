"""Prints the libraries that one stage's image needs: the wheel's own, and its job's extra."""

import sys
import tomllib
from pathlib import Path

from trialvec.runtime.stages import STAGES

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extra = [] if sys.argv[1] == "plan" else project["optional-dependencies"][STAGES[sys.argv[1]].job]
print(*project["dependencies"], *extra, sep="\n")
