"""What a page is made of. Each table is also saved as CSV, and each figure as SVG, under its name."""

from typing import NamedTuple

import pandas as pd

from trialvec_jobs.report.disclosure import counts


class Sheet(NamedTuple):
    name: str
    caption: str
    frame: pd.DataFrame
    note: str = ""
    percent: tuple[str, ...] = ()  # the columns that the page shows as percentages
    most_rows: int = 120  # on the page; the CSV file has all
    exact: tuple[str, ...] = ()  # columns of whole numbers that are not to be rounded as counts of patients

    def rounded(self, smallest: int) -> "Sheet":
        if not counts.count_columns(self.frame, self.exact):
            return self
        note = f"{self.note} {counts.note(smallest)}".strip()
        return self._replace(frame=counts.in_table(self.frame, smallest, self.exact), note=note)


class Figure(NamedTuple):
    name: str
    caption: str
    svg: str


class Chapter(NamedTuple):
    title: str
    blocks: list[str | Sheet | Figure]  # a `str` is a paragraph

    def rounded(self, smallest: int) -> "Chapter":
        blocks = [block.rounded(smallest) if isinstance(block, Sheet) else block for block in self.blocks]
        return self._replace(blocks=blocks)


def cell(value: object, percent: bool = False) -> str:
    if pd.isna(value):
        return ""
    if percent:
        return f"{value:.1%}"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 1 else f"{value:.4f}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)
