"""Commands that print names of files, which shows that those files exist."""

import re

from terminal_universe.replay import names
from terminal_universe.replay.shell import options
from terminal_universe.replay.shell.printed import without_colour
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
    rows = without_colour(output.text).split("\n")
    if program == "ls":
        _ls(workspace, options.parse(arguments, "Iw"), rows, output, piped=len(commands) > 1)
        return
    only_files = program != "find" or ("-type f" in " ".join(arguments) and "-o" not in arguments)
    listed = list(filter(PATH.fullmatch, rows))
    workspace.list_files(workspace.resolve_rows(listed if only_files else names.files_among(listed)))


def _ls(workspace: Workspace, given: options.Options, rows: list[str], output: Output, *, piped: bool) -> None:
    operands = given.operands or ["."]
    headed = given.has("R") or len(operands) > 1
    if not given.only("laAhF1RtrSdpG", "color") or (piped and headed):
        return
    # Rows before any heading name what was asked for, or what the one folder that was asked for holds.
    sections: list[tuple[str | None, list[str]]] = [(None, [])]
    if ":" not in output.text and CUT not in output.text and "total " not in output.text:
        sections, rows = [(None, list(filter(None, rows)))], []
    for row in rows:
        if CUT in row:
            sections += [(CUT, [])] if headed else []
        elif row.endswith(":") and " " not in row:
            sections.append((row[:-1], []))
        elif row and not row.startswith("total ") and ": " not in row:
            sections[-1][1].append(row)
    is_long, never_joined, asked = given.has("l"), headed or given.has("d"), set(given.operands) - {"."}
    whole = not piped and CUT not in output.text
    for heading, own in sections:
        long = list(filter(None, map(LONG_ROW.fullmatch, own))) if is_long else []
        entries = list(map(_name_in, long)) if is_long else _names_in(own, output)
        as_given = heading is None and (
            never_joined
            or not asked.isdisjoint(entries)
            or ("/" in output.text and any("/" in name[:-1] for name in entries))
        )
        folder = workspace.cwd if as_given else workspace.resolve(heading or operands[0])
        if folder is None or not entries:
            continue
        if whole and not as_given and folder not in workspace.listed:
            workspace.listed[folder] = {name.rstrip("/") for name in entries}
            workspace.listed_late.update([folder] if workspace.ran_programs else [])
        if long:
            _learn_long_rows(workspace, folder, long, entries)
        elif files := names.files_among(entries):
            _list(workspace, folder, files, as_given)


def _list(workspace: Workspace, folder: str, entries: list[str], as_given: bool) -> None:
    if as_given or workspace.links or folder == "/":
        workspace.list_files(workspace.resolve_rows(entries, folder))
    else:
        workspace.list_files([f"{folder}/{name}" for name in entries if "/" not in name], folder)


def _names_in(rows: list[str], output: Output) -> list[str]:
    if "'" in (text := "\n".join(rows)):
        text = "\n".join(row for row in rows if "'" not in row)
    in_columns = output.fidelity is Fidelity.SCREEN or "\t" in text or "  " in text
    found = text.split() if in_columns else text.split("\n")
    return [name.rstrip("*@") for name in found] if "*" in text or "@" in text else found


def _name_in(row: re.Match[str]) -> str:
    return row[3].partition(" -> ")[0].rstrip("*").strip("'")


def _learn_long_rows(workspace: Workspace, folder: str, rows: list[re.Match[str]], entries: list[str]) -> None:
    sizes: dict[str, int | None] = {}
    for row, name in zip(rows, entries, strict=True):
        kind, size = row[1], row[2]
        if not (path := workspace.absolute(name, folder) if kind == "l" else workspace.resolve(name, folder)):
            continue
        if kind == "l":
            workspace.link(path, row[3].rpartition(" -> ")[2].rstrip("*"))
        elif kind == "d":
            workspace.folders.add(path)
        else:
            sizes.setdefault(path, int(size[:18]) if size.isdecimal() else None)
    workspace.list_files(sizes)
    for path, count in sizes.items():
        if count is not None:
            workspace.see_size(path, count)
