"""Counts what each rule removes, so that nothing is dropped in silence."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from trialvec.study.tables import ATTRITION


class Attrition:
    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[str, int, int]]] = {}

    def start(self, subject: str, count: int) -> None:
        self._rows[subject] = [("read", 0, count)]

    def remove(self, subject: str, rule: str, count: int) -> None:
        rows = self._rows[subject]
        rows.append((rule, int(count), rows[-1][2] - int(count)))

    def drop(self, subject: str, rule: str, frame: pd.DataFrame, where: ArrayLike) -> pd.DataFrame:
        """`frame` without the rows `where`. A subject's first call also counts the rows that were read."""
        if subject not in self._rows:
            self.start(subject, len(frame))
        dropped = np.asarray(where, dtype=bool)
        self.remove(subject, rule, int(dropped.sum()))
        return frame[~dropped] if dropped.any() else frame

    def explain(self, subject: str) -> str:
        """'12 read; 9 under 18; 3 no discharge time'. A stage says `main_loss` of patients' rows instead."""
        (_, _, read), *rules = self._rows[subject]
        return "; ".join(
            [f"{read:,} read", *(f"{removed:,} {rule}" for rule, removed, _ in rules if removed)]
        )

    def main_loss(self, subject: str) -> str:
        """Where the rows went, with no count, since a message reaches the logs as it is."""
        (_, _, read), *rules = self._rows[subject]
        rule, removed, _ = max(rules, key=lambda row: row[1], default=("", 0, read))
        if not read:
            return "none were read"
        return f"the main loss: {rule}" if removed > read / 10 else "no rule left out many"

    def table(self) -> pd.DataFrame:
        rows = [(subject, *row) for subject, rows in self._rows.items() for row in rows]
        return pd.DataFrame(rows, columns=list(ATTRITION.columns))
