"""Writes the libraries that one stage's image needs, in a file for each of the image's layers."""

import sys
import tomllib
from pathlib import Path

from trialvec.runtime.stages import STAGES

stage, folder = sys.argv[1], Path(sys.argv[2])
project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extra = [] if stage == "plan" else project["optional-dependencies"][STAGES[stage].job]
layers = {
    "core": project["dependencies"],
    "tables": [library for library in extra if library.startswith(("numpy", "pandas", "pyarrow"))],
    "torch": [library for library in extra if library.startswith("torch")],
    "job": extra,
}
folder.mkdir()
for name, libraries in layers.items():
    (folder / f"{name}.txt").write_text("\n".join(libraries), encoding="utf-8")
