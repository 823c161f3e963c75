"""An installed chart and its runs, reached through the kubeconfig as kubectl would."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import yaml
from kubernetes import client, config
from urllib3.exceptions import HTTPError
from urllib3.util import Retry

from trialvec.runtime.errors import Failure, UserError, suggestion
from trialvec_workflows.cluster.pod import BOUNDS_VARIABLE, DATA_VARIABLE, PLAN
from trialvec_workflows.cluster.sizing import read_bounds
from trialvec_workflows.cluster.workflow import (
    DATA_FOLDER,
    EXPERIMENT_ANNOTATION,
    LABELS,
    RELEASE_LABEL,
    parameter,
)

Manifest = dict[str, Any]

ARGO = ("argoproj.io", "v1alpha1")
# What Argo's executor writes into every pod's log, when all is well.
EXECUTOR_CHATTER = re.compile(r"^time=\S+ level=info .*argo=true.*\n?", re.MULTILINE | re.IGNORECASE)
TIMEOUT = {"_request_timeout": (5, 60)}


class NotInstalled(UserError):
    """There is no cluster, or no release in it."""


class Release:
    def __init__(self, namespace: str | None, name: str | None) -> None:
        self._api, current = _connect()
        self._argo = client.CustomObjectsApi(self._api)
        self.template = self._template(namespace or current, name, anywhere=not namespace)
        self.name = self.template["metadata"]["name"]
        self.namespace = self.template["metadata"]["namespace"]
        # For the commands that a message suggests, so that they find this release too.
        self.options = (f" --namespace {namespace}" if namespace else "") + (
            f" --release {name}" if name else ""
        )
        self._workflows = (*ARGO, self.namespace, "workflows")
        self.store = parameter(self.template, "store")
        plan = self.pod_template(PLAN)["container"]
        self.variables = {found["name"]: found["value"] for found in plan["env"] if "value" in found}
        self.data: dict[str, str] = json.loads(self.variables[DATA_VARIABLE])
        self.bounds = read_bounds(self.variables.get(BOUNDS_VARIABLE, "{}"))  # a chart of 0.1.0 has none
        self.has_volume = any(mount["mountPath"] == DATA_FOLDER for mount in plan["volumeMounts"])

    def pod_template(self, stage: str) -> Manifest:
        return next(found for found in self.template["spec"]["templates"] if found["name"] == stage)

    def submit(self, workflow: Manifest) -> None:
        with self._errors():
            self._argo.create_namespaced_custom_object(
                *self._workflows, workflow, field_validation="Strict", **TIMEOUT
            )

    def runs(self) -> list[Manifest]:
        """The latest first."""
        selector = _selector(LABELS | {RELEASE_LABEL: self.name})
        with self._errors():
            found = self._argo.list_namespaced_custom_object(
                *self._workflows, label_selector=selector, **TIMEOUT
            )
        return sorted(found["items"], key=lambda run: run["metadata"]["creationTimestamp"], reverse=True)

    def find(self, run: str | None) -> Manifest:
        """The run of this name, or else the latest of this experiment, or the latest of all."""
        found = self.runs()
        if not found:
            raise UserError(f"release {self.name} in namespace {self.namespace} has no run; submit one")
        if chosen := pick(found, run):
            return chosen
        names = [each["metadata"]["name"] for each in found[:10]]
        raise UserError(f"namespace {self.namespace} has no run '{run}'; {suggestion(str(run), names)}")

    def get(self, run: str) -> Manifest:
        with self._errors():
            return self._argo.get_namespaced_custom_object(*self._workflows, run, **TIMEOUT)

    def stop(self, run: str) -> None:
        with self._errors():
            self._argo.patch_namespaced_custom_object(
                *self._workflows, run, {"spec": {"shutdown": "Stop"}}, **TIMEOUT
            )

    def pods(self, run: str) -> list[Manifest]:
        """The earliest first."""
        with self._errors():
            reply = client.CoreV1Api(self._api).list_namespaced_pod(
                self.namespace,
                label_selector=f"workflows.argoproj.io/workflow={run}",
                _preload_content=False,
                **TIMEOUT,
            )
            return sorted(reply.json()["items"], key=lambda pod: pod["metadata"]["creationTimestamp"])

    def log(self, pod: str, lines: int) -> str:
        with self._errors():
            reply = client.CoreV1Api(self._api).read_namespaced_pod_log(
                pod, self.namespace, container="main", tail_lines=lines, _preload_content=False, **TIMEOUT
            )
            return EXECUTOR_CHATTER.sub("", reply.data.decode(errors="replace"))

    def _template(self, namespace: str, name: str | None, anywhere: bool) -> Manifest:
        asked = {"label_selector": _selector(LABELS | ({RELEASE_LABEL: name} if name else {}))} | TIMEOUT
        no_argo = "the cluster has no Argo Workflows; install it, as docs/cluster.md shows"
        with self._errors(absent=no_argo):
            found = self._argo.list_namespaced_custom_object(*ARGO, namespace, "workflowtemplates", **asked)
            if anywhere and not found["items"]:
                with suppress(client.ApiException):  # few users may look in every namespace
                    found = self._argo.list_cluster_custom_object(*ARGO, "workflowtemplates", **asked)
        if not found["items"]:
            raise NotInstalled(
                f"namespace {namespace} has no release {name or 'of trialvec'}; "
                "run helm install, as docs/cluster.md shows, or set --namespace"
            )
        if len(found["items"]) > 1:
            names = ", ".join("{namespace}/{name}".format(**each["metadata"]) for each in found["items"])
            raise UserError(f"there are several releases ({names}); choose with --namespace and --release")
        return found["items"][0]

    @contextmanager
    def _errors(self, absent: str | None = None) -> Iterator[None]:
        host = self._api.configuration.host
        try:
            yield
        except client.ApiException as error:
            if error.status == 404 and absent:
                raise NotInstalled(absent) from None
            cause = error.reason
            with suppress(TypeError, ValueError, KeyError):
                cause = json.loads(error.body)["message"]
            if error.status in (401, 403):
                raise UserError(
                    f"{host}: {cause}; set --namespace, log in again, or ask for the release's user Role"
                ) from None
            raise (Failure if error.status >= 500 else UserError)(f"{host}: {cause}") from None
        except HTTPError as error:
            cause = getattr(error, "reason", error)
            raise UserError(
                f"no cluster answers at {host} ({cause}); check the kubeconfig's context"
            ) from None


def pick(runs: list[Manifest], run: str | None) -> Manifest | None:
    for found in runs:
        metadata = found["metadata"]
        if run in (None, metadata["name"], metadata.get("annotations", {}).get(EXPERIMENT_ANNOTATION, "")):
            return found
    return None


def _connect() -> tuple[client.ApiClient, str]:
    """A client for the current context, and that context's namespace."""
    settings = client.Configuration(retries=Retry(total=2, backoff_factor=0.3))
    try:
        config.load_kube_config(client_configuration=settings)
        _, context = config.list_kube_config_contexts()
    except (config.ConfigException, yaml.YAMLError, OSError) as error:
        raise NotInstalled(f"no cluster is set up ({error}); set KUBECONFIG, or choose a context") from None
    return client.ApiClient(settings), context["context"].get("namespace") or "default"


def _selector(labels: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in labels.items())
