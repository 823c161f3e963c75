"""What the two planning pods do, with the chart's default bounds or some others."""

import yaml

from trialvec.runtime.stages import STAGES
from trialvec_workflows.bundled import CHART_VALUES
from trialvec_workflows.cluster import planning
from trialvec_workflows.cluster.sizing import Bounds

VALUES = yaml.safe_load(CHART_VALUES.read_bytes())["stages"]


def bounds(**stages):
    return {
        stage: Bounds.model_validate(VALUES["default"] | VALUES.get(stage, {}) | stages.get(stage, {}))
        for stage in STAGES
    }


def plan_run(study, store, run, uid="uid", refresh=False):
    return planning.plan_run(study, store, run, uid, refresh, bounds())


def plan_later(store, run, **stages):
    return planning.plan_later(store, run, bounds(**stages))
