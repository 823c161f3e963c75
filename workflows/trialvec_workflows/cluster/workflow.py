"""The Workflow that `submit` sends: a reference to the release's template, and what to run."""

import re
from pathlib import PurePosixPath
from typing import Any

from trialvec.runtime.errors import UserError
from trialvec_workflows.cluster import request
from trialvec_workflows.plan.experiments import Study
from trialvec_workflows.plan.resolve import locations
from trialvec_workflows.store import runs

LABELS = {"app.kubernetes.io/name": "trialvec"}
RELEASE_LABEL = "app.kubernetes.io/instance"
STAGE_LABEL = "trialvec/stage"
EXPERIMENT_ANNOTATION = "trialvec/experiment"
DATA_FOLDER = "/data"  # where the chart mounts the volume of source data


def workflow(study: Study, template: dict[str, Any], store: str | None, refresh: bool) -> dict[str, Any]:
    from hera.workflows import Workflow, models

    # The address is a plain parameter, so it must hold nothing that Argo or Kubernetes would expand.
    if store is not None and not re.fullmatch(r"s3://[\w.-]+(/[\w./=+@-]*)?", store):
        raise UserError(
            f"--store {store}: pods share nothing but S3; write s3://BUCKET/PREFIX in letters, digits and ._-"
        )
    arguments = {"store": store, "request": request.of_study(study), "refresh": str(refresh).lower()}
    labels = template["metadata"]["labels"]
    return Workflow(
        name=runs.new_name(study.name),
        labels={key: value for key, value in labels.items() if key != "app.kubernetes.io/managed-by"},
        annotations={EXPERIMENT_ANNOTATION: study.name},
        workflow_template_ref=models.WorkflowTemplateRef(name=template["metadata"]["name"]),
        arguments={name: value for name, value in arguments.items() if value is not None},
    ).to_dict()


def parameter(manifest: dict[str, Any], name: str) -> str:
    return next(
        found["value"] for found in manifest["spec"]["arguments"]["parameters"] if found["name"] == name
    )


def check_paths(study: Study, has_volume: bool) -> None:
    """Refuses a path that no pod could read."""
    for experiment in study.experiments.values():
        for role, path in locations(experiment).items():
            on_volume = has_volume and PurePosixPath(path).is_relative_to(DATA_FOLDER)
            if not (on_volume or path.startswith("s3://")):
                raise UserError(
                    f"{role}: pods cannot read {path}; copy it to S3 and give its s3:// address, "
                    f"or to the volume that the chart's data.existingClaim mounts at {DATA_FOLDER}"
                )
