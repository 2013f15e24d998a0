"""SWE-agent's windowed file commands, which early OpenHands also had. An edit acts on whichever file is open."""

import re
from collections.abc import Iterator

from terminal_universe.trajectories import bash
from terminal_universe.trajectories.events import Event, Fidelity, Listing, Replace, Rewrite, Splice, View, Write
from terminal_universe.trajectories.tools import results
from terminal_universe.trajectories.transcript import Call

VIEWERS = {"open", "goto", "scroll_up", "scroll_down", "set_cursors", "open_file", "goto_line"}
COMMANDS = VIEWERS | {"create", "edit", "insert", "append", "search_file", "search_dir", "find_file"}
HEADING = re.compile(r"\[File: (?<![^\n]\[File: )(.*) \((\d{1,9}) lines total\)\]$", re.MULTILINE)
LINE = results.Numbering(r"(\d{1,9})[:|]")
MATCH = results.Numbering(r"Line (\d{1,9}):")
RANGE_EDIT = re.compile(r"\s*edit (\d{1,9}):(\d{1,9})[^\n]*\n(.*?)^end_of_edit", re.DOTALL | re.MULTILINE)
REFUSED = re.compile(r"Your proposed edit has introduced|Your edit was not applied|No file open|^Usage: ", re.MULTILINE)


def lone_viewer(code: str) -> str | None:
    """Early OpenHands offered the commands as Python functions."""
    found = re.fullmatch(r"\s*(\w+)\([^()\n]*\)\s*", code)
    return found[1] if found and found[1] in VIEWERS - {"open"} else None


def events(name: str, command: str, call: Call) -> Iterator[Event]:
    text = results.mark_omissions(results.from_terminal(results.body_of(call)))
    if name in ("find_file", "search_dir"):
        paths = [re.sub(r" \(\d+ matches\)$", "", row) for row in text.split("\n") if row.startswith(("/", "./"))]
        yield Listing(paths, all_files=True)
    elif name == "search_file":
        if found := re.match(r'Found \d+ matches for ".*" in (/.*):\n', text):
            yield View(found[1], MATCH.runs(text), Fidelity.SCREEN)
    elif name in VIEWERS:
        yield from filter(None, [_window(text)])
    elif name == "create":
        if (view := _window(text)) and "already exists" not in text[:500]:
            yield Write(view.path, "\n", False)
        elif view:
            yield view
    elif REFUSED.search(text, 0, 500):
        yield from filter(None, [_window(text.partition("This is the original code before your edit")[2])])
    elif view := _window(text):
        yield from _edit(command, call, view)
    elif call.result is None or re.search("File updated|Text replaced", text):
        yield Rewrite(None, command)


def _edit(command: str, call: Call, after: View) -> Iterator[Event]:
    words = bash.words_of(command) if "end_of_edit" not in command else []
    old = results.argument(call, "search") or (words[1] if len(words) > 2 and words[0] == "edit" else None)
    if edit := RANGE_EDIT.match(command):
        start, end = int(edit[1]), int(edit[2])
        if 1 <= start <= end:
            yield Splice(after.path, start, end - start + 1, edit[3].split("\n")[:-1])
        else:
            yield Rewrite(after.path, edit[3])
    elif old and not call.arguments.get("replace-all") and words[3:] in ([], ["False"], ["false"]):
        new = results.argument(call, "replace") or "".join(words[2:3])
        yield Replace(after.path, old, new, echo=after)
    else:
        yield Rewrite(after.path, "\n".join(map(str, words[1:] or call.arguments.values())))
    yield after


def _window(text: str) -> View | None:
    if not (heading := HEADING.search(text)):
        return None
    shown = HEADING.split(text[heading.end() :], 1)[0]
    total = int(heading[2])
    runs = LINE.runs(shown)
    if runs and results.last_number(runs) > total:
        del runs[-1].lines[max(0, total + 1 - (runs[-1].start or 1)) :]
    return View(heading[1], runs, Fidelity.NO_CR, total)
