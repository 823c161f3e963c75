"""Which store a command means, and which run in it: on this machine, or on the cluster."""

import os
import sys
from datetime import datetime
from importlib.util import find_spec
from typing import TYPE_CHECKING

from trialvec.runtime.errors import Failure, UserError
from trialvec_workflows.commands.options import DEFAULT_STORE, STORE_VARIABLE

if TYPE_CHECKING:
    from trialvec.runtime.store import Store
    from trialvec_workflows.cluster.release import Release
    from trialvec_workflows.store.runs import SavedRun

Found = tuple["Store", "SavedRun"]


def find_store(store_at: str | None, namespace: str | None, name: str | None) -> tuple["Store", set[str]]:
    """The store, and where it is a release's, the runs that the cluster knows to have ended."""
    from trialvec.runtime.locations import open_store

    if not (namespace or name):
        return open_store(store_at or os.environ.get(STORE_VARIABLE) or DEFAULT_STORE), set()

    from trialvec_workflows.cluster.progress import progress

    release = open_release(namespace, name)
    ended = {workflow["metadata"]["name"] for workflow in release.runs() if progress(workflow).ended}
    return open_store(store_at or release.store), ended


def find_run(run: str | None, store_at: str | None, namespace: str | None, release: str | None) -> Found:
    """With no option to say where, the latest run that fits, whether it was run here or submitted."""
    from trialvec_workflows.store import runs

    if not store_at and (namespace or release):
        return _on_cluster(open_release(namespace, release), run)
    store, _ = find_store(store_at, None, None)
    if store_at or STORE_VARIABLE in os.environ or not find_spec("kubernetes"):
        return store, runs.find(store, run)
    try:
        here = runs.find(store, run)
    except UserError as absent:
        try:
            return _on_cluster(open_release(None, None), run)
        except UserError as there:
            raise UserError(f"{absent}. On the cluster: {there}") from None
    later = None if run == here.name else _with_later_run(run, here.started)
    return _on_cluster(later, run) if later else (store, here)


def _with_later_run(run: str | None, than: datetime) -> "Release | None":
    from trialvec.runtime.locations import open_store
    from trialvec_workflows.cluster.release import NotInstalled, pick
    from trialvec_workflows.store import runs

    try:
        release = open_release(None, None)
        if workflow := pick(release.runs(), run):
            return (
                release if datetime.fromisoformat(workflow["metadata"]["creationTimestamp"]) > than else None
            )
        stored = runs.latest(open_store(release.store), run)
        return release if stored and stored.started > than else None
    except NotInstalled:
        return None
    except Failure as failure:
        print(
            f"warning: this is a local run, and the cluster may hold a later one: {failure}", file=sys.stderr
        )
        return None


def open_release(namespace: str | None, name: str | None) -> "Release":
    from trialvec_workflows.cluster.release import Release

    release = Release(namespace, name)
    # The user's own settings come first: the pods' endpoint may have a name that only they can resolve.
    for variable in ("AWS_ENDPOINT_URL", "AWS_DEFAULT_REGION"):
        if variable in release.variables:
            os.environ.setdefault(variable, release.variables[variable])
    return release


def _on_cluster(release: "Release", run: str | None) -> Found:
    from trialvec.runtime.locations import open_store
    from trialvec_workflows.cluster.progress import progress
    from trialvec_workflows.cluster.release import pick
    from trialvec_workflows.cluster.workflow import parameter
    from trialvec_workflows.store import runs

    location = release.store  # results outlive their Workflow
    if workflow := pick(release.runs(), run):
        run, phase = workflow["metadata"]["name"], progress(workflow).phase
        if phase not in ("Succeeded", "Submitted"):
            raise UserError(f"run {run} has no results ({phase}); see trialvec status {run}{release.options}")
        location = parameter(workflow, "store")
    store = open_store(location)
    return store, runs.find(store, run)
