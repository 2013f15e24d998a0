"""The runner's own code travels over its stream, so an image of any age runs this release's checks."""

import functools
from importlib import resources

_PACKAGE = "terminal_universe.runner"
_SENT = ("channel", "guard", "main", "pipes", "seal", "session", "silence", "watchdog")

BOOTSTRAP = """
import json, os, sys
os.dup(2)  # containerd closes stdin as soon as stderr ends.
os.dup2(1, 2)
order = json.loads(sys.stdin.buffer.readline())
modules = order.pop("modules")
class Sent:
    def find_spec(name, *_):
        return type(sys.__spec__)(name, Sent, is_package=True) if name in modules else None
    def create_module(spec):
        return None
    def exec_module(module):
        exec(compile(modules[module.__name__], "<runner>/" + module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Sent)
from terminal_universe.runner.main import main
main(**order)
"""
"""Reads one line of JSON: `modules`, and the arguments of `main.main`."""


@functools.cache
def modules() -> dict[str, str]:
    folder = resources.files(_PACKAGE)
    sources = {f"{_PACKAGE}.{name}": (folder / f"{name}.py").read_text(encoding="utf-8") for name in _SENT}
    return {"terminal_universe": "", _PACKAGE: "", **sources}
