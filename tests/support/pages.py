"""The README and docs/, and the blocks and commands in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language=""):
    """The fenced blocks of a language, by page."""
    return [
        (page.stem, block)
        for page in PAGES
        for block in re.findall(rf"(?ms)^```{language}\w*\n(.*?)^```$", page.read_text())
    ]


def commands(name):
    indented = [
        (page.stem, line) for page in PAGES for line in re.findall(r"(?m)^    (\S.*)", page.read_text())
    ]
    lines = indented + [(page, line) for page, block in blocks() for line in block.splitlines()]
    found = [(page, re.split(r"\s{2,}| #", line.removeprefix("$ "))[0]) for page, line in lines]
    return [(page, line) for page, line in found if line.startswith(f"{name} ")]
