import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.support.product import trialvec


def test_the_wheel_holds_all_that_a_run_needs_and_gives_the_checkouts_keys(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    options = [
        "demo",
        "--workers=1",
        "--set=arms=none",
        "--set=simulate={patients: 300, trials: 40}",
        "--set=outcomes=readmission",
    ]
    code = "import trialvec_workflows.cli as cli; assert '/site/' in cli.__file__; cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", code, "run", *options], cwd=tmp_path, env=environment, check=True)
    assert ", 0 to run" in trialvec("run", *options, cwd=tmp_path).stdout
