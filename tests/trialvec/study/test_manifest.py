from tests.support.folders import first_store
from trialvec.runtime.task import Plan
from trialvec.study.manifest import RunManifest


def test_the_first_releases_plan_has_a_manifest_of_its_own_tasks(tmp_path):
    (path,) = first_store(tmp_path).glob("runs/*/plan.json")
    plan = Plan.model_validate_json(path.read_bytes())

    manifest = RunManifest.of(plan.tasks[plan.reports[""]])

    for stage, planned in {"wordvec-train": manifest.models, "fit": manifest.fits}.items():
        assert {each.task for each in planned} == {
            task for task in plan.tasks if task.startswith(f"{stage}/")
        }
