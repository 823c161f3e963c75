from functools import cache

import pytest

from tests.support.records import Stages, Study, write_mimic


@pytest.fixture
def study(tmp_path):
    return lambda *admissions, **options: Study(write_mimic(tmp_path, admissions, **options))


@pytest.fixture(scope="session")
def real(data, tmp_path_factory):
    """The stages on one of the real sources, which is read once."""
    scratch = tmp_path_factory.mktemp("real")
    return cache(lambda name: Stages(scratch, records=data / name, vocabulary=data / "terminologies"))
