"""The `trialvec` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import shlex
import sys
from importlib import metadata, util
from typing import Annotated

import typer

from trialvec.runtime.errors import MissingExtra, UserError, exit_on_failure
from trialvec_workflows.bundled import LOCK
from trialvec_workflows.commands import cluster, export, inspect, run, simulate, store

app = typer.Typer(
    help="Does weighting trial abstracts by who enrolled give better clinical embeddings?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (run.run, run.count, run.plan, run.results, export.export, simulate.simulate):
    app.command()(command)
for on_cluster in (cluster.submit, cluster.status, cluster.logs, cluster.stop):
    app.command()(on_cluster)
app.add_typer(inspect.app, name="inspect")
app.add_typer(store.app, name="store")


def _show_version(asked: bool) -> None:
    if asked:
        print("trialvec", metadata.version("trialvec"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    with exit_on_failure():
        try:
            app()
        except ModuleNotFoundError as error:
            extra = "cluster" if error.name in ("hera", "kubernetes") else "local"
            raise _with_command(MissingExtra(extra, error.name)) from None
        except MissingExtra as error:
            raise _with_command(error) from None


def _with_command(error: MissingExtra) -> UserError:
    """It names this Python, so that the installer keeps the trialvec that is here and adds its libraries."""
    pip = [sys.executable, "-m", "pip", "install"]
    uv = ["uv", "pip", "install", "--python", sys.executable]  # whose environments have no pip
    command = [*(pip if util.find_spec("pip") else uv), "-c", str(LOCK), f"trialvec[{error.args[0]}]"]
    return UserError(f"{error}; run: {shlex.join(command)}")
