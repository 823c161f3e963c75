"""`store size` and `store clean`."""

from collections import Counter
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from trialvec_workflows.commands.finding import find_store
from trialvec_workflows.commands.options import Namespace, ReleaseName

if TYPE_CHECKING:
    from trialvec_workflows.store.cleaning import Piece

app = Typer(help="See a store's size, and make room in it.", no_args_is_help=True, rich_markup_mode=None)

Where = Annotated[
    str | None,
    Option(
        "--store", metavar="DIR|s3://...", help="Default: the local one, or with --namespace a release's."
    ),
]


@app.command()
def size(store_at: Where = None, namespace: Namespace = None, release_name: ReleaseName = None) -> None:
    """Show what the store holds, by kind and by run."""
    from rich.filesize import decimal

    from trialvec_workflows.commands import terminal
    from trialvec_workflows.store import cleaning

    store, ended = find_store(store_at, namespace, release_name)
    cleaning.check_is_store(store)
    runs, pieces = cleaning.read_runs(store, ended), cleaning.read_pieces(store)
    print(f"Store {store.location}")
    _show_kinds(pieces)
    sizes, users = Counter[str](), Counter(owner for run in runs for owner in run.owners)
    for piece in pieces:
        sizes[piece.owner] += piece.size
    rows = []
    for run in runs:
        owners = run.owners
        needs, alone = (
            sum(sizes[each] for each in owners),
            sum(sizes[each] for each in owners if users[each] < 2),
        )
        rows.append((run.name, run.experiment, run.state, decimal(needs), decimal(alone)))
    print()
    terminal.show_table(("run", "experiment", "state", "needs", "needs alone"), rows)


@app.command()
def clean(
    keep: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Drop the runs before each experiment's N latest finished ones."),
    ] = None,
    drop: Annotated[list[str] | None, Option(metavar="RUN", help="Drop this run. Repeatable.")] = None,
    stopped: Annotated[
        list[str] | None,
        Option(metavar="RUN", help="This run is not running, though it has not said so. Repeatable."),
    ] = None,
    delete: Annotated[bool, Option("--delete", help="Do it. Without this, it is a dry run.")] = False,
    store_at: Where = None,
    namespace: Namespace = None,
    release_name: ReleaseName = None,
) -> None:
    """Remove what no kept run needs. Every run is kept unless --keep or --drop says otherwise."""
    from trialvec_workflows.store import cleaning

    store, ended = find_store(store_at, namespace, release_name)
    cleaning.check_is_store(store)
    with cleaning.alone(store) if delete else nullcontext():
        runs = cleaning.read_runs(store, {*ended, *(stopped or ())})
        cleaning.check_known([*(stopped or ()), *(drop or ())], runs)
        gone = cleaning.dropped(runs, keep, drop or ())
        pieces = cleaning.unneeded(store, cleaning.read_pieces(store), runs, gone)
        print(f"Store {store.location}: keeping {len(runs) - len(gone)} of {len(runs)} runs")
        for run in runs:
            if run.name in gone:
                print(f"drop {run.name}")
            elif run.state == cleaning.OPEN:
                print(
                    f"{run.name} may be running, so all of it stays; if it is not, add --stopped {run.name}"
                )
        if not pieces:
            print("Nothing to remove.")
            return
        _show_kinds(pieces)
        if delete:
            cleaning.remove(store, pieces)
    print("Removed." if delete else "This was a dry run. Add --delete to remove these.")


def _show_kinds(pieces: list["Piece"]) -> None:
    from rich.filesize import decimal

    from trialvec_workflows.commands import terminal

    sizes = Counter[str]()
    for piece in pieces:
        stage = piece.owner.partition("/")[0]
        sizes[f"artifacts of {stage}" if piece.kind == "artifacts" else piece.kind] += piece.size
    rows = [(kind, decimal(size)) for kind, size in sizes.most_common() if size]
    terminal.show_table(("kind", "size"), [*rows, ("total", decimal(sizes.total()))])
