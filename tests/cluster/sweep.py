"""A sweep of tiny fits, so that its time is nearly all the pods' own cost."""

import json
from datetime import datetime
from itertools import accumulate

from tests.support.product import sets


def sweep(fits):
    """The fits are packed as if they were of real size: about 20 to a pod."""
    grid = {"C": [1 / number for number in range(1, fits + 1)]}
    estimator = {
        "name": "Tuned",
        "class": "sklearn.linear_model.LogisticRegression",
        "kind": "classification",
        "grid": grid,
    }
    return [
        "demo",
        *sets(
            simulate="{patients: 900, trials: 80}",
            outcomes="readmission",
            arms="none",
            seeds__embedding=1,
            estimators=json.dumps([estimator]),
        ),
    ]


def lives(workflow, stage):
    """When Argo made each of a stage's pods, and when it ended, in seconds."""
    nodes = workflow["status"]["nodes"].values()
    pods = [node for node in nodes if (node["type"], node.get("templateName")) == ("Pod", stage)]
    return [
        [datetime.fromisoformat(pod[key]).timestamp() for key in ("startedAt", "finishedAt")] for pod in pods
    ]


def most_at_once(spans):
    changes = sorted([(start, 1) for start, _ in spans] + [(end, -1) for _, end in spans])
    return max(accumulate(change for _, change in changes))
