"""Refuses at run time what the static rules cannot see: loading outside code here, and writing to the workspace.

It catches a verifier's mistakes before a solution can use them. It is no defence against a hostile verifier.
"""

import os
import sys
from collections.abc import Collection
from typing import Any

_RUNS_CODE = frozenset({"exec", "function.__new__", "marshal.load", "marshal.loads"})
# Our importers, and the modules that build classes from source text of their own.
_MAY_RUN_CODE = frozenset(
    f"<runner>/{name}"
    for name in ("start", "terminal_universe.runner.session", "annotationlib", "collections", "dataclasses", "typing")
)
_LOADS_CODE = frozenset({"ctypes.dlopen", "pickle.find_class", "sqlite3.enable_load_extension"})
# For each event, where its arguments have a path that changes and the descriptor of the folder that it starts from.
_CHANGES = {
    "os.chmod": ((0, 2),),
    "os.link": ((1, 3),),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.symlink": ((1, 2),),
    "shutil.rmtree": ((0, 1),),
}
_WATCHED = _RUNS_CODE | _LOADS_CODE | {"import", "open", *_CHANGES}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Guard:
    def __init__(self, workspace: str, extensions: Collection[str]) -> None:
        self.refusal = ""
        """The first, kept because a test may swallow the exception."""
        self._workspace = workspace
        self._extensions = extensions

    def install(self) -> None:
        # A plain function, because every audited event pays for this call.
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _WATCHED and (refusal := self._judge(event, arguments, sys._getframe(1).f_code.co_filename)):
                self.refusal = self.refusal or refusal
                raise RuntimeError(refusal)

        sys.addaudithook(hook)

    def _judge(self, event: str, arguments: tuple[Any, ...], caller: str) -> str:
        if (
            event in _LOADS_CODE
            or (event in _RUNS_CODE and caller not in _MAY_RUN_CODE)
            or (event == "import" and arguments[1] is not None and arguments[1] not in self._extensions)
        ):
            return f"The verifier tried to load code into the runner ({event}). Run that code in a subprocess."
        if event == "open":
            paths = [arguments[0]] if arguments[2] & _WRITING else []
        else:
            paths = [arguments[path] for path, folder in _CHANGES.get(event, ()) if arguments[folder] in (-1, None)]
        for path in (os.path.abspath(os.fsdecode(path)) for path in paths if not isinstance(path, int)):  # noqa: PTH100
            if f"{path}/".startswith(f"{self._workspace}/") and not (event == "os.mkdir" and os.path.isdir(path)):  # noqa: PTH112
                return f"The verifier tried to change {path}. Write under tmp_path, or work on a copy there."
        return ""
