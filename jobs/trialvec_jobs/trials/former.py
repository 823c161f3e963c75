"""Former NCT numbers. The registry merges a trial that was registered twice, and papers cite either."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from trialvec.io.citations import trial_id
from trialvec.io.delimited import read_batches
from trialvec.io.files import Files
from trialvec.study.tables import FORMER_NUMBERS
from trialvec_jobs.trials.trial import Trial

TABLE = "id_information"
_KIND = ("id_source", "id_type")  # older exports have only the second


def with_former_numbers(trials: Iterator[Trial], files: Files) -> Iterator[Trial]:
    """From AACT's table of each trial's other ids, if it is among the files."""
    former = defaultdict(list)
    if file := files.find(TABLE):
        for batch in read_batches(file, ["nct_id", "id_value", _KIND]):
            rows = batch.to_pandas()
            aliases = rows[rows[_KIND[0]].str.lower() == "nct_alias"]
            for nct_id, number in zip(aliases["nct_id"], aliases["id_value"], strict=True):
                former[trial_id(nct_id)].append(trial_id(number))
    for trial in trials:
        yield trial._replace(former=tuple(former[trial.nct_id])) if trial.nct_id in former else trial


def former_numbers(by_trial: dict[str, tuple[str, ...]]) -> pd.DataFrame:
    """A number that one of these trials has now stays that trial's, and one that two claim is neither's."""
    pairs = {(old, new) for new, numbers in by_trial.items() for old in numbers if old not in by_trial}
    table = pd.DataFrame(sorted(pairs), columns=list(FORMER_NUMBERS.columns))
    return table.drop_duplicates("former", keep=False)
