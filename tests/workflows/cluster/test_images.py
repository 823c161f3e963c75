"""What the built images hold. `make test-images` runs this."""

import json
import subprocess

import pytest

from tests.support.argo import IMAGES
from trialvec.runtime.stages import STAGES

pytestmark = pytest.mark.skipif(not IMAGES, reason="needs built images; run make test-images")

OWNERS = {
    "torch": "bert sequence",
    "gensim": "wordvec",
    "lightgbm": "fit",
    "matplotlib": "report",
    "hera": "none",
}


def buildah(*arguments):
    return subprocess.run(["buildah", *arguments], capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.parametrize("stage", ["plan", *STAGES])
def test_an_image_is_not_root_and_holds_only_its_stage(stage):
    image = f"/{stage}:".join(IMAGES.rsplit(":", 1))
    config = json.loads(buildah("inspect", "--type=image", image))["OCIv1"]["config"]
    container = buildah("from", "--pull-never", image)
    try:
        user = buildah("run", container, "--", "id", "--user")
        usage = buildah("run", container, "--", *config["Entrypoint"], "--help")
        folders = buildah("run", container, "--", "sh", "-c", "ls /opt/venv/lib/*/site-packages").split()
    finally:
        buildah("rm", container)

    job = STAGES[stage].job if stage in STAGES else None
    assert user == "10001"
    assert "--shard" in usage
    assert f"TRIALVEC_STAGE={stage}" in config["Env"]
    assert set(OWNERS) & set(folders) == {
        library for library, owner in OWNERS.items() if job in owner.split()
    }
    assert ("pandas" in folders) == bool(job)
