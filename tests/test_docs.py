"""The commands, experiment files and links of the README and docs/, on small simulated inputs."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from tests.support.needs import program
from tests.support.product import sets
from trialvec.runtime.stages import STAGES
from trialvec_workflows import reference
from trialvec_workflows.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CHART_KEYS = yaml.safe_load((ROOT / "charts/trialvec/values.yaml").read_text()).keys()
SMALL = sets(
    simulate="{patients: 300, trials: 60}",
    seeds="{embedding: 1}",
    fasttext="{dimensions: 4, window: 2, epochs: 1}",
)
QUICK = ("demo", "audit", "mine.yaml")  # these are run; other experiments are long, and are planned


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


def invoked(*words):
    done = CliRunner().invoke(app, list(words), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with a finished demo, and simulated files under every name that the docs use."""
    folder = tmp_path_factory.mktemp("docs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("HF_HUB_OFFLINE", "1")
        invoked("simulate", "made", "--patients=300", "--trials=60")
        names = {
            "trials": ["data/aact.zip"],
            "documents": ["data/pubmed"],
            "records": ["mimic-iv", "data/mimic-iv-3.1", "mimic-iii-demo-1.4"],
        }
        (folder / "data").mkdir()
        for role, aliases in names.items():
            for alias in aliases:
                (folder / alias).symlink_to(folder / "made" / role)
        disease = re.search(r"name: (\w+)", (folder / "made/vocabulary/diseases.obo").read_text())[1]
        (folder / "shares.csv").write_text(f"disease,share\n{disease},0.5\n")
        (folder / "links.csv").write_text("doc_id,nct_id\n1,NCT90000001\n")
        written = dict(reversed(blocks("yaml")))  # each page's first
        (folder / "mine.yaml").write_text(written["experiments"])
        (folder / "study.yaml").write_text(written["own-records"])
        (folder / "models.py").write_text("from sklearn.linear_model import Ridge as Shrunk\n")
        write_export(folder / "export")
        invoked("run", "demo", *SMALL)
        yield folder


def write_export(folder):
    folder.mkdir()
    pd.DataFrame({"MRN": ["a"], "Gender": [2], "Born": ["1950-01-01"]}).to_parquet(
        folder / "demographics.parquet"
    )
    (folder / "encounters.csv").write_text("Visit,MRN,In,Out\n1,a,2020-01-01,2020-01-03\n")
    (folder / "diagnoses.csv").write_text("Visit,DX,Line\n1,I10,1\n")


def as_words(line):
    if made := re.fullmatch(r"make (run|submit) EXP=(\S+)(?: ARGS=(.+))?", line):
        line = f"trialvec {made[1]} {made[2]} {shlex.split(made[3] or '_')[0].strip('_')}"
    kind = line.split()[2] if line.startswith("trialvec inspect") else ""
    blanks = {
        "PATH": f"made/{kind}",
        "TABLE": "links.csv",
        "NCT02210780": "NCT90000001",
        "=...": "=mimic-iv",
        "/data/mimic-iv": "mimic-iv",
        "[RUN] [--out DIR]": "demo",
        "--patients 365000": "--patients 50",
        "--watch": "",
    }
    for blank, value in blanks.items():
        line = line.replace(blank, value)
    return shlex.split(line)[1:]


@pytest.mark.parametrize(
    ("page", "line"), [*commands("trialvec"), *commands("make run"), *commands("make submit")]
)
def test_each_command_runs_or_is_planned(desk, page, line):
    command, *words = as_words(line)
    if command == "submit":
        assert "kind: Workflow\n" in invoked(command, *words, "--dry-run")
    elif command == "run" and words[0] not in QUICK:
        assert re.search(r"report +1 ", invoked("plan", *words))
    elif command in ("run", "count"):
        assert invoked(command, *words, *SMALL, "--set=arms=none,weighted", "--workers=1")
    else:
        assert invoked(command, *words)


@pytest.mark.parametrize(("page", "text"), blocks("yaml"))
def test_each_yaml_file_is_an_experiment_that_plans_or_values_of_the_chart(desk, page, text):
    (desk / "file.yaml").write_text(text)
    if page != "cluster":
        assert re.search(r"report +1 ", invoked("plan", "file.yaml"))
        return
    assert yaml.safe_load(text).keys() <= CHART_KEYS
    chart = [
        program("helm"),
        "template",
        ROOT / "charts/trialvec",
        "--values=file.yaml",
        "--set=store.bucket=study",
    ]
    assert b"kind: WorkflowTemplate" in subprocess.run(chart, check=True, capture_output=True).stdout


@pytest.mark.parametrize(("page", "code"), blocks("python"))
def test_each_python_example_runs(desk, page, code):
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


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
