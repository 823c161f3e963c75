"""`submit` says at once what would wait for ever, to a user who may not list nodes."""

import re

import pytest

from tests.support.kube import until

ON_REAL_DATA = ("race-fasttext", "--set=records.path=s3://data/mimic")


@pytest.mark.parametrize(
    ("values", "study", "warning"),
    [
        ({}, ["demo-bert"], r"no node could take a bert-\w+ pod .*Insufficient nvidia.com/gpu.*gpu.enabled"),
        ({"gpu": {"enabled": False}}, ["demo-bert"], None),
        ({"stages": {"report": {"nodeSelector": {"pool": "none"}}}}, ["demo"], "a report pod .*selector"),
        (
            {"stages": {"fit": {"cpu": 500}}, "largestPod": {"cpu": 500}},
            ["demo"],
            "a fit pod .*Insufficient cpu",
        ),
        (
            {"stages": {"fit": {"memoryGi": 9000}}, "largestPod": {"memoryGi": 9000}},
            ON_REAL_DATA,
            "large data would need a fit pod .*9000 GiB.*Insufficient memory.*Set largestPod",
        ),
        ({"largestPod": {"memoryGi": 2, "diskGi": 2}}, ON_REAL_DATA, None),
    ],
)
def test_a_pod_that_no_node_could_take_is_named(install, values, study, warning):
    site = install(**values)
    assert "Forbidden" in site.kubectl("get", "nodes", "--as=ada", check=False).stderr

    done = site.run("submit", *study)

    assert re.fullmatch(f"warning: .*{warning}.*\n" if warning else "", done.stderr)
    until(lambda: len(site.get("workflows")["items"]) == 1, 30)  # the trial leaves nothing
    site.clear()


def test_a_node_that_is_only_busy_gives_no_warning(install):
    cores = int(install().get("node", "node")["status"]["allocatable"]["cpu"])
    site = install(stages={"fit": {"cpu": cores}})  # the plan pod has one of them

    assert site.run("submit", "demo").stderr == ""
    site.clear()


def test_a_pod_that_is_larger_than_the_whole_quota_is_named(install):
    site = install(stages={"fit": {"leastMemoryGi": 9}})
    site.create({"kind": "ResourceQuota", "metadata": {"name": "quota"}, "spec": {"hard": {"memory": "8Gi"}}})
    until(lambda: site.get("resourcequota", "quota").get("status", {}).get("used"))

    assert re.fullmatch(
        "warning: no node could take a fit pod .*exceeded quota.*\n", site.run("submit", "demo").stderr
    )
    site.clear()
