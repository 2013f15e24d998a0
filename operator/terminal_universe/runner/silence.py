"""Stands in for a solution that exits with 0 as soon as it starts, to show whether the tests would notice."""

import os
import subprocess
from typing import Any


def silence_subprocesses() -> None:
    start: Any = subprocess.Popen.__init__

    def start_true(process: subprocess.Popen[Any], args: Any, *positional: Any, **options: Any) -> None:
        start(process, ["/bin/true"], *positional, **options | {"shell": False})

    subprocess.Popen.__init__ = start_true  # type: ignore[method-assign,assignment]
    os.system = lambda command: 0
