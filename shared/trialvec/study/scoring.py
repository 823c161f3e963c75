"""A fit's scores on its validation rows, which a sweep chooses by."""

import numpy as np
import pandas as pd

from trialvec.runtime.errors import Skip


def require_finite(score: np.ndarray) -> None:
    if not np.isfinite(score).all():
        raise Skip("its predictions are not all finite numbers")


def validation_scores(predictions: pd.DataFrame, kind: str) -> dict[str, float]:
    """`predictions` has each row's `label` too. A metric that the rows do not define is left out."""
    rows = predictions[~predictions["test"]]
    if rows.empty:
        return {}
    if kind == "regression":
        errors = (rows["score"] - rows["label"]).to_numpy()
        return {"mae": float(np.abs(errors).mean()), "mse": float(np.square(errors).mean())}
    if kind == "sequence":
        return _mean_auroc(rows)
    return {"accuracy": float((rows["predicted"] == rows["label"]).mean())} | _mean_auroc(
        rows.assign(target=0)
    )


def _mean_auroc(rows: pd.DataFrame) -> dict[str, float]:
    """Mann and Whitney's statistic, over the targets that have both labels."""
    ranks = rows.groupby("target")["score"].rank() * rows["label"]
    sums = (
        rows.assign(ranks=ranks, others=1 - rows["label"])
        .groupby("target")[["label", "others", "ranks"]]
        .sum()
    )
    sums = sums[(sums["label"] > 0) & (sums["others"] > 0)]
    areas = (sums["ranks"] / sums["label"] - (sums["label"] + 1) / 2) / sums["others"]
    return {"auroc": float(areas.mean())} if len(areas) else {}
