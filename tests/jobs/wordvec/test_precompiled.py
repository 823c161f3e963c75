import os
import subprocess
import sys

import pytest

from trialvec_jobs.wordvec.precompiled import PLAIN, VARIABLE, build

TRAINING = """
from trialvec.settings.embeddings import Word2Vec
from trialvec_jobs.wordvec.corpus import Corpus
from trialvec_jobs.wordvec.training import train

texts = [" ".join(f"word{n * m % 301}" for n in range(200)) for m in range(30)]
for kind in ("word2vec", "fasttext"):
    print("vectors", train(kind, Word2Vec(epochs=3), 0, Corpus(texts, [2] * 30, 0)).vectors.tobytes().hex())
"""


@pytest.mark.slow
def test_a_pod_compiles_nothing_and_gets_the_bits_that_any_processor_does(tmp_path, capsys):
    build(tmp_path / "image", (PLAIN,))
    variables = {VARIABLE: str(tmp_path / "image"), "NUMBA_DEBUG_CACHE": "1", "TMPDIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", TRAINING], env=os.environ | variables, text=True)
    assert (said.count(f"data loaded from '{tmp_path}"), said.count("saved")) == (2, 0)

    exec(TRAINING, {})
    here = capsys.readouterr().out.splitlines()
    assert len(here) == 2
    assert set(here) <= set(said.splitlines())
