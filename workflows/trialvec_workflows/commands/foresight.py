"""What would stop a run at its start or at its first fits, found without fitting anything."""

from pathlib import Path

from trialvec.runtime.errors import UserError
from trialvec.runtime.task import Plan, Task
from trialvec.study.manifest import RunManifest
from trialvec_workflows.local import runner


def failure(plan: Plan, manifest: RunManifest, scratch: Path) -> str:
    """A library that is missing, or an estimator that cannot be built. Empty if there is neither."""
    fits = {(fit.estimator, str(fit.candidate)): fit.task for fit in manifest.fits}
    try:
        runner.check_installed(plan)
        for task in map(plan.tasks.__getitem__, fits.values()):
            if task.stage == "fit":
                _build(task, scratch)
    except UserError as error:
        return f"a run here would fail ({error})"
    return ""


def _build(fit: Task, scratch: Path) -> None:
    from trialvec.io.files import Files
    from trialvec_jobs.fit import estimator  # slow to import, and perhaps not installed

    given, file = (
        fit.settings,
        Files.of(fit.sources["class"], scratch).all[0] if "class" in fit.sources else None,
    )
    estimator.build(given["estimator"], given["params"], given["kind"], given["seed"], given["fast"], file)
