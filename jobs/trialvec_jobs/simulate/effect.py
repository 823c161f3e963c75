"""The planted effect: how severe each disease is in Black patients, and in everyone else.

Names are arbitrary, so only the abstracts tell a model what course a disease takes.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator

from trialvec_jobs.simulate.draws import words


def diseases(rng: Generator, size: int, effect: float) -> pd.DataFrame:
    """Both severities are standard normal: equal at effect 0, unrelated at 1, and opposite from 2."""
    severity, unrelated = rng.standard_normal((2, size))
    angle = min(effect, 2) * np.pi / 2
    return pd.DataFrame(
        {
            "name": words(rng, size, ("ia", "osis", "oma", "itis", "ism", "y")),
            "drug": words(rng, size, ("ex", "ol", "in", "ab", "ide", "an")),
            "in_black": np.cos(angle) * severity + np.sin(angle) * unrelated,
            "in_others": severity,
        }
    )


def ontology(studied: pd.DataFrame) -> str:
    """In the OBO format. It cites no code, since the records' titles are these names."""
    terms = (f"[Term]\nid: SIM:{number}\nname: {name}\n" for number, name in enumerate(studied["name"]))
    return "\n".join(["format-version: 1.2\nontology: simulated\n", *terms])


def of_severity(studied: pd.DataFrame, severity: np.ndarray, black: np.ndarray) -> np.ndarray:
    """For each patient, the disease that is about this severe in their group."""

    def nearest(column: str) -> np.ndarray:
        ranked = studied[column].sort_values()
        return ranked.index.to_numpy()[np.searchsorted(ranked.to_numpy()[:-1], severity)]

    return np.where(black, nearest("in_black"), nearest("in_others"))
