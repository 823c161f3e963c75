import os

import pytest

from tests.cluster.site import LiveSite

if not os.environ.get("TRIALVEC_CLUSTER"):
    pytest.exit("these tests need the cluster that `make test-cluster` starts", returncode=2)


@pytest.fixture(scope="module")
def install():
    """Installs the chart with these values, in a namespace and over a bucket of its own."""
    sites = []

    def install(**values):
        sites.append(LiveSite(**values))
        return sites[-1]

    yield install
    for site in sites:
        site.clear()
