"""The one rule for a count of patients, or of anything of theirs: a small one is dropped, any other rounded.

Every count is then a multiple of `smallest`, and so is every sum and difference of counts. Totals and shares
are taken from the changed counts, so they add nothing to them.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

# The whole numbers that count nothing of patients, by the name of their column or key. Any other is rounded.
NOT_OF_PATIENTS = {
    *("trials", "trials_before", "participants", "documents", "repeats", "tokens", "words"),
    *("texts", "texts_without_vector", "codes"),
    *("embedding_seed", "estimator_seed", "fits", "not_converged", "times_chosen"),
}
# In a sentence, a whole number is taken for a count unless it is in a range, an age, a year or a measure.
_NUMBER = re.compile(
    r"""\d+\ to\ \d+ | \b(?:under|over|before|after|since|until|year|age|hour)\ \d+
    | (?<![\w.:/-]) (?P<count>\d+(?:,\d{3})*) (?![\w%] | [.,:/-]\w | \ (?:hour|day|week|month|year)s?\b)""",
    re.VERBOSE,
)


def rounded(count: float, smallest: int) -> int:
    """0 stands for any count under `smallest`, and is shown as an empty cell or in words."""
    return int(count + smallest // 2) // smallest * smallest if count >= smallest else 0


def total(cells: Iterable[int], smallest: int) -> int:
    """The small cells are pooled into one, so that many of them do not add up to a large loss."""
    cells = list(cells)
    pooled = sum(cell for cell in cells if cell < smallest)
    return sum(rounded(cell, smallest) for cell in cells) + rounded(pooled, smallest)


def share(part: int, whole: int) -> float:
    """Of rounded counts. 0% or 100% would claim that there are none, where there may be a few."""
    return part / whole if 0 < part < whole else np.nan


def in_words(count: int, smallest: int) -> str:
    if smallest == 1:
        return f"{count:,}"
    return f"about {rounded(count, smallest):,}" if count >= smallest else f"fewer than {smallest}"


def in_text(text: str, smallest: int) -> str:
    def changed(number: re.Match[str]) -> str:
        if not number["count"]:
            return number[0]
        words = in_words(int(number["count"].replace(",", "")), smallest)
        return words if number.start() else words.capitalize()

    return _NUMBER.sub(changed, text)


def in_summary(value: Any, smallest: int) -> Any:
    """A stage's summary, with every count in it rounded, however deep."""
    if isinstance(value, dict):
        return {
            key: each if key in NOT_OF_PATIENTS else in_summary(each, smallest) for key, each in value.items()
        }
    if isinstance(value, list):
        return [in_summary(each, smallest) for each in value]
    return rounded(value, smallest) if type(value) is int else value


def count_columns(table: pd.DataFrame, exact: Collection[str] = ()) -> list[str]:
    return [name for name in table.select_dtypes("integer") if name not in {*NOT_OF_PATIENTS, *exact}]


def in_table(table: pd.DataFrame, smallest: int, exact: Collection[str] = ()) -> pd.DataFrame:
    """Every table passes here on its way out, so one that forgets the rule is rounded all the same."""
    changed = {
        name: table[name].map(lambda count: rounded(count, smallest), na_action="ignore").astype("Int64")
        for name in (count_columns(table, exact) if smallest > 1 else ())
    }
    return table.assign(**{name: counts.replace(0, pd.NA) for name, counts in changed.items()})


def note(smallest: int) -> str:
    """Under each table or figure with counts."""
    if smallest == 1:
        return ""
    return f"Counts are rounded to multiples of {smallest}. Any under {smallest}, even zero, is left out."


def explanation(smallest: int) -> str:
    """For the top of the page, and its methods."""
    if smallest == 1:
        return (
            "Counts of patients are exact, however small, so this report may reveal facts about one patient."
        )
    return (
        "To protect patients, counts of them and of their stays, events and deaths are rounded to multiples "
        f"of {smallest}, and those under {smallest} are left out: an empty cell means 0 to {smallest - 1}. "
        "Totals and shares are taken from the rounded counts, so two tables may differ a little. Scores, "
        "intervals and verdicts are exact, and so are the numbers of test rows behind them, unless those "
        "of two outcomes differ by only a few; errors in days then have three decimals."
    )
