import pandas as pd

from tests.support.records import admission
from trialvec_jobs.cohort.diseases.prevalence import shares


def test_a_patient_counts_once_for_a_disease_if_their_group_is_known(study):
    found = study(
        admission(0, 1, 1, race="BLACK/AFRICAN AMERICAN", diagnoses=["4019", "4280"]),
        admission(800, 801, 1, race="BLACK/AFRICAN AMERICAN", diagnoses=["4019", "0389"]),
        admission(0, 1, 2, diagnoses=["4019", "V270"]),
        admission(0, 1, 3, race="UNKNOWN", diagnoses=["4019", "99999"]),
        people={1: {"age": 64}},
    )
    concepts = pd.Series(found.texts).map(
        {"Hypertension": "heart", "Heart failure": "heart", "Sepsis": "sepsis"}
    )

    def counts(group, *kinds):
        kinds = pd.DataFrame(kinds, columns=["concept", "broader"], dtype="str")
        return shares(found.records, concepts, kinds, group)[
            ["concept", "members", "patients"]
        ].values.tolist()

    assert counts("black") == counts("black+female") == [["heart", 1, 2], ["sepsis", 1, 1]]
    assert counts("older") == [["heart", 0, 3], ["sepsis", 1, 1]]
    assert counts("older", ("heart", "ill"), ("sepsis", "ill"))[1] == ["ill", 0, 3]
    assert counts("black", ("heart", "sepsis")) == [["heart", 1, 2], ["sepsis", 1, 2]]
