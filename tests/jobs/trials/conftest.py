import pytest

from tests.support.product import files_at
from trialvec_jobs.trials import trial_files
from trialvec_jobs.trials.enrolment import enrolment
from trialvec_jobs.trials.labels import Labels


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    def read(path, **options):
        labels = Labels({})
        source = trial_files.read(files_at(path, tmp_path_factory.mktemp("scratch")), labels)
        return enrolment(source.trials, labels, **{"filtered": False} | options)

    return read
