"""Which GPUs this machine has."""

import os
import subprocess
import sys

# Torch is asked, since a GPU that this build of it cannot use must not be promised to a task.
COUNT = "import torch; print(torch.accelerator.is_available() and torch.accelerator.device_count() or 0)"


def usable() -> list[str]:
    """The value of CUDA_VISIBLE_DEVICES for each. Another process asks, so that this one holds no GPU."""
    asked = subprocess.run([sys.executable, "-P", "-c", COUNT], stdout=subprocess.PIPE, text=True)
    count = 0 if asked.returncode else int(asked.stdout.split()[-1])
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(number) for number in range(count)]
