"""What a run is asked to do, on its way to the plan pod.

It travels as JSON in base64, whose alphabet means nothing to Argo, Helm, Kubernetes or a shell.
"""

import base64
import json
from typing import Any

from pydantic import ValidationError

from trialvec.runtime.errors import UserError
from trialvec.settings.experiment import Experiment
from trialvec_workflows.plan import experiments
from trialvec_workflows.plan.experiments import Study

MOST_BYTES = 80_000  # Argo puts a pod's whole template in one variable, which Linux limits to 128 KiB


def named(experiment: str) -> str:
    """An experiment that the images hold. The chart writes the same for a schedule."""
    return _encoded({"experiment": experiment, "set": []})


def of_study(study: Study) -> str:
    """Whole, since the pod has none of the files that it was read from."""
    dumped = {
        folder: experiment.model_dump(mode="json", exclude_unset=True)
        for folder, experiment in study.experiments.items()
    }
    request = _encoded({"name": study.name, "experiments": dumped})
    if len(request) > MOST_BYTES:
        raise UserError(
            f"{study.name} takes {len(request):,} bytes in a Workflow, which has room for {MOST_BYTES:,}; "
            "shorten its lists, or submit it in parts"
        )
    return request


def study_of(request: str) -> Study:
    given = json.loads(base64.b64decode(request))
    if "experiment" in given:
        return experiments.load(given["experiment"], given["set"])
    try:
        found = {folder: Experiment.model_validate(keys) for folder, keys in given["experiments"].items()}
    except ValidationError as error:
        raise UserError(
            f"the images do not understand this experiment ({error.errors()[0]['msg']}); "
            "build and install them from the version that submitted it"
        ) from None
    return Study(given["name"], found)


def with_data(study: Study, paths: dict[str, str]) -> Study:
    """The release's data, by section, where an experiment names no path or source, and is not simulated."""

    def filled(experiment: Experiment) -> Experiment:
        sections = {name: getattr(experiment, name) for name in paths if not experiment.simulate}
        changes = {
            name: section.model_copy(update={"path": section.path or paths[name]})
            for name, section in sections.items()
            if not section.source
        }
        return experiment.model_copy(update=changes)

    return Study(study.name, {folder: filled(found) for folder, found in study.experiments.items()})


def _encoded(request: dict[str, Any]) -> str:
    return base64.b64encode(json.dumps(request, separators=(",", ":")).encode()).decode()
