"""What holds for a kind of a disease holds for the disease: for its patients, and for its documents."""

import pandas as pd


def with_broader(rows: pd.DataFrame, kinds: pd.DataFrame) -> pd.DataFrame:
    """The distinct `rows`, each also under every concept that its `concept` is a kind of."""
    broader = rows.merge(kinds, on="concept").drop(columns="concept").rename(columns={"broader": "concept"})
    return pd.concat([rows, broader], ignore_index=True).drop_duplicates()
