"""Commands that print names of files, which shows that those files exist."""

import re
from collections.abc import Iterable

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
    listed = (row for row in filter(PATH.fullmatch, rows) if only_files or names.looks_like_a_file(row))
    workspace.list_files(filter(None, map(workspace.resolve, listed)))


def _ls(workspace: Workspace, given: options.Options, rows: list[str], output: Output, *, piped: bool) -> None:
    operands = given.operands or ["."]
    headed = given.has("R") or len(operands) > 1
    if not given.only("laAhF1RtrSdpG", "color") or (piped and headed):
        return
    # Rows before any heading name what was asked for, or what the one folder that was asked for holds.
    sections: list[tuple[str | None, list[str]]] = [(None, [])]
    for row in rows:
        if CUT in row:
            sections += [(CUT, [])] if headed else []
        elif row.endswith(":") and " " not in row:
            sections.append((row[:-1], []))
        elif row and not row.startswith("total ") and ": " not in row:
            sections[-1][1].append(row)
    for heading, own in sections:
        long = [found for found in map(LONG_ROW.fullmatch, own) if found] if given.has("l") else []
        entries = [_name_in(found) for found in long] if given.has("l") else _names_in(own, output)
        as_given = heading is None and (
            headed
            or given.has("d")
            or any("/" in name[:-1] or (name in given.operands and name != ".") for name in entries)
        )
        folder = workspace.cwd if as_given else workspace.resolve(heading or operands[0])
        if folder is None or not entries:
            continue
        if not as_given and not piped and CUT not in output.text:
            workspace.listed.setdefault(folder, {name.rstrip("/") for name in entries})
        for found in long:
            _learn_long_row(workspace, folder, found)
        if not long:
            workspace.list_files(_paths(workspace, folder, filter(names.looks_like_a_file, entries), as_given))


def _paths(workspace: Workspace, folder: str, entries: Iterable[str], as_given: bool) -> Iterable[str]:
    if as_given or workspace.links or folder == "/":
        return filter(None, (workspace.resolve(name, folder) for name in entries))
    return [f"{folder}/{name}" for name in entries if "/" not in name]


def _names_in(rows: list[str], output: Output) -> list[str]:
    text = "\n".join(row for row in rows if "'" not in row)
    in_columns = output.fidelity is Fidelity.SCREEN or "\t" in text or "  " in text
    found = text.split() if in_columns else text.split("\n")
    return [name.rstrip("*@") for name in found] if "*" in text or "@" in text else found


def _name_in(row: re.Match[str]) -> str:
    return row[3].partition(" -> ")[0].rstrip("*").strip("'")


def _learn_long_row(workspace: Workspace, folder: str, row: re.Match[str]) -> None:
    kind, size, name = row[1], row[2], _name_in(row)
    if not (path := workspace.absolute(name, folder) if kind == "l" else workspace.resolve(name, folder)):
        return
    if kind == "l":
        workspace.link(path, row[3].rpartition(" -> ")[2].rstrip("*"))
    elif kind == "d":
        workspace.folders.add(path)
    elif (text := workspace.exists(path).current) and text.sheet and size.isdecimal() and not text.blur:
        text.sheet.size = text.sheet.size or int(size[:18])
