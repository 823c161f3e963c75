"""Deals patients into folds, or holds out those of a period or a site."""

import numpy as np
import pandas as pd

from trialvec.runtime.errors import UserError
from trialvec.settings.records import Cohort
from trialvec.study.outcomes import FOLDS
from trialvec_jobs.cohort.stays.outcomes import OutcomeRules

SEED = 0
VALIDATION_EVERY = 8
TEST_PERCENT = 15
QUANTILES = (0.25, 0.5, 0.75)


def deal(examples: pd.DataFrame, attribute: str, strict: bool, binary: bool) -> pd.DataFrame:
    """`fold` and `validation` for each example. Dealing in order of stratum spreads each one evenly.

    Examples that have a column `test`, from `held_out`, make folds 0 and 1 by it.
    """
    by_patient = examples.groupby("cluster")
    if binary:
        outcome = by_patient["label"].max().to_numpy()
    else:
        means = by_patient["label"].mean()
        outcome = np.searchsorted(means.quantile(QUANTILES), means)
    group, _ = pd.factorize(by_patient[f"group_{attribute}"].first(), sort=True)
    luck = np.random.default_rng(SEED).permutation(len(group))
    patients = pd.DataFrame(index=np.lexsort((luck, group, outcome)))
    turn = np.arange(len(patients))
    patients["fold"] = turn % FOLDS if strict else (turn * TEST_PERCENT % 100 >= TEST_PERCENT).astype(int)
    if "test" in examples:
        patients["fold"] = (~by_patient["test"].first()).astype(int)
    patients["validation"] = (patients.groupby("fold").cumcount() + patients["fold"]) % VALIDATION_EVERY == 0
    return patients.loc[examples["cluster"]].set_axis(examples.index)


def held_out(stays: pd.DataFrame, rules: OutcomeRules, settled: pd.Series) -> pd.DataFrame:
    """Adds `test` under a split by date or site. `settled` is when each label is known.

    A patient's first stay decides their side, so that nothing later decides who is trained on.
    """
    settings = rules.settings
    if settings.test_from:
        day = pd.Timestamp(settings.test_from)
        stays = stays.assign(test=stays["admitted"] >= day, late=settled > day)
    elif settings.test_sites:
        stays = rules.drop("of no known site", stays, stays["site"].isna())
        stays = stays.assign(test=stays["site"].isin([site.upper() for site in settings.test_sites]))
    else:
        return stays
    strays = stays["test"] != stays.groupby("patient")["test"].transform("first")
    stays = rules.drop("of a patient whose first stay is on the other side of the split", stays, strays)
    if settings.test_from:
        late = stays["late"] & ~stays["test"]
        stays = rules.drop("for training, with a label not known before the test period", stays, late)
    return stays.reset_index(drop=True)


def check_split(admissions: pd.DataFrame, settings: Cohort, true_dates: bool) -> None:
    if settings.test_from and not true_dates:
        raise UserError("cohort.test_from needs true dates, which these records lack; remove it")
    for site in settings.test_sites:
        if not (admissions["site"] == site.upper()).any():
            raise UserError(
                f"cohort.test_sites: the records have no site '{site}'; "
                "check its spelling, and that the admissions or patients have a column `site`"
            )
