"""CSV that is safe to open in a spreadsheet."""

import pandas as pd


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].astype(object).map(inert)
    return safe.to_csv(index=False, lineterminator="\n", header=[inert(name) for name in frame.columns])
