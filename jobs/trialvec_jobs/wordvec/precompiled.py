"""The fast trainer, compiled when its image is built: python -m trialvec_jobs.wordvec.precompiled FOLDER

A pod keeps nothing, and its processor is not known beforehand. So the image holds a numba cache for each
width of vector registers, and a pod takes the widest that it has. They all compute the same bits.
"""

import multiprocessing
import os
import platform
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.corpus import Corpus

VARIABLE = "TRIALVEC_PRECOMPILED"  # names the folder
PLAIN = "plain"  # what every processor of the architecture has
FEATURES = ("avx512f", "avx2", PLAIN) if platform.machine() == "x86_64" else (PLAIN,)


@cache
def adopt() -> None:
    """Comes before numba is imported. Outside an image it does nothing."""
    if folder := os.environ.get(VARIABLE):
        from llvmlite.binding import get_host_cpu_features

        here = get_host_cpu_features() | {PLAIN: True}
        for feature in FEATURES:
            if here.get(feature) and Path(folder, feature).is_dir():
                # numba passes over a cache that it cannot write to.
                copy = shutil.copytree(Path(folder, feature), Path(tempfile.mkdtemp(), feature))
                return _aim_numba(feature, copy)
    return None


def build(folder: Path, features: tuple[str, ...] = FEATURES) -> None:
    """A process for each, since numba chooses its processor once."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for feature in features:
            pool.submit(_compile, feature, folder / feature).result()


def _aim_numba(feature: str, folder: Path) -> None:
    features = "" if feature == PLAIN else f"+{feature}"
    os.environ.update(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=features, NUMBA_CACHE_DIR=str(folder))


def _compile(feature: str, folder: Path) -> None:
    _aim_numba(feature, folder)
    from trialvec_jobs.wordvec.cbow import trainer

    for subwords in (False, True):  # with no epoch, since this processor may not run the code
        trainer.train(subwords, Word2Vec.model_construct(epochs=0), 0, Corpus(["word"], [1], 0), print)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
