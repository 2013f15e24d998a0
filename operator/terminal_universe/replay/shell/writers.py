"""Commands that change files in ways that can be followed. `ok` is True only if the command surely did its work."""

import fnmatch
import re
from collections.abc import Callable

from terminal_universe.replay import diffs, edits, effects, names
from terminal_universe.replay.shell import options, sed
from terminal_universe.replay.text import MAX_BUILT_CHARACTERS, Text
from terminal_universe.replay.workspace import Mark, Workspace
from terminal_universe.trajectories.bash import UNKNOWN, Glob, unescape
from terminal_universe.trajectories.events import Hunk, split_lines


def printed_by(words: list[str]) -> str | None:
    """What echo or printf prints. UNKNOWN stands for the parts that cannot be told."""
    program, *arguments = words
    if program not in ("echo", "printf"):
        return None
    if any(isinstance(word, Glob) or word.startswith("~") for word in arguments):
        return UNKNOWN
    if program == "echo":
        flags = ""
        while arguments and re.fullmatch(r"-[neE]+", arguments[0]):
            flags += arguments.pop(0)
        text = " ".join(arguments)
        # Without -e, bash prints a backslash as it is, and sh and zsh do not.
        text = unescape(text) if "e" in flags else re.sub(r"\\(?=[abcefnrtv0\\])", UNKNOWN, text)
        return text if "n" in flags else text + "\n"
    template, *values = (arguments[1:] if arguments[:1] == ["--"] else arguments) or [""]
    parts = unescape(template).split("%s")
    if any("%" in part for part in parts) or (template.startswith("-") and arguments[0] != "--"):
        return UNKNOWN
    slots = len(parts) - 1
    if not slots:
        return parts[0]
    values += [""] * (-len(values) % slots if values else slots)
    return "".join(
        parts[at % slots] + value + (parts[-1] if at % slots == slots - 1 else "") for at, value in enumerate(values)
    )


def redirect(workspace: Workspace, word: str, content: str | Text | None, ok: bool | None, *, append: bool) -> None:
    if word.startswith("/dev/"):
        return
    wrote = split_lines(content.replace(UNKNOWN, "")) if isinstance(content, str) else []
    if (
        not (path := workspace.resolve(word))
        or not ok
        or content is None
        or (isinstance(content, str) and UNKNOWN in content)
    ):
        workspace.distrust(word, wrote=wrote)
        if path and ok:
            workspace.file(path).present = True
        return
    text = Text.literal(content, workspace.step) if isinstance(content, str) else content
    before = workspace.file(path).current
    if not append or before is None:
        workspace.change(path, text, wrote)
    elif before.total is not None and before.final_newline:
        hunk = Hunk([], wrote, before.total + 1) if isinstance(content, str) and content.endswith("\n") else None
        workspace.change(path, before.followed_by(text), wrote, hunk)
    elif (
        before.final_newline is False
        and isinstance(content, str)
        and 0 < len(whole := before.whole() or "") < MAX_BUILT_CHARACTERS
    ):
        workspace.change(path, Text.literal(whole + content, workspace.step), wrote)
    else:  # The old lines keep their numbers, but the last of them may have grown.
        kept = Text(before.part(1, max(1, before.at_least())), before.blur)
        workspace.change(path, kept.followed_by(Text.unknown()), wrote)


def _sed(workspace: Workspace, arguments: list[str], _: str | None, ok: bool | None) -> None:
    call = sed.invocation(arguments)
    if call.commands is None and (target := re.search(r"(?:^|[/;}\d])\s*g?w +(\S+)$", call.source)):
        workspace.distrust(target[1])
    if call.backup is None:
        return
    wrote = [
        line for c in call.commands or () for line in re.sub(r"\\(\W)", r"\1", c.text).replace("\\n", "\n").split("\n")
    ]
    for word in call.files:
        if call.backup:
            workspace.distrust(type(word)(word + call.backup))
        if not (path := workspace.resolve(word)) or not ok or workspace.absolute(word) in workspace.links:
            workspace.distrust(word, wrote=wrote)
            continue
        workspace.exists(path)
        before = workspace.text(path)
        after = sed.edited(before, call, workspace.step)
        if call.backup:
            workspace.change(path + call.backup, before)
        if after and call.commands and call.commands[0].name == "s":
            old = {line for run in before.runs() for line in run.lines}
            wrote += [line for run in after.runs() for line in run.lines if line not in old]
        workspace.change(path, after or Text.unknown(), wrote)


def _tee(workspace: Workspace, arguments: list[str], stdin: str | None, ok: bool | None) -> None:
    given = options.parse(arguments)
    for word in given.operands:
        redirect(workspace, word, stdin, ok, append=given.has("a", "append"))


def _transfer(workspace: Workspace, arguments: list[str], ok: bool | None, *, moves: bool) -> None:
    given = options.parse(arguments, "t")
    *sources, destination = [*given.operands, *given.values.get("t", [])] or [""]
    plain = ok and given.only("fvprRa")
    target = workspace.resolve(destination)
    into = len(sources) > 1 or destination.endswith("/") or target in workspace.folders or target == "/tmp"
    if not sources and UNKNOWN in destination:  # One word became several, as in `cp a{,.bak}`.
        workspace.distrust(destination)
    for word in sources:
        source = workspace.resolve(word)
        is_file = source is not None and (
            (workspace.knows(source) and workspace.file(source).present)
            or (names.looks_like_a_file(source) and not given.has("r", "R", "a"))
        )
        name = word.rstrip("/").rpartition("/")[2]
        if given.has("b", "backup"):
            workspace.distrust(f"{destination}/{name}~" if into else f"{destination}~")
        if not target:
            workspace.distrust(destination)
            workspace.distrust(f"{UNKNOWN}/{name}")
        elif not source or not is_file:
            workspace.mark(f"{target}/{name}" if into and source and name != "." else target, Mark.REPLACED)
        elif not plain or not (
            into or names.ending(target) or (workspace.knows(target) and workspace.file(target).present)
        ):
            workspace.distrust(f"{target}/{name}" if into else target)
        elif (path := f"{target}/{name}" if into else target) != source:
            wrote = workspace.exists(source).wrote
            workspace.change(path, workspace.text(source), wrote if moves else ())
            if not into and given.has("r", "R", "a"):  # A folder may be named like a file.
                workspace.mark(path.rpartition("/")[2] + "/", Mark.REPLACED)
            if not into and not names.looks_like_a_file(path):
                workspace.mark(f"{path}/{name}", Mark.REPLACED)
        if moves:
            _remove(workspace, word, plain or None)


def _remove(workspace: Workspace, word: str, ok: bool | None) -> None:
    """A file that may be gone needs no care: if it is seen again with no write in between, it was not removed."""
    if workspace.links.pop(link := workspace.absolute(word) or "", None):
        workspace.mark(link, Mark.REPLACED)
        return
    path = workspace.resolve(word)
    if not path or not ok:
        workspace.may_have_removed = True
        pattern = "*/" + word.rpartition("/")[2].replace(UNKNOWN, "*")
        for known in [path] if path else fnmatch.filter(workspace.changed, pattern):
            if workspace.knows(known):
                workspace.file(known).present = False
    elif path in workspace.folders or not (workspace.knows(path) or names.looks_like_a_file(path)):
        workspace.mark(path, Mark.REMOVED)
    else:
        workspace.change(path, None)


def _rm(workspace: Workspace, arguments: list[str], _: str | None, ok: bool | None) -> None:
    given = options.parse(arguments)
    for word in given.operands:
        _remove(workspace, word, ok and not given.has("i", "cached"))


def _touch(workspace: Workspace, arguments: list[str], _: str | None, ok: bool | None) -> None:
    for word in options.parse(arguments, "dtr").operands:
        path = workspace.resolve(word)
        if path and ok and workspace.file(path).current is None:
            effects.write(workspace, path, "")
        elif not path or not workspace.file(path).present:
            workspace.distrust(word)


def _mkdir(workspace: Workspace, arguments: list[str], _: str | None, ok: bool | None) -> None:
    for word in options.parse(arguments, "m").operands:
        if (path := workspace.resolve(known := word.partition(UNKNOWN)[0])) not in workspace.folders:
            workspace.mark_new_folder(known)
            workspace.folders.update([path] if path else [])


def _ln(workspace: Workspace, arguments: list[str], _: str | None, ok: bool | None) -> None:
    given = options.parse(arguments)
    for word in given.operands[:-1] or given.operands:
        destination = given.operands[-1] if given.operands[1:] else "."
        path, name = workspace.absolute(destination), word.rstrip("/").rpartition("/")[2]
        if path in workspace.folders:
            path = workspace.absolute(name, path)
        if not path or UNKNOWN in word:
            workspace.distrust(destination)
            continue
        workspace.mark(path, Mark.REPLACED)
        if ok and given.has("s") and not given.has("r"):
            workspace.link(path, word)
        else:  # A write under the other name would go unseen.
            workspace.mark(name, Mark.CHANGED)


def _unpack(workspace: Workspace, arguments: list[str], _: str | None, ok: bool | None) -> None:
    if arguments and (arguments[0] == "-l" or re.fullmatch(r"-?[a-z]*[tc][a-z]*", arguments[0])):
        for word in arguments[1:2]:
            workspace.distrust(word)
        return
    target = options.parse(arguments, "Cd").value("C", "d") or "."
    workspace.mark(workspace.resolve(target) or "/", Mark.REPLACED)


def patch(
    workspace: Workspace, arguments: list[str], stdin: str | None, ok: bool | None, *, by_git: bool = False
) -> None:
    given = options.parse(arguments, "pido")
    if given.has("dry-run", "check", "stat"):
        return
    source = given.value("i") or (given.operands[0] if by_git and given.operands and given.operands[0] != "-" else None)
    text = workspace.text(workspace.resolve(source) or "").whole() if source else stdin
    headers = [] if text is None else re.findall(r"(?m)^(?:---|\+\+\+) (\S+)", text)
    if text is None or not headers or UNKNOWN in "".join(headers) or given.has("d", "o", "directory"):
        workspace.lose_track()
        workspace.ran_programs = True
        return
    strip = given.value("p") or ("1" if by_git else "")
    plain = (
        ok
        and given.only("pisuv", "verbose")
        and strip.isdecimal()
        and len(strip) < 4
        and UNKNOWN not in text
        and (by_git or not given.operands)
    )
    for name in headers if not by_git or given.has("reject") else ():
        for ending in (".orig", ".rej", "~"):
            workspace.mark(name.rpartition("/")[2] + ending, Mark.REPLACED)
    found = diffs.parse(text, ends_whole=True)
    if not plain or not all(diff.whole for diff in found) or "\n\\ " in text or "\nrename " in text:
        added = [row[1:] for row in text.split("\n") if row.startswith("+") and not row.startswith("+++")]
        for name in {*headers, *(() if by_git else given.operands[:1])} - {"/dev/null"}:
            workspace.mark(name.rpartition("/")[2], Mark.REPLACED)
            if path := workspace.resolve(re.sub(r"^[ab]/", "", name)):
                workspace.file(path).wrote.update(dict.fromkeys(added))
        return
    for diff in found:
        path = workspace.resolve((diff.new_path or diff.old_path or "").split("/", int(strip))[-1])
        if path and diff.old_path is None:
            effects.write(workspace, path, "".join(f"{line}\n" for hunk, _ in diff.hunks for line in hunk.new), False)
        elif path and diff.new_path is None:
            workspace.exists(path)
            workspace.change(path, None)
        elif path:
            edits.patch(workspace, path, [hunk for hunk, _ in diff.hunks], literal=by_git)


WRITERS: dict[str, Callable[[Workspace, list[str], str | None, bool | None], None]] = {
    "sed": _sed,
    "tee": _tee,
    "cp": lambda workspace, arguments, _, ok: _transfer(workspace, arguments, ok, moves=False),
    "mv": lambda workspace, arguments, _, ok: _transfer(workspace, arguments, ok, moves=True),
    "rsync": lambda workspace, arguments, _, ok: _transfer(workspace, arguments, None, moves=False),
    "rm": _rm,
    "touch": _touch,
    "mkdir": _mkdir,
    "ln": _ln,
    "tar": _unpack,
    "unzip": _unpack,
    "patch": patch,
}
