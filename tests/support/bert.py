"""The small real BERT that tests use."""

import pytest

from tests.support.needs import missing
from trialvec.runtime.errors import Failure
from trialvec.runtime.store import FolderStore
from trialvec_workflows.plan.hub import pinned

TINY = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture(scope="session")
def pin(tmp_path_factory):
    """Any test that needs the hub asks for this."""
    try:
        return pinned(TINY, "main", FolderStore(tmp_path_factory.mktemp("pins")), refresh=False)
    except Failure as failure:
        missing(f"needs the Hugging Face hub: {failure}")


@pytest.fixture(scope="session")
def tiny(pin, tmp_path_factory):
    from trialvec_jobs.bert.loading import from_hub  # imports torch, which most tests do not need

    try:
        return from_hub(pin, tmp_path_factory.mktemp("tiny")).path
    except Failure as failure:
        missing(f"needs the Hugging Face hub: {failure}")
