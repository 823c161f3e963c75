"""What the built images hold, seen from a pod of each."""

import pytest

from tests.support.kube import until
from trialvec.runtime.stages import STAGES

OWNERS = {
    "torch": "bert sequence",
    "gensim": "wordvec",
    "lightgbm": "fit",
    "matplotlib": "report",
    "hera": "none",
}
LOOK = "id --user; echo $TRIALVEC_STAGE; ls /opt/venv/lib/*/site-packages"


@pytest.fixture(scope="module")
def site(install):
    site = install()
    site.kubectl("label", "namespace", site.namespace, "pod-security.kubernetes.io/enforce-")
    until(lambda: site.get("serviceaccounts")["items"][1:])
    for stage in ("plan", *STAGES):
        image = f"localhost:5000/trialvec/{stage}:test"
        container = {
            "name": "main",
            "image": image,
            "imagePullPolicy": "Always",
            "command": ["sh", "-c", LOOK],
        }
        spec = {"restartPolicy": "Never", "containers": [container]}
        site.create({"kind": "Pod", "metadata": {"name": stage}, "spec": spec})
    return site


@pytest.mark.parametrize("stage", ["plan", *STAGES])
def test_an_image_is_not_root_and_holds_only_its_stage(site, stage):
    until(lambda: site.get("pod", stage)["status"]["phase"] == "Succeeded", 900)

    user, named, *folders = site.kubectl("logs", stage).stdout.split()

    job = STAGES[stage].job if stage in STAGES else None
    assert (user, named) == ("10001", stage)
    assert set(OWNERS) & set(folders) == {
        library for library, owner in OWNERS.items() if job in owner.split()
    }
    assert ("pandas" in folders) == bool(job)
