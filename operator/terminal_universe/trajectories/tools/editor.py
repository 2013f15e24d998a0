"""`str_replace_editor`, the file tool of OpenHands and SWE-agent."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from terminal_universe.trajectories import bash
from terminal_universe.trajectories.events import (
    CUT,
    Event,
    Fidelity,
    Listing,
    Replace,
    Rewrite,
    Splice,
    View,
    Write,
)
from terminal_universe.trajectories.tools import results
from terminal_universe.trajectories.transcript import Call, string

HEADING = re.compile(r"Here's the result of running `cat -n` on [^\n]*:\r?\n")
LINE = results.Numbering(r" {0,5}+([0-9]{1,9}+)(?:\t|$)")
OUTLINE_LINE = results.Numbering(r" {0,5}(\d{1,9}) (?!\.\.\. eliding lines \d)")
REFUSED = re.compile(
    r"\s*(?:ERROR:|Invalid |No replacement|File already exists|The path |Parameter |Ran into|usage:|No edit history)"
)


def as_call(call: Call, command: str) -> Call:
    """SWE-agent records the call as a command line."""
    words = bash.words_of(command)
    arguments: dict[str, object] = dict(zip(("command", "path"), words[1:3], strict=False))
    rest = iter(words[3:])
    for option in rest:
        arguments[option.removeprefix("--")] = list(islice(rest, 2)) if option == "--view_range" else next(rest, "")
    return replace(call, arguments=arguments)


class Editor:
    def __init__(self) -> None:
        self._padded: list[View] = []
        self._pads = True
        self._views: list[View] = []
        self._keeps_tabs = False

    def finish(self) -> None:
        """Releases differ in what they do to tabs and to the last line, which only all the views together tell."""
        for view in self._padded if self._pads else ():
            view.total, view.final_newline = (view.blank_or_end or 1) - 1, True
        for view in self._views if self._keeps_tabs else ():
            view.fidelity = Fidelity.NO_CR

    def events(self, call: Call) -> Iterator[Event]:
        path, command = results.path_of(call), call.arguments.get("command")
        text = string(call.details.get("formatted_output_and_error")) or results.body_of(call)
        if command == "view":
            yield from self._view(call, path, text) if path and not call.failed else ()
            return
        if call.failed or REFUSED.match(text):
            return
        if path is None:
            yield Rewrite(None)
            return
        new = results.argument(call, "new_str", "file_text", "insert_text") or ""
        before, after = call.details.get("old_content"), call.details.get("new_content")
        # Some releases record just the replaced text under these names.
        recorded = isinstance(before, str) and before not in ("", call.arguments.get("old_str")) and command != "create"
        if isinstance(before, str) and recorded:
            yield View.whole(path, before, Fidelity.NO_CR if "\t" in before else Fidelity.NO_TABS)
        echo = self._numbered(path, text)
        if echo:
            echo.blank_or_end = None
        line = results.number(call.arguments.get("insert_line"))
        if "File created successfully" in text[:200]:
            yield Write(path, new or string(after) or "", bool(call.details.get("prev_exist")))
        elif "has been edited" not in text[:1000]:
            yield Rewrite(path, new)
        elif command == "insert" and line is not None:
            yield from self._insert(path, line, new, echo)
        elif old := results.argument(call, "old_str"):
            yield Replace(path, old, new, leaves=Fidelity.NO_TABS, echo=echo)
        else:
            yield Rewrite(path, new)
        if isinstance(after, str) and recorded:
            yield Write(path, after, True)

    def _insert(self, path: str, line: int, new: str, echo: View | None) -> Iterator[Event]:
        lines = new.split("\n")
        if echo is None or lines[-1] == "":  # Releases disagree on whether a last line feed adds a line.
            yield Rewrite(path, new)
        else:
            yield Splice(path, line + 1, 0, lines, Fidelity.NO_TABS)

    def _view(self, call: Call, path: str, text: str) -> Iterator[Event]:
        if "Here's the files and directories" in text[:100]:
            rows = results.mark_omissions(text).replace("\r", "").split("\n")[1:]
            yield Listing([row for row in rows if row.startswith("/") and CUT not in row], all_files=False)
        elif "too large to display entirely" in text[:100]:
            shown = results.from_terminal(text).replace("<response clipped>", CUT)
            view = View(path, OUTLINE_LINE.runs(shown), Fidelity.NO_TABS)
            yield _without_padding(view)
        elif view_of_file := self._numbered(path, text):
            whole = not call.arguments.get("view_range") and call.arguments.get("end", -1) == -1
            runs = view_of_file.runs
            if not whole:  # The empty line may be one more than was asked for, in the middle of the file.
                asked = re.findall(r"-?\d{1,9}", str(call.arguments.get("view_range")))
                if len(asked) != 2 or 0 <= int(asked[1]) < (view_of_file.blank_or_end or 0):
                    view_of_file.blank_or_end = None
            if whole and len(runs) <= 1 and (not runs or runs[0].start == 1) and results.mark_omissions(text) is text:
                if view_of_file.blank_or_end:
                    self._padded.append(view_of_file)
                elif runs:
                    view_of_file.total, self._pads = results.last_number(runs), False
            yield view_of_file

    def _numbered(self, path: str, text: str) -> View | None:
        if not (heading := HEADING.search(text, 0, 2000)):
            return None
        # Some releases clip the middle before they number, so no number after the clip is right.
        shown, clipped, _ = results.from_terminal(text[heading.end() :]).partition("<response clipped>")
        runs = LINE.runs(results.mark_omissions(shown + CUT * bool(clipped)))
        self._keeps_tabs = self._keeps_tabs or any("\t" in "".join(run.lines) for run in runs)
        self._views.append(_without_padding(View(path, runs, Fidelity.NO_TABS)))
        return self._views[-1]


def _without_padding(view: View) -> View:
    if view.runs and view.runs[-1].lines[-1] == "":
        view.blank_or_end = results.last_number(view.runs)
        view.runs[-1].lines.pop()
    return view
