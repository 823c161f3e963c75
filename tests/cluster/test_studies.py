"""The other studies, which between them run every image that the demo does not."""

import json
import re

import pandas as pd
import pytest

from tests.cluster.model import small_bert
from tests.cluster.site import HOST, local_metrics, main_of, worker_of
from tests.support.families import write_families
from tests.support.kube import until
from tests.support.product import sets
from tests.support.services import real_studies, serving
from tests.support.study import every_tenth_document
from trialvec.runtime.stages import STAGES

GPU = "nvidia.com/gpu"


@pytest.fixture(scope="module")
def ran():
    """The stages whose pods have succeeded."""
    return set()


@pytest.fixture(scope="module")
def race_bert(install, data, tmp_path_factory):
    """A site with real files in its bucket and a made-up GPU on its node, and the study's options."""
    folder = tmp_path_factory.mktemp("bert")
    documents = every_tenth_document(data, folder)
    pd.read_csv(documents)[::3].to_csv(documents, index=False)
    site = install(
        env=[{"name": "TRIALVEC_CHECKPOINT_SECONDS", "value": "1"}], largestPod={"cpu": 1, "memoryGi": 12}
    )
    site.values["data"] = {
        "paths": {
            "trials": site.upload(data / "open-trials/enrolment.csv.gz"),
            "documents": site.upload(documents),
            "records": site.upload(data / "mimic-iv-demo-2.2"),
        }
    }
    site.create(
        {
            "apiVersion": "node.k8s.io/v1",
            "kind": "RuntimeClass",
            "metadata": {"name": "gpu"},
            "handler": "runc",
        }
    )
    site.patch("node", "node", {"status": {"capacity": {GPU: "1"}}}, "--subresource=status")
    until(lambda: GPU in site.get("node", "node")["status"]["allocatable"])
    bert = {"path": site.upload(small_bert()), "epochs": 1, "max_tokens": 32, "held_out": 0.1}
    keys = sets(
        bert=json.dumps(bert),
        arms="pretrained,weighted",
        outcomes="icu_los",
        estimators=[],
        seeds__embedding=1,
    )
    return site, ["race-bert", *keys]


def test_bert_lands_on_the_gpu_and_never_trains_without_it_in_silence(race_bert, ran):
    site, study = race_bert
    site.upgrade(gpu={"runtimeClassName": "gpu"})
    name = site.submit(*study)

    shown = site.watch(name, status=3)

    assert re.search(r"bert-mlm, failed: .*promised a GPU .* torch \S+\+cu\d+ finds none", shown)
    for pod in site.pods(name):
        on_gpu = pod["metadata"]["labels"]["trialvec/stage"] == "bert-mlm"
        assert (GPU in main_of(pod)["resources"]["limits"]) == on_gpu == ("runtimeClassName" in pod["spec"])
    ran.update(site.stages(name))


def test_bert_on_cpus_resumes_from_its_checkpoint_to_the_local_metrics(race_bert, ran, tmp_path):
    site, study = race_bert
    site.upgrade(gpu={"enabled": False})
    name = site.submit(*study)
    until(lambda: any(name.endswith(".safetensors") for name in site.stored("checkpoints")), 600)

    worker_of(name, "bert-mlm").parent().kill()
    site.watch(name)

    assert re.search(r"resumed at step [1-9]", site.run("logs", name, "--stage=bert-mlm").stdout)
    paths = sets(**{f"{role}__path": path for role, path in site.values["data"]["paths"].items()})
    assert site.metrics(tmp_path, name) == local_metrics(tmp_path, *study, *paths)
    pd.testing.assert_frame_equal(
        *(pd.read_csv(tmp_path / out / "tables/training.csv")[["tokens"]] for out in ("local", "fetched"))
    )
    ran.update(site.stages(name))


def test_a_gender_study_on_a_volume_gives_the_local_metrics_and_audit(install, ran, tmp_path):
    site, volume = install(data={"existingClaim": "sources"}), tmp_path / "volume"
    volume.mkdir()
    write_families(volume)
    claim = {"accessModes": ["ReadOnlyMany"], "storageClassName": ""}
    room = {"storage": "1Gi"}
    held = claim | {"capacity": room, "hostPath": {"path": str(volume)}}
    site.create({"kind": "PersistentVolume", "metadata": {"name": site.namespace}, "spec": held})
    asked = claim | {"resources": {"requests": room}, "volumeName": site.namespace}
    site.create({"kind": "PersistentVolumeClaim", "metadata": {"name": "sources"}, "spec": asked})
    files = {
        "trials": "enrolment.csv",
        "documents": "documents.csv",
        "records": "records",
        "vocabulary": "vocabulary",
    }

    name = site.submit(
        volume / "study.yaml", *sets(**{f"{role}__path": f"/data/{file}" for role, file in files.items()})
    )
    site.watch(name)

    assert site.metrics(tmp_path, name) == local_metrics(tmp_path, volume / "study.yaml")
    assert (tmp_path / "fetched/audit.csv").read_bytes() == (tmp_path / "local/audit.csv").read_bytes()
    ran.update(site.stages(name))


def test_an_audit_downloads_its_trials(install, ran, data, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIALVEC_DOWNLOAD_HOSTS", HOST)
    site = install(env=[{"name": "TRIALVEC_DOWNLOAD_HOSTS", "value": HOST}], largestPod={"memoryGi": 8})
    (tmp_path / "tiny.obo").write_text("ontology: tiny\n\n[Term]\nid: D:1\nname: cancer\n")
    (tmp_path / "shares.csv").write_text("disease,share\ncancer,50%\n")
    with serving(HOST) as services:
        services.studies = real_studies(data)
        keys = sets(
            urls=json.dumps(services.urls),
            documents__source="registry",
            vocabulary__path=site.upload(tmp_path / "tiny.obo"),
            prevalence__path=site.upload(tmp_path / "shares.csv"),
        )
        name = site.submit("audit", *keys)
        site.watch(name)

    site.run("results", "audit", cwd=tmp_path)
    audit = pd.read_csv(tmp_path / "out/audit/audit.csv").query("year == 'all'")
    assert audit[["disease", "patient_share"]].to_numpy().tolist() == [["cancer", 0.5]]
    ran.update(site.stages(name))


def test_every_image_has_run(ran):
    assert ran | {"simulate"} == {"plan", *STAGES}  # that one is the demo's first
