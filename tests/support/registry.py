"""Made-up baseline tables, in both of the registry's forms, and one task run as a runner would."""

import csv
import json
from pathlib import Path
from uuid import uuid4

from trialvec.runtime.code import code_of
from trialvec.runtime.listing import list_source
from trialvec.runtime.store import FolderStore
from trialvec.runtime.task import Task
from trialvec.runtime.worker import Worker


def measure(title, *rows, kind="COUNT_OF_PARTICIPANTS", unit="Participants"):
    """A row is its label, or (class, category), and then a value per column. None is an absent value."""
    classes = []
    for label, *values in rows:
        heading, category = label if isinstance(label, tuple) else ("", label)
        cells = [{"groupId": f"BG00{i}", "value": str(n)} for i, n in enumerate(values) if n is not None]
        classes.append({"title": heading, "categories": [{"title": category, "measurements": cells}]})
    return {"title": title, "paramType": kind, "unitOfMeasure": unit, "classes": classes}


def study(columns, *measures, nct_id="NCT00000001", enrolled=None, kind="INTERVENTIONAL", **status):
    """`columns` is the trial's size, or the title and size of each column."""
    columns = columns if isinstance(columns, dict) else {"Treated": columns}
    sizes = [{"groupId": f"BG00{i}", "value": str(n)} for i, n in enumerate(columns.values())]
    return {
        "protocolSection": {
            "identificationModule": {"nctId": nct_id},
            "statusModule": {"overallStatus": "COMPLETED", "studyFirstSubmitDate": "2015-06-01"} | status,
            "designModule": {"studyType": kind, "enrollmentInfo": {"count": enrolled} if enrolled else {}},
        },
        "resultsSection": {
            "baselineCharacteristicsModule": {
                "groups": [{"id": f"BG00{i}", "title": title} for i, title in enumerate(columns)],
                "denoms": [{"units": "Participants", "counts": sizes}],
                "measures": list(measures),
            }
        },
    }


def write_json(folder, studies):
    path = folder / "studies.jsonl"
    path.write_text("".join(json.dumps(found) + "\n" for found in studies))
    return path


def write_aact(folder, studies):
    tables = {
        "studies": [["nct_id", "study_type", "overall_status", "study_first_submitted_date", "enrollment"]],
        "result_groups": [["nct_id", "ctgov_group_code", "result_type", "title"]],
        "baseline_counts": [["nct_id", "ctgov_group_code", "units", "count"]],
        "baseline_measurements": [
            [
                "nct_id",
                "ctgov_group_code",
                "title",
                "param_type",
                "units",
                "classification",
                "category",
                "param_value",
            ]
        ],
    }
    for found in studies:
        named, status, design = found["protocolSection"].values()
        nct_id, module = named["nctId"], found["resultsSection"]["baselineCharacteristicsModule"]
        facts = design["studyType"], status["overallStatus"], status["studyFirstSubmitDate"]
        tables["studies"].append([nct_id, *facts, design["enrollmentInfo"].get("count")])
        tables["result_groups"] += [[nct_id, arm["id"], "Baseline", arm["title"]] for arm in module["groups"]]
        tables["baseline_counts"] += [
            [nct_id, cell["groupId"], sizes["units"], cell["value"]]
            for sizes in module["denoms"]
            for cell in sizes["counts"]
        ]
        for reported in module["measures"]:
            about = reported["title"], reported["paramType"], reported["unitOfMeasure"]
            tables["baseline_measurements"] += [
                [nct_id, cell["groupId"], *about, row.get("title"), category.get("title"), cell.get("value")]
                for row in reported["classes"]
                for category in row.get("categories", [])
                for cell in category.get("measurements", [])
            ]
    export = folder / "aact"
    export.mkdir()
    for name, rows in tables.items():
        with (export / f"{name}.txt").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="|", lineterminator="\n").writerows(rows)
    return export


def run_stage(folder: Path, stage, paths, inputs=None, **settings):
    """The artifact of one task. `inputs` are artifacts of earlier calls with this folder."""
    task = Task(
        stage=stage,
        key=uuid4().hex,
        label=stage,
        settings=settings,
        inputs={role: artifact.id for role, artifact in (inputs or {}).items()},
        sources={role: list_source(str(path)) for role, path in paths.items()},
    )
    worker = Worker(FolderStore(folder / "store"), {stage: code_of(stage)}, folder)
    worker.run(task)
    return worker.artifact(task.id)
