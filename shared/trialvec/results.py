"""A run's tables as data frames."""

from pathlib import Path

import pandas as pd

from trialvec.runtime.artifact import PROVENANCE
from trialvec.runtime.errors import UserError


def tables(folder: str | Path) -> dict[str, pd.DataFrame]:
    """The CSV files that a run left in `folder`, by name: `metrics`, `comparisons`, `verdicts` and more."""
    folder = Path(folder)
    if not (folder / PROVENANCE).exists():
        raise UserError(f"{folder} holds no report; `trialvec results --out {folder}` fetches one")
    return {
        path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""])
        for path in sorted([*folder.glob("*.csv"), *folder.glob("tables/*.csv")])
    }
