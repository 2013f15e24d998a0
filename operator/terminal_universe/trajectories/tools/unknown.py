"""Tools that have no vocabulary here, such as an MCP server's. Only a name that says so makes one harmless."""

import re
from collections.abc import Iterator

from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.events import Event, Program, Rewrite, Shell
from terminal_universe.trajectories.tools import results, shells
from terminal_universe.trajectories.transcript import Call

WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
CHANGES = re.compile(
    r"\b(?:\w*(?:write|edit|replace|patch)|insert|create|delete|remove|move|rename|append|changed|copy|save|update"
    r"|apply|modify|fix|format|refactor|download|undo|revert|restore|run|exec|execute)(?:files?)?\b"
)
SPREADS = re.compile(r"\b(?:refactor|rename symbol)\b")
LOOKS = re.compile(
    r"\b(?:read|view|open|goto|scroll|get|list|ls|find|search|grep|glob|show|status|diff|log|output|query|resolve"
    r"|fetch|diagnostics|lsp|tree|stat|info|describe)\b"
)
ELSEWHERE = re.compile(
    r"\b(?:todo\w*|plan|topic|(?<!run )(?<!new )tasks?|tracker|think\w*|finish|submit|complet\w+|done|ask|question|user"
    r"|memory|skill|slash|kill|wait|sleep|web\w*|browse\w*|issues?|comment|pull request|message|condensation)\b"
)
"""It works on something other than the project's files."""
PATH_NAME = re.compile(r"(?i)(?:(?<!name_)path|file|file_?name|dir|directory|folder)s?$")
PLACE_NAME = re.compile(r"(?i)source|src|from|destination|dest|dst|target|to|output")


def events(call: Call) -> Iterator[Event]:
    if shells.NOT_RUN.match(call.result or ""):
        return
    name = " ".join(WORD.findall(call.name.rpartition("__")[2])).lower()
    paths, changes = _paths(call), CHANGES.search(name)
    command = shells.command_of(call) if call.arguments.keys() & {"command", "cmd"} else ""
    source = results.argument(call, "code", "script")
    if (LOOKS.search(name) and not changes) or (
        ELSEWHERE.search(name) and not (changes and (paths or command or source))
    ):
        return
    if command and (" " in command or not paths):  # Its wrapper is unknown, and so is whether the command ran.
        yield Shell(command, None, keeps_folder=None, folder=shells.folder_of(call))
    elif source and not paths:
        yield from (Program(source), Shell(source, None, keeps_folder=None))
    elif not paths or not changes or SPREADS.search(name):
        yield Rewrite(UNKNOWN)
    else:
        yield from map(Rewrite, paths)
        # The tool may have a folder of its own, and of two paths one may be a folder that the other is put into.
        yield from (Rewrite(f"{UNKNOWN}/{path}") for path in paths if len(paths) > 1 or not path.startswith("/"))


def _paths(call: Call) -> list[str]:
    return [
        path
        for key, value in call.arguments.items()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, str) and path and "\n" not in path
        if PATH_NAME.search(key) or (PLACE_NAME.fullmatch(key) and re.search(r"/|\w\.\w", path))
    ]
