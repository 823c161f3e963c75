import subprocess
import sys
from datetime import date

import pytest

from trialvec.settings.records import Cohort


@pytest.mark.parametrize(
    "typed",
    ["2022/1/31", "31.01.2022", "1/31/2022", "31 Jan 2022", "January 31, 2022", "31JAN2022", 20220131],
)
def test_a_day_however_it_is_typed(typed):
    assert Cohort(test_from=typed).test_from == date(2022, 1, 31)


@pytest.mark.parametrize("typed", ["01/02/2022", "31/1/22", "2022-02-30", 2022])
def test_what_is_not_one_day_is_refused(typed):
    with pytest.raises(ValueError, match="year-month-day"):
        Cohort(test_from=typed)


def test_settings_need_neither_pandas_nor_arrow():
    check = (
        "import sys, trialvec.settings.experiment; sys.exit(bool({'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
