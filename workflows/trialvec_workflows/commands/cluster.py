"""`submit`, `status`, `logs` and `stop`."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from trialvec.runtime.errors import Failure, TaskFailed, UserError, suggestion
from trialvec_workflows.commands.finding import open_release
from trialvec_workflows.commands.options import Exp, Namespace, Refresh, ReleaseName, RunName, Sets

if TYPE_CHECKING:
    from trialvec_workflows.cluster.release import Release
    from trialvec_workflows.plan.experiments import Study

Watch = Annotated[bool, Option("--watch", help="Follow the run to its end, and fail if it fails.")]
POLL_SECONDS = 5


def submit(
    exp: Exp,
    sets: Sets = None,
    store_at: Annotated[
        str | None, Option("--store", metavar="s3://...", help="Default: the release's.")
    ] = None,
    refresh: Refresh = False,
    watch: Watch = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the Workflow and its template, with the chart's defaults.")
    ] = False,
    namespace: Namespace = None,
    release_name: ReleaseName = None,
) -> None:
    """Run an experiment on the cluster of the current kubeconfig."""
    from trialvec_workflows.cluster import request
    from trialvec_workflows.cluster.workflow import check_paths, workflow
    from trialvec_workflows.plan import experiments, resolve

    study = experiments.load(exp, sets or ())
    check_paths(study, has_volume=True)
    if dry_run:
        import yaml

        from trialvec_workflows.cluster.template import template

        default = template()
        print(
            yaml.safe_dump_all([default, workflow(study, default, store_at, refresh)], sort_keys=False),
            end="",
        )
        return

    release = open_release(namespace, release_name)
    study = request.with_data(study, release.data)
    try:
        resolve.check_sources(study)
    except UserError as error:
        raise UserError(f"{error}. For every run of the release, set data.paths.records") from None
    check_paths(study, release.has_volume)
    store = store_at or release.store
    manifest = workflow(study, release.template, store, refresh)
    release.submit(manifest)
    run = manifest["metadata"]["name"]
    print(f"Run {run}: submitted to namespace {release.namespace}, with the store {store}", flush=True)
    sources = {found for each in study.experiments.values() for found in resolve.locations(each).items()}
    sources |= {found for each in study.experiments.values() for found in each.downloads.items()}
    for role, path in sorted(sources):
        print(f"{role}: {path}", flush=True)
    _warn_if_stuck(release, study, run)
    if watch:
        _show(release, release.get(run), watch)
    else:
        print(f"Follow it with: trialvec status {run} --watch{release.options}")


def status(
    run: RunName = None, watch: Watch = False, namespace: Namespace = None, release_name: ReleaseName = None
) -> None:
    """Show a submitted run's pods per stage. Says why any failed or do not start."""
    release = open_release(namespace, release_name)
    _show(release, release.find(run), watch)


def logs(
    run: RunName = None,
    stage: Annotated[str | None, Option(help="Only the pods of this stage.")] = None,
    failed: Annotated[bool, Option("--failed", help="Only the pods that failed.")] = False,
    tail: Annotated[int, Option(min=1, help="The last lines to show of each pod.")] = 200,
    namespace: Namespace = None,
    release_name: ReleaseName = None,
) -> None:
    """Print the logs of a submitted run's pods."""
    from trialvec.runtime.stages import STAGES
    from trialvec_workflows.cluster.pod import PLAN
    from trialvec_workflows.cluster.workflow import STAGE_LABEL

    if stage not in (None, PLAN, *STAGES):
        raise UserError(f"--stage: '{stage}' is not known; {suggestion(str(stage), [PLAN, *STAGES])}")
    release = open_release(namespace, release_name)
    name = release.find(run)["metadata"]["name"]
    pods = [
        pod
        for pod in release.pods(name)
        if pod["status"]["phase"] in (("Failed",) if failed else ("Running", "Succeeded", "Failed"))
        and stage in (None, pod["metadata"]["labels"].get(STAGE_LABEL))
    ]
    if not pods:
        print(f"Run {name} has no such pod with a log. Pods that succeed are removed after ten minutes.")
    for pod in pods:
        print(f"== {pod['metadata']['name']} ({pod['status']['phase']})")
        try:
            print(release.log(pod["metadata"]["name"], tail).rstrip())
        except Failure as failure:  # an evicted pod's log is gone, and the others are still wanted
            print(f"no log: {failure}")


def stop(run: RunName = None, namespace: Namespace = None, release_name: ReleaseName = None) -> None:
    """Stop a submitted run. Its finished work is kept, and submitting again goes on from there."""
    from trialvec_workflows.cluster.progress import progress

    release = open_release(namespace, release_name)
    found = release.find(run)
    name, now = found["metadata"]["name"], progress(found)
    if now.ended:
        print(f"Run {name} has already ended: {now.phase}")
    else:
        release.stop(name)
        print(f"Run {name}: stopping. Its finished work is kept.")


def _warn_if_stuck(release: "Release", study: "Study", run: str) -> None:
    """The run stays submitted, since a controller may be restarting, and a cluster may add nodes."""
    from trialvec_workflows.cluster import room
    from trialvec_workflows.cluster.progress import NOT_TAKEN_UP

    try:
        taken_up = room.taken_up(release, run)
        warnings = room.obstacles(release, study) if taken_up else [f"run {run} waits: {NOT_TAKEN_UP}"]
    except Failure as failure:  # an error would say that nothing was submitted
        warnings = [f"whether the cluster can run it was not checked: {failure}"]
    for warning in warnings:
        print("warning:", warning, file=sys.stderr, flush=True)


def _show(release: "Release", workflow: dict[str, Any], watch: bool) -> None:
    from trialvec_workflows.cluster.progress import progress
    from trialvec_workflows.commands import terminal

    name, shown = workflow["metadata"]["name"], None
    while True:
        now = progress(workflow)
        if now != shown:
            print(f"Run {name}: {now.phase}", flush=True)
            if now.rows:
                terminal.show_table(now.columns, now.rows)
            for note in now.notes:
                print(note, flush=True)
        if now.ended or not watch:
            break
        time.sleep(POLL_SECONDS)
        shown, workflow = now, release.get(name)
    if now.phase == "Succeeded":
        print(f"Get its report with: trialvec results {name}{release.options}")
    elif now.ended:
        print(f"For more, see: trialvec logs {name} --failed{release.options}")
        print("Fix the cause and submit again: finished work is not done twice.")
        if watch:
            raise TaskFailed(f"run {name} failed")
