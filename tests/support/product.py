"""Reaching the product as users do."""

import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from trialvec.io.files import Files
from trialvec.runtime.listing import list_source

TRIALVEC = str(Path(sys.executable).with_name("trialvec"))


def trialvec(*arguments, cwd=None, status=0, **variables):
    done = subprocess.run(
        [TRIALVEC, *map(str, arguments)], cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def refusal(*arguments, cwd=None):
    """The one line that a command ends with when the user can fix what went wrong."""
    (line,) = trialvec(*arguments, cwd=cwd, status=2).stderr.splitlines()
    return line


def in_process(*arguments, cwd="."):
    """What a command prints. A refusal is raised as the `UserError` that it is."""
    from typer.testing import CliRunner

    from trialvec_workflows.cli import app

    with chdir(cwd):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def sets(**keys):
    """`records__path=x` as `--set records.path=x`."""
    return [f"--set={key.replace('__', '.')}={value}" for key, value in keys.items()]


def files_at(path, scratch):
    return Files.of(list_source(str(path)), scratch)
