from types import SimpleNamespace

import pandas as pd

from trialvec.settings.experiment import Experiment
from trialvec.study.manifest import PlannedFit
from trialvec_jobs.report.collect import Collector
from trialvec_jobs.report.disclosure.samples import Guard

EXAMPLES = {"los": pd.DataFrame({"label": [5.0, 5.0, 5.0]})}


def collected(*fits):
    """A fit is (fold, depth, validation MAE or None if skipped, prediction). Fold k tests example k."""
    where = {"outcome": "los", "embedding": "fasttext", "arm": "neutral", "estimator": "tree"}
    artifacts, planned = {}, []
    for fold, depth, validation, prediction in fits:
        rows = pd.DataFrame({"example": [fold, 2], "test": [True, False], "score": [prediction, -1]})
        artifacts[task := f"{fold} {depth}"] = SimpleNamespace(
            record=SimpleNamespace(skipped=None if validation else "too few"),
            summary=lambda form, mae=validation: form(
                ran="tree", converged=True, validation={"mae": mae}, training_rows=1, coverage=[]
            ),
            table=lambda _, rows=rows: rows,
        )
        planned.append(
            PlannedFit(
                **where, embedding_seed=0, estimator_seed=0, fold=fold, candidate={"d": depth}, task=task
            )
        )
    collector = Collector(artifacts.get, Experiment(name="test"))
    return list(collector.fitted(planned, EXAMPLES, {"los": Guard()})), collector


def test_a_sweep_chooses_fold_by_fold_on_validation_patients_and_never_on_test_patients():
    (fitted,), collector = collected(
        (0, 1, 1.0, 9), (0, 2, 2.0, 5), (1, 1, 2.0, 5), (1, 2, 1.0, 7), (1, 3, None, 0)
    )
    assert fitted.arms["fasttext", "neutral"][0][0]["score"].tolist() == [9, 7]
    assert [fit["candidate"] for fit in collector.used] == ['{"d": 1}', '{"d": 2}']
    assert [skip["reason"] for skip in collector.skipped] == ['only with {"d": 3}: too few']


def test_an_arm_that_lacks_a_fold_is_skipped_whole():
    fitted, collector = collected((0, 1, 1.0, 9), (1, 1, None, 0))
    assert (fitted, collector.used) == ([], [])
    assert [skip["reason"] for skip in collector.skipped] == ["too few"]
