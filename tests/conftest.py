import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from trialvec_workflows.local.pools import THREAD_VARIABLES

pytest_plugins = ["tests.support.bert", "tests.support.kube", "tests.support.s3", "tests.support.tiny"]
collect_ignore = ["cluster"]  # `make test-cluster` names it

# As in a worker. Each core has tests of its own, and the libraries' spare threads would only spin.
os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))

# A test that names no path must fail, and never download from the real services.
os.environ["TRIALVEC_DOWNLOAD_HOSTS"] = "127.0.0.1"
os.environ.pop("NCBI_API_KEY", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """By now the libraries have made a million objects, which every full collection of garbage would walk."""
    gc.freeze()


@pytest.fixture(scope="session")
def data():
    """The folder of real, public test files."""
    from tests.support.needs import missing

    folder = Path(os.environ.get("TRIALVEC_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        missing(f"no test data at {folder}; set TRIALVEC_TEST_DATA")
    return folder.resolve()
