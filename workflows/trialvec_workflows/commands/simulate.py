"""`simulate`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from trialvec.runtime.errors import UserError
from trialvec.runtime.locations import local_path


def simulate(
    typed: Annotated[str, Argument(metavar="DIR", help="Gets a folder for each kind of source.")],
    patients: Annotated[int | None, Option(help="365000 is the size of MIMIC-IV.")] = None,
    trials: Annotated[int | None, Option(help="Each has one paper.")] = None,
    effect: Annotated[float | None, Option(help="The size of the planted effect; 0 is none.")] = None,
    seed: Annotated[int | None, Option(help="Equal seeds give equal files.")] = None,
    mimic: Annotated[str | None, Option(metavar="iv|iii", help="The layout of the records.")] = None,
) -> None:
    """Write made-up trials, papers and patient records. They are in their true formats."""
    from pydantic import ValidationError

    from trialvec.settings.sources import Simulate
    from trialvec_jobs.simulate.entry import FOLDERS, write_sources

    folder = local_path(typed, "DIR")
    given = {"patients": patients, "trials": trials, "effect": effect, "seed": seed, "mimic": mimic}
    try:
        settings = Simulate.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"--{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None
    for name in FOLDERS:
        if os.path.lexists(folder / name):
            raise UserError(f"{folder / name} already exists; name another folder, or remove that one")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Files get their names only when all are whole, so an interruption leaves none that look finished.
        with TemporaryDirectory(prefix=".simulate-", dir=folder) as unfinished:
            write_sources(Path(unfinished), settings)
            for name in FOLDERS:
                Path(unfinished, name).rename(folder / name)
    except OSError as error:
        raise UserError(f"{folder} cannot be written: {error.strerror}; name another folder") from None
    print(
        f"Wrote {settings.trials:,} trials with their papers, and {settings.patients:,} patients, to {folder}"
    )
