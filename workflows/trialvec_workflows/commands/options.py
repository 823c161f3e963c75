"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from trialvec.runtime.locations import local_path

DEFAULT_STORE = ".trialvec"
STORE_VARIABLE = "TRIALVEC_STORE"


def out_path(typed: str) -> Path:
    """The `parser` of every `--out`."""
    return local_path(typed, "--out")


Exp = Annotated[str, Argument(metavar="EXP", help="A named experiment, or the path of a YAML file.")]
RunName = Annotated[str | None, Argument(help="A run or an experiment, by name. Default: the latest run.")]
Sets = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key of the experiment. Repeatable.")
]
StoreAt = Annotated[
    str,
    Option("--store", envvar=STORE_VARIABLE, metavar="DIR|s3://...", help="Where finished work is kept."),
]
StoreOfRun = Annotated[
    str | None,
    Option(
        "--store",
        metavar="DIR|s3://...",
        help=f"Default: ${STORE_VARIABLE}; or else {DEFAULT_STORE}, unless the cluster has a later run.",
    ),
]
Refresh = Annotated[
    bool,
    Option(
        "--refresh", help="Download the registry and PubMed anew, and take a hub model's newest revision."
    ),
]
Workers = Annotated[int | None, Option(min=1, help="Cores to use. Default: all that memory has room for.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", parser=out_path, help="Where the report goes. Default: out/EXP.")
]
Namespace = Annotated[
    str | None,
    Option("--namespace", "-n", help="The release's. Default: the context's, or else the only one."),
]
ReleaseName = Annotated[str | None, Option("--release", help="The Helm release, where there are several.")]
