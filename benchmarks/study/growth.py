"""The parts that ask how time and memory grow with the rows. Neither takes a fraction or seeds."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.study import inputs, stock
from benchmarks.study.comparing import one_fit
from benchmarks.study.product import Product
from benchmarks.study.sheet import times
from trialvec.runtime.locations import open_store
from trialvec.runtime.worker import Worker
from trialvec.study.estimators import FAST, STOCK
from trialvec_jobs.fit import estimator as estimators
from trialvec_workflows.plan import experiments

MIMIC_IV_PATIENTS = 365_000  # who have 546,000 admissions
# Enough that the costs which follow the columns alone are the same at both sizes.
MEMORY_PATIENTS = (10_000, 20_000)
HUNGRIEST = "RidgeClassifier"  # of the stock classes
# More rounds would take no more room.
FEW_ROUNDS = {"n_estimators": 2, "max_iter": 2}


def full_size(work, fraction, seeds, sheet):
    """One seed, by CPU time on one core. The embedding only supplies features, so it sees fewer documents."""
    keys = inputs.race_trials(work, 0.25) | inputs.simulated_records(work, 1)
    product = Product(work, keys | {"arms": ["neutral"], "estimators": []})
    product.run()
    product.export()
    outcomes = {"regression": "icu_los", "classification": "icu_readmission"}
    data = {kind: dict(np.load(work / f"{outcome}-neutral.npz")) for kind, outcome in outcomes.items()}
    ours, rows = {}, []
    with threadpool_limits(1):
        for name in _grid():
            whole = data[STOCK[name].kind]
            tenth = {key: array[::10].copy() for key, array in whole.items()}
            _ours(name, {key: array[::100].copy() for key, array in whole.items()})  # imports and compiles
            small, ours[name] = _ours(name, tenth)["cpu"], _ours(name, whole)
            cells = {"a tenth, CPU s": f"{small:.2f}", "all, CPU s": f"{ours[name]['cpu']:.2f}"}
            rows.append({"estimator": name} | cells | {"growth": times(ours[name]["cpu"], small)})
        shapes = " and ".join(
            "{:,} rows of {:,} columns".format(*own["train"].shape) for own in data.values()
        )
        sheet.table(f"trialvec's estimators on {shapes}, and on a tenth of the rows:", rows)
        rows = []
        for name in FAST:
            whole = data[STOCK[name].kind]
            rows.append(one_fit(name, whole, ours[name], stock.fit(stock.build(name, random_state=0), whole)))
        sheet.table("At full size, with one seed:", rows)


def memory(work, fraction, seeds, sheet):
    """Each `fit` task in a new process, on hospital stays with 768 dimensions for each field of text."""
    peaks = []
    for patients in MEMORY_PATIENTS:
        folder = work / str(patients)
        folder.mkdir()
        keys = inputs.race_trials(folder, 0.01) | inputs.simulated_records(folder, patients / inputs.PATIENTS)
        keys |= {
            "outcomes": ["los", "readmission"],
            "arms": ["neutral"],
            "fasttext": {"dimensions": 768, "epochs": 1},
        }
        quick = {"name": "RidgeClassifier", "params": {"max_iter": 2}, "fast": False}
        product = Product(folder, keys | {"estimators": [quick]})
        product.run()
        fits = [product.plan.tasks[fit.task] for fit in product.manifest.fits]
        like = {task.settings["kind"]: task for task in fits}
        cases = {name: (name, name in FAST) for name in _grid()} | {f"{HUNGRIEST}, stock": (HUNGRIEST, False)}
        peaks.append({label: _peak(folder, product.plan.code, like, *case) for label, case in cases.items()})
    fewer, more = MEMORY_PATIENTS
    rows = []
    for name in cases:
        small, large = (peak[name] for peak in peaks)
        full = large + (large - small) * (MIMIC_IV_PATIENTS - more) / (more - fewer)
        cells = {
            f"{fewer:,} patients, MB": f"{small / 1e6:,.0f}",
            f"{more:,} patients, MB": f"{large / 1e6:,.0f}",
        }
        rows.append({"estimator": name} | cells | {"MIMIC-IV, extrapolated, GiB": f"{full / 2**30:.1f}"})
    sheet.table("The peak memory of a `fit` task with BERT's 768 dimensions:", rows)


def _grid():
    return [estimator.name for estimator in experiments.load("race-fasttext", ()).experiments[""].estimators]


def _ours(name, data):
    own = STOCK[name]
    estimator, started = estimators.build(own.path, own.params, own.kind, 0, fast=True), time.process_time()
    estimators.fit(estimator, data["train"], data["train_labels"])
    scores = estimators.predict(estimator, data["test"], own.kind)["score"].to_numpy()
    return {"scores": scores, "cpu": time.process_time() - started}


def _peak(folder, code, tasks, name, fast):
    own, takes, like = STOCK[name], stock.build(name).get_params(), tasks[STOCK[name].kind]
    params = own.params | {key: FEW_ROUNDS[key] for key in FEW_ROUNDS if key in takes}
    settings = like.settings | {"estimator": own.path, "params": params, "fast": fast}
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(
            _run, folder, code, like.model_copy(update={"key": f"{name}-{fast}", "settings": settings})
        ).result()


def _run(folder, code, task):
    store = open_store(str(folder / "store"))
    store.delete("keys")  # or an equal fit would be reused
    with threadpool_limits(1):
        Worker(store, code, folder).run(task)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
