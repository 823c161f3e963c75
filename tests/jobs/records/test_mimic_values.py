"""What the whole of MIMIC holds and its demos lack, and what it never holds."""

import pytest

from tests.support.records import admission
from trialvec.runtime.errors import UserError

LEFT_TO = """ACUTE HOSPITAL;AGAINST ADVICE;ASSISTED LIVING;CHRONIC/LONG TERM ACUTE CARE;HEALTHCARE FACILITY
HOME HEALTH CARE;OTHER FACILITY;PSYCH FACILITY;REHAB;SKILLED NURSING FACILITY;;DISC-TRAN CANCER/CHLDRN H;ICF
DISC-TRAN TO FEDERAL HC;DISCH-TRAN TO PSYCH HOSP;HOME WITH HOME IV PROVIDR;LEFT AGAINST MEDICAL ADVI;SNF
LONG TERM CARE HOSPITAL;REHAB/DISTINCT PART HOSP;SHORT TERM HOSPITAL;SNF-MEDICAID ONLY CERTIF;HOME"""
UNPLANNED = """AMBULATORY OBSERVATION;DIRECT EMER.;DIRECT OBSERVATION;EU OBSERVATION;EW EMER.
OBSERVATION ADMIT;URGENT;NEWBORN;EMERGENCY"""


def listed(text):
    return text.replace("\n", ";").split(";")


def test_every_discharge_location_is_known(study):
    found = study(*(admission(0, 2, n, to=to) for n, to in enumerate(listed(LEFT_TO))))
    assert len(found.examples("readmission")) == 23


def test_every_admission_type_is_known_and_a_stay_of_an_hour_is_a_return(study):
    kinds = [*listed(UNPLANNED), "ELECTIVE", "SURGICAL SAME DAY ADMISSION"]
    returns = [admission(5.5, 5.54, n, type=kind) for n, kind in enumerate(kinds)]
    found = study(*(admission(0, 2, n) for n in range(11)), *returns)
    assert found.column("readmission", "label")[::2] == [1] * 9 + [0] * 2


def test_discharges_that_lost_their_times_of_day_are_refused(study):
    with pytest.raises(UserError, match="'dischtime' has lost its times of day"):
        study(*(admission(n / 30, 3, n) for n in range(30)))
