"""Commands that print names of files, which shows that those files exist."""

import re

from terminal_universe.replay import names
from terminal_universe.replay.shell import options
from terminal_universe.replay.shell.printed import COLOUR
from terminal_universe.replay.workspace import Workspace
from terminal_universe.trajectories.events import CUT, Fidelity, Output

LONG_ROW = re.compile(r"([-dl])[-rwxsStT]{9}\S? +\d+ +\S+ +\S+ +(\S+) +(?:\w{3} +\d+|\d+ \w{3}|[\d-]{10}) +[\d:]+ (.+)")
FILTERS = frozenset(("head", "tail", "grep", "egrep", "sort", "uniq", "cat"))
PATH = re.compile(r"[^\s:\0'\"*]+")


def is_listing(commands: list[list[str]]) -> bool:
    (program, *arguments), *filters = commands
    if not all(_keeps_rows(words) for words in filters):
        return False
    if program in ("grep", "rg"):
        return "--files" in arguments or options.parse(arguments, "eABCmgt").has("l", "files-with-matches")
    if program == "find":
        return not any(word in ("-exec", "-execdir", "-printf", "-ls", "-delete") for word in arguments)
    return program == "ls" or commands[0] == ["git", "ls-files"]


def _keeps_rows(words: list[str]) -> bool:
    if words[0] == "sed":
        return len(words) == 3 and words[1] == "-n" and bool(re.fullmatch(r"[\d,]+p", words[2]))
    return words[0] in FILTERS and not options.parse(words[1:], "eABC").has("o", "c")


def learn(workspace: Workspace, commands: list[list[str]], output: Output) -> None:
    program, *arguments = commands[0]
    rows = COLOUR.sub("", output.text).split("\n")
    if program == "ls":
        _ls(workspace, options.parse(arguments, "Iw"), rows, output, piped=len(commands) > 1)
        return
    only_files = program != "find" or ("-type f" in " ".join(arguments) and "-o" not in arguments)
    for row in rows:
        if PATH.fullmatch(row) and (only_files or names.looks_like_a_file(row)) and (path := workspace.resolve(row)):
            workspace.exists(path)


def _ls(workspace: Workspace, given: options.Options, rows: list[str], output: Output, *, piped: bool) -> None:
    operands = given.operands or ["."]
    headed = given.has("R") or len(operands) > 1
    if not given.only("laAhF1RtrSdpG", "color") or (piped and headed):
        return
    folder = None if headed or given.has("d") else workspace.resolve(operands[0])
    whole = not piped and CUT not in output.text
    entries: dict[str, set[str]] = {}
    within = False
    for row in rows:
        if CUT in row:
            folder, within = None if headed else folder, within or headed
        elif row.endswith(":") and " " not in row:
            folder, within = workspace.resolve(row[:-1]), True
        elif not row.startswith("total "):
            for name, kind, size in _entries(row, given, output):
                as_given = not within and ("/" in name or name in operands or (folder is None and not headed))
                path = workspace.resolve(name) if as_given else folder and workspace.resolve(name, folder)
                if folder and not as_given:
                    entries.setdefault(folder, set()).add(name)
                if (
                    kind == "l"
                    and (own := workspace.absolute(name, None if as_given else folder))
                    and (as_given or folder)
                ):
                    workspace.link(own, row.rpartition(" -> ")[2].rstrip("*"))
                elif path and kind == "d":
                    workspace.folders.add(path)
                elif path and (kind == "-" or (kind is None and names.looks_like_a_file(name))):
                    text = workspace.exists(path).current
                    if size is not None and text and (sheet := text.sheet) and sheet.size is None and not text.blur:
                        sheet.size = size
    for listed, found in entries.items() if whole else ():
        workspace.listed.setdefault(listed, found)


def _entries(row: str, given: options.Options, output: Output) -> list[tuple[str, str | None, int | None]]:
    """Each name, with its kind and its size where the row gives them."""
    if given.has("l"):
        if not (long := LONG_ROW.fullmatch(row)):
            return []
        name = long[3].partition(" -> ")[0].strip("'")
        return [
            (name.rstrip("/*") if given.has("F", "p") else name, long[1], int(long[2]) if long[2].isdecimal() else None)
        ]
    if "'" in row or ": " in row:
        return []
    in_columns = output.fidelity is Fidelity.SCREEN or "\t" in row or "  " in row
    return [
        (name.rstrip("/*@"), "d" if name.endswith("/") else None, None)
        for name in (row.split() if in_columns else [row])
        if name.strip("/*@")
    ]
