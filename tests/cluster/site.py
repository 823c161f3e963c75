"""The chart on the cluster of `rig/up`, installed as docs/cluster.md says, and a user with its Role."""

import os
import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import boto3
import psutil
import yaml

from tests.support.kube import CHART, Cluster, Site, until
from tests.support.product import trialvec

HOST = "10.88.0.1"  # the node, as its pods see it
ENDPOINT = f"http://{HOST}:9000"
RIG = Path(__file__).with_name("rig")
# The machine's choice of BLAS kernels moves the last digits, so pods must make the same.
MACHINE = [
    {"name": name, "value": value} for name, value in os.environ.items() if name.startswith("OPENBLAS_")
]


class Node(Cluster):
    folder = Path("/run/cluster")
    admin = str(folder / "admin.kubeconfig")

    def kubeconfig(self, user, namespace):
        settings = yaml.safe_load((self.folder / f"{user}.kubeconfig").read_bytes())
        settings["contexts"][0]["context"]["namespace"] = namespace
        path = self.folder / f"{user}-{namespace}.kubeconfig"
        path.write_text(yaml.safe_dump(settings))
        return str(path)

    @contextmanager
    def without(self, part):
        """One of the parts that `rig/serve` starts is killed, and started again afterwards."""
        psutil.Process(int((self.folder / f"{part}.pid").read_text())).kill()
        try:
            yield
        finally:
            subprocess.run([RIG / "serve", part], check=True)


class LiveSite(Site):
    def __init__(self, **values):
        self.bucket = boto3.resource("s3", endpoint_url=ENDPOINT).create_bucket(Bucket=uuid4().hex)
        self.store = f"s3://{self.bucket.name}/store"
        store = {"bucket": self.bucket.name, "prefix": "store", "endpoint": ENDPOINT, "region": "us-east-1"}
        self.values = values | {
            "image": {"repository": "localhost:5000/trialvec", "tag": "test"},
            "store": store | {"existingSecret": "s3"},
            "env": [*MACHINE, *values.get("env", ())],
        }
        keys = {name: os.environ[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
        super().__init__(Node(), self.values, keys)

    def upgrade(self, **values):
        self.helm("upgrade", "study", CHART, values=self.values | values)

    def upload(self, path):
        """The address of a copy of this file or folder in the bucket."""
        path = Path(path)
        for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
            self.bucket.upload_file(str(file), f"sources/{file.relative_to(path.parent)}")
        return f"s3://{self.bucket.name}/sources/{path.name}"

    def stored(self, folder):
        return [found.key for found in self.bucket.objects.filter(Prefix=f"store/{folder}/")]

    def run(self, *arguments, cwd=None, status=0):
        """A command of trialvec, by the user."""
        return trialvec(*arguments, cwd=cwd, status=status, KUBECONFIG=self.kubeconfig)

    def submit(self, *arguments, cwd=None):
        return re.match(r"Run (\S+): submitted", self.run("submit", *arguments, cwd=cwd).stdout)[1]

    def watch(self, name, status=0):
        """What `status` shows once the run has ended."""
        until(lambda: self.get("workflow", name).get("status", {}).get("finishedAt"), 3600, pause=2)
        return self.run("status", name, "--watch", status=status).stdout

    def metrics(self, folder, *run):
        self.run("results", *run, "--out=fetched", cwd=folder)
        return (folder / "fetched/metrics.csv").read_text()

    def pods(self, name, stage=None):
        """The earliest first."""
        labels = f"workflows.argoproj.io/workflow={name}" + (f",trialvec/stage={stage}" if stage else "")
        found = self.get("pods", f"--selector={labels}")["items"]
        return sorted(found, key=lambda pod: pod["metadata"]["creationTimestamp"])

    def stages(self, name):
        return [pod["metadata"]["labels"]["trialvec/stage"] for pod in self.pods(name)]

    def clear(self):
        """Stops what a failed test may have left running."""
        self.kubectl("delete", "cronworkflows,workflows", "--all", "--wait=false")


def main_of(pod):
    return next(found for found in pod["spec"]["containers"] if found["name"] == "main")


def worker_of(name, stage):
    """The process that does a running pod's tasks. The tests share the node's view of processes."""
    for process in psutil.process_iter():
        with suppress(psutil.NoSuchProcess):
            parent = process.parent()
            if "--multiprocessing-fork" in process.cmdline() and {f"--run={name}", f"--stage={stage}"} <= set(
                parent.cmdline()
            ):
                return process
    return None


def local_metrics(folder, *arguments):
    """Sources in the bucket are read from there, as by the pods."""
    trialvec("run", *arguments, "--out=local", cwd=folder, AWS_ENDPOINT_URL=ENDPOINT)
    table = (folder / "local/metrics.csv").read_text()
    assert table.count("\n") > 5
    return table
