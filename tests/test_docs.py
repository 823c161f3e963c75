"""The links, targets and generated pages of the README and docs/. tests/e2e runs their examples."""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.pages import PAGES, ROOT, blocks, commands
from trialvec.runtime.stages import STAGES
from trialvec_workflows import reference


def test_the_other_commands_name_targets_and_scripts_that_exist():
    targets = {word for _, line in commands("make") for word in shlex.split(line)[1:] if "=" not in word}
    assert {"demo", "test"} < targets
    subprocess.run([shutil.which("make"), "--dry-run", *targets], cwd=ROOT, check=True, capture_output=True)
    for _, line in commands("python"):
        script = (
            line.removeprefix("python ").removeprefix("-m ").split()[0].removesuffix(".py").replace(".", "/")
        )
        assert (ROOT / f"{script}.py").exists() or (ROOT / script).is_dir(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings
            ], path


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_diagram_shows_every_stage():
    assert STAGES.keys() <= set(re.findall(r"[\w-]+", dict(blocks("text"))["architecture"]))


def test_the_reference_of_keys_is_that_of_the_schema():
    assert (ROOT / "docs/keys.md").read_text() == reference.page(), "run `make keys`"
    assert "| None |" not in reference.page(), "a setting has no description"
