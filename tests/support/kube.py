"""The chart in a cluster, and the quickest real one: an API server on loopback, with Argo's schemas."""

import json
import os
import ssl
import subprocess
import tarfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.request import urlopen
from uuid import uuid4

import pytest

from tests.support.needs import free_port, program

CHART = Path(__file__).parents[2] / "charts" / "trialvec"
ARGO_VERSIONS = ("v3.7.18", "v4.1.2")
KINDS = ("workflows", "workflowtemplates", "cronworkflows", "workflowtaskresults")
USERS = {"admin": "system:masters", "ada": "researchers"}


def until(found, seconds=180, pause=0.25):
    """What `found` returns, once it is true."""
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


@contextmanager
def serving(log, *command):
    with log.open("w") as file:
        server = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file)
    try:
        yield server
    finally:
        server.kill()
        server.wait()


def helm(*arguments, values=None):
    command = [program("helm"), *map(str, arguments), *(["--values", "-"] if values else [])]
    return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)


class Cluster:
    """Has a `folder` and the administrator's kubeconfig, `admin`."""

    def kubectl(self, *arguments, given=None, check=True):
        # The one beside the server: some machines have a cloud's wrapper of that name earlier on PATH.
        command = [Path(program("kube-apiserver")).with_name("kubectl"), *map(str, arguments)]
        command += [f"--kubeconfig={self.admin}", f"--cache-dir={self.folder}/cache"]
        done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done


class ApiServer(Cluster):
    def __init__(self, folder, stack):
        self.folder = folder
        self.tokens = {user: uuid4().hex for user in USERS}
        port, etcd, peers = free_port(), *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.address, key = f"https://127.0.0.1:{port}", folder / "accounts.key"
        subprocess.run([program("openssl"), "genrsa", "-out", key], check=True, capture_output=True)
        lines = [f"{self.tokens[user]},{user},{user},{group}\n" for user, group in USERS.items()]
        (folder / "tokens.csv").write_text("".join(lines))
        store = f"""--data-dir={folder}/etcd --unsafe-no-fsync --listen-client-urls={etcd}
            --advertise-client-urls={etcd} --listen-peer-urls={peers}"""
        server = f"""--etcd-servers={etcd} --cert-dir={folder} --secure-port={port} --bind-address=127.0.0.1
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --authorization-mode=RBAC
            --token-auth-file={folder}/tokens.csv --service-account-issuer={self.address}
            --service-account-key-file={key} --service-account-signing-key-file={key}
            --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=TaintNodesByCondition"""
        stack.enter_context(serving(folder / "etcd.log", program("etcd"), *store.split()))
        stack.enter_context(serving(folder / "api.log", program("kube-apiserver"), *server.split()))
        until(self._ready)
        self.admin = self.kubeconfig("admin")

    def kubeconfig(self, user, namespace="default"):
        server = {"server": self.address, "certificate-authority": str(self.folder / "apiserver.crt")}
        path = self.folder / f"{user}-{namespace}.kubeconfig"
        context = {"cluster": "test", "user": user, "namespace": namespace}
        settings = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": user, "user": {"token": self.tokens[user]}}],
            "contexts": [{"name": "test", "context": context}],
            "current-context": "test",
        }
        path.write_text(json.dumps(settings))
        return str(path)

    def add_argo(self, archive):
        with tarfile.open(archive) as found:
            found.extractall(self.folder, filter="data")
        for kind in KINDS:
            (schema,) = self.folder.glob(f"v*/argoproj.io_{kind}.yaml")
            self.kubectl("create", "--validate=false", "--filename", schema)
        # Helm goes by discovery, which lists a kind a moment after it is served.
        listing = ("api-resources", "--api-group=argoproj.io", "--output=name")
        until(lambda: len(self.kubectl(*listing, check=False).stdout.split()) == len(KINDS))

    def _ready(self):
        try:
            trust = ssl.create_default_context(cafile=self.folder / "apiserver.crt")
            return urlopen(f"{self.address}/readyz", context=trust, timeout=5).read() == b"ok"
        except OSError:
            return False


class Site:
    """The chart, installed in a new namespace that enforces `restricted`, and a user with only its Role."""

    def __init__(self, cluster, values, secret=None):
        self.cluster, self.namespace = cluster, f"ns-{uuid4().hex[:8]}"
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create({"kind": "Namespace", "metadata": {"name": self.namespace, "labels": labels}})
        if secret:
            self.create({"kind": "Secret", "metadata": {"name": "s3"}, "stringData": secret})
        self.helm("install", "study", CHART, values=values)
        self.kubectl("create", "rolebinding", "ada", "--role=study-user", "--user=ada")
        self.kubeconfig = cluster.kubeconfig("ada", self.namespace)

    def helm(self, *arguments, values=None):
        where = (f"--namespace={self.namespace}", f"--kubeconfig={self.cluster.admin}")
        done = helm(*arguments, *where, values=values)
        assert done.returncode == 0 and "unknown field" not in done.stderr, done.stderr

    def kubectl(self, *arguments, **more):
        return self.cluster.kubectl(*arguments, f"--namespace={self.namespace}", **more)

    def create(self, manifest, *options, check=True):
        """Sent as it is, for the server to validate strictly."""
        given = {"apiVersion": "v1"} | manifest
        return self.kubectl("create", "--validate=strict", "-f-", *options, given=given, check=check)

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json").stdout)

    def patch(self, kind, name, changes, *options):
        self.kubectl("patch", kind, name, "--type=merge", "--patch-file=/dev/stdin", *options, given=changes)


@pytest.fixture(scope="module")  # an idle server still takes CPU time
def clusters(tmp_path_factory, data):
    """Gives the cluster with one version of Argo's schemas, or with none, started at its first use."""
    started = {}
    with ExitStack() as stack:

        def cluster(version=ARGO_VERSIONS[-1]):
            if version not in started:
                started[version] = ApiServer(tmp_path_factory.mktemp("cluster"), stack)
                if version:
                    started[version].add_argo(data / "argo-crds" / f"{version}.tar.xz")
            return started[version]

        yield cluster


@pytest.fixture(scope="session", autouse=True)
def no_real_cluster(tmp_path_factory):
    """No test may reach the cluster of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", os.devnull + "/none")
        patch.setenv("KUBECACHEDIR", str(tmp_path_factory.mktemp("kube-cache")))
        yield
