"""What the rules removed from the records, as it may be shown."""

import pandas as pd

from trialvec.study.attrition import Attrition
from trialvec_jobs.report.disclosure.counts import rounded


def rounded_attrition(table: pd.DataFrame, smallest: int, examples: dict[str, int]) -> pd.DataFrame:
    """Each subject is added up from its last row, which for an outcome is its rounded `examples`.

    No small rule is named, since its name would tell that it removed someone.
    """
    shown = Attrition()
    for subject, rows in table.groupby("subject", sort=False):
        subject = str(subject)
        step = 1 if subject.endswith(": diseases") else smallest
        few = rows["removed"] < step
        losses = [
            *zip(rows["rule"][~few], rows["removed"][~few], strict=True),
            (f"other rules, each under {step}", rows["removed"][few].sum()),
        ]
        losses = [(rule, rounded(count, step)) for rule, count in losses if count >= step]
        left = examples.get(subject, rounded(rows["left"].iloc[-1], step))
        if read := left + sum(count for _, count in losses):
            shown.start(subject, read)
            for rule, count in losses:
                shown.remove(subject, rule, count)
    return shown.table().astype({"removed": "int64", "left": "int64"})
