"""`export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from trialvec_workflows.commands.finding import find_run
from trialvec_workflows.commands.options import Namespace, ReleaseName, RunName, StoreOfRun, out_path


def export(
    run: RunName = None,
    store_at: StoreOfRun = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", parser=out_path, help="Default: out/EXP/embeddings.")
    ] = None,
    namespace: Namespace = None,
    release_name: ReleaseName = None,
) -> None:
    """Write a run's embeddings for other tools. Word vectors are in word2vec format, and BERT a folder."""
    from trialvec_workflows.store import export

    store, found = find_run(run, store_at, namespace, release_name)
    print(f"Run {found.name}, in {store.location}", file=sys.stderr)
    out = out or Path("out", found.plan.name, "embeddings")
    for path in export.export(store, found.plan, out):
        print(path)
