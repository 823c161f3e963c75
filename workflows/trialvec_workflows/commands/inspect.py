"""`inspect`: what trialvec reads from a user's files, with no filter applied."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from trialvec.io.files import Files

app = typer.Typer(
    help="Show what trialvec reads from your files.", no_args_is_help=True, rich_markup_mode=None
)
EXACT = "These counts are exact, small ones too. They are for whoever holds the data, and not for sharing."
MOST_FILES = 50
AsCsv = Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")]


@contextmanager
def _files(path: str) -> Iterator["Files"]:
    from trialvec.io.files import Files
    from trialvec.runtime.listing import list_source

    with TemporaryDirectory(prefix="trialvec-") as scratch:
        yield Files.of(list_source(path), Path(scratch))


@app.command()
def trials(
    path: Annotated[str, typer.Argument(help="An AACT export, API v2 JSON, or a table of enrolment.")],
    as_csv: AsCsv = False,
    chosen: Annotated[
        list[str] | None,
        typer.Option(
            "--trial", metavar="NCT...", help="Show this trial's rows and how each was read. Repeatable."
        ),
    ] = None,
) -> None:
    """Enrolment by race, ethnicity, sex and age."""
    from trialvec_jobs.trials.inspection import inspect

    with _files(path) as files:
        print(inspect(files, chosen or [], as_csv), end="")


@app.command()
def documents(
    path: Annotated[str, typer.Argument(help="PubMed XML, API v2 JSON, or a table of documents.")],
    as_csv: AsCsv = False,
    links: Annotated[
        str | None, typer.Option(metavar="PATH", help="A table that links them to trials.")
    ] = None,
) -> None:
    """Documents, and the trials that each is linked to."""
    from trialvec_jobs.literature.inspection import inspect

    with _files(path) as files, _files(links) if links else nullcontext() as link_files:
        print(inspect(files, link_files, as_csv), end="")


@app.command()
def records(
    path: Annotated[
        str, typer.Argument(help="A folder or zip of MIMIC or your own tables, or the UCI file.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    experiment: Annotated[
        str | None,
        typer.Option(metavar="EXP", help="Read them with this experiment's `records` and `vocabulary`."),
    ] = None,
) -> None:
    """Patients, stays and groups, and what was not read. The counts are exact: for whoever holds the data."""
    from trialvec.settings.records import RecordFiles
    from trialvec_jobs.records.entry import inspect
    from trialvec_workflows.plan.experiments import load

    study = next(iter(load(experiment).experiments.values())) if experiment else None
    titles = study.vocabulary.path if study else None
    with _files(path) as files, _files(titles) if titles else nullcontext() as vocabulary:
        found = inspect(files, study.records if study else RecordFiles(), vocabulary)
    if as_json:
        print(json.dumps(found | {"notice": EXACT}, indent=2))
        return
    print(
        f"{found['source']}: {found['patients']:,} patients, {found['admissions']:,} admissions, "
        f"{found['icu_stays']:,} ICU stays, {found['diagnoses']:,} diagnoses"
    )
    if found["los_mean_days"] is not None:
        print(f"mean length of stay: {found['los_mean_days']:.2f} days")
    for attribute, groups in found["groups"].items():
        print(f"patients by {attribute}:", "; ".join(f"{group} {n:,}" for group, n in groups.items()))
    print(*_understood(found, path, bool(titles)), *found["notes"], EXACT, sep="\n")


def _understood(found: dict[str, Any], path: str, with_vocabulary: bool) -> Iterator[str]:
    def short(name: str) -> str:
        return name.removeprefix(path).strip("/") or Path(path).name

    if found["visits"]:
        yield f"visits, which are no admissions: {found['visits']:,}"
    if codes := found["codes"]:
        titled = found["codes_with_title"]
        more = "" if with_vocabulary or titled == codes else "; a vocabulary may give more"
        yield (
            f"codes with a title: {titled:,} of {codes:,} ({titled / codes:.1%}), "
            f"in {found['diagnoses_with_title'] / found['diagnoses']:.1%} of the diagnoses{more}"
        )
    if names := [short(name) for name in found["files_passed_over"]]:
        rest = f", and {len(names) - MOST_FILES:,} more" if len(names) > MOST_FILES else ""
        yield f"files passed over: {', '.join(names[:MOST_FILES])}{rest}"
    for name, columns in found["columns_passed_over"].items():
        yield f"columns passed over in {short(name)}: {', '.join(columns)}"
