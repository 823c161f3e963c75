"""The race study's FastText half, by trialvec and by two baselines, on the same cores and data.

python -m benchmarks.study [PART]... [--fraction 0.075] [--seeds 5] [--tokens 1,30] [--epochs N] [--out out]
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.study import comparing, growth, inputs, training
from benchmarks.study.sheet import Sheet

PARTS = {
    "study": comparing.study,
    "uci": comparing.uci,
    "wide": comparing.wide,
    "full-size": growth.full_size,
    "memory": growth.memory,
}
USUAL = ("study", "uci", "wide", "training")
NAMES = (*PARTS, "training")


def millions(listed):
    return [float(size) for size in listed.split(",")]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.study", description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(NAMES)}; by default {', '.join(USUAL)}")
    parser.add_argument("--fraction", type=float, default=0.075, help="of the documents and of the patients")
    parser.add_argument("--seeds", type=int, default=5, help="of each estimator, and of each trainer")
    parser.add_argument(
        "--tokens", type=millions, default="1,30", help="millions, in each corpus of training"
    )
    parser.add_argument("--epochs", type=int, help="of training; by default enough for 5 million tokens")
    parser.add_argument("--out", type=Path, default=Path("out"), help="for bench.md and bench.csv")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(NAMES):
        parser.error(f"there is no part '{min(unknown)}'")
    if not 0.01 <= given.fraction <= 1 or given.seeds < 1:
        parser.error("--fraction must be from 0.01 to 1, and --seeds at least 1")
    if min(given.tokens) < 0.01 or (given.epochs is not None and given.epochs < 1):
        parser.error("--tokens must be at least 0.01, and --epochs at least 1")
    if not inputs.DATA.is_dir():
        parser.error(f"no test data at {inputs.DATA}; set TRIALVEC_TEST_DATA")
    sheet = Sheet(given.out)
    with tempfile.TemporaryDirectory(prefix="trialvec-") as scratch:
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "compiled"))
        for part in dict.fromkeys(given.parts or USUAL):
            if part == "training":
                training.training(given.tokens, given.epochs, given.seeds, sheet)
                continue
            work = Path(scratch, part)
            work.mkdir()
            PARTS[part](work, given.fraction, given.seeds, sheet)


if __name__ == "__main__":
    main()
