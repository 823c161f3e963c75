"""The commands and examples of the README and docs/, on small simulated inputs."""

import re
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.support.here import count_here, run_here
from tests.support.needs import program
from tests.support.pages import ROOT, blocks, commands
from tests.support.product import in_process, sets
from trialvec.results import tables

CHART_KEYS = yaml.safe_load((ROOT / "charts/trialvec/values.yaml").read_text()).keys()
SMALL = sets(
    simulate="{patients: 300, trials: 60}",
    seeds="{embedding: 1}",
    fasttext="{dimensions: 4, window: 2, epochs: 1}",
)
QUICK = ("demo", "audit", "mine.yaml")  # these are run; other experiments are long, and are planned
TWO_ARMS = "--set=arms=neutral,weighted"
# What each form of the other commands shows of the files on the desk. The first that matches counts.
SHOWN = {
    "inspect trials .*--csv": r"^nct_id,attribute,group,count\nNCT9",
    "inspect trials .*--trial": r"^NCT90000001\n  race: white \d+",
    "inspect trials": r"^AACT: .*\(60 read",
    "inspect documents .*--csv": r"^doc_id,nct_id,year,text\n\d+,NCT9",
    "inspect documents": r"^PubMed XML: 60 documents",
    "inspect records export": r": 1 patients?, 1 admission",
    "inspect records": r": 300 patients",
    "simulate": r"^Wrote [\d,]+ trials",
    "plan": r"report +1 ",
    "results": r"Report: .*/report\.html\n$",
    "export": r"fasttext-weighted-seed0\.vec",
    "store size": r"demo +finished",
    "store clean": r"keeping [1-9]\d* of",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with a finished demo, and simulated files under every name that the docs use."""
    folder = tmp_path_factory.mktemp("docs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("HF_HUB_OFFLINE", "1")
        in_process("simulate", "made", "--patients=300", "--trials=60")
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
        run_here("demo", *SMALL)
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
        assert "kind: Workflow\n" in in_process(command, *words, "--dry-run")
    elif command == "run" and words[0] not in QUICK:
        assert re.search(r"report +1 ", in_process("plan", *words))
    elif command == "run":
        printed = run_here(*words, *SMALL, TWO_ARMS)
        found = tables(Path(re.search(r"(?m)^Report: (.*)", printed)[1]).parent)
        assert not found["audit" if words[0] == "audit" else "metrics"].empty
    elif command == "count":
        assert re.search(r"(?m)^\w+ +all +\d+ +\d+", count_here(*words, *SMALL, TWO_ARMS))
    else:
        said, typed = in_process(command, *words), " ".join([command, *words])
        assert re.search(next(shown for form, shown in SHOWN.items() if re.match(form, typed)), said), said


@pytest.mark.parametrize(("page", "text"), blocks("yaml"))
def test_each_yaml_file_is_an_experiment_that_plans_or_values_of_the_chart(desk, page, text):
    (desk / "file.yaml").write_text(text)
    if page != "cluster":
        assert re.search(r"report +1 ", in_process("plan", "file.yaml"))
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
def test_each_python_example_shows_the_demos_results(desk, page, code, capsys):
    exec(code, {})
    assert "readmission" in capsys.readouterr().out
