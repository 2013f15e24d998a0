"""Separate tools to read, write, edit and search: those of Claude Code, Gemini CLI, OpenCode, Hermes and pi."""

import re
import shlex
from collections.abc import Iterator

from terminal_universe.trajectories.events import (
    CUT,
    Event,
    Fidelity,
    Listing,
    Output,
    Replace,
    Rewrite,
    Run,
    Shell,
    View,
    Write,
    split_lines,
)
from terminal_universe.trajectories.tools import results, wrappers
from terminal_universe.trajectories.transcript import Call, as_object, objects

LONGEST_SHOWN_LINE = 2000
"""Viewers cut a longer line, some without a sign."""
CLAUDE_LINE = results.Numbering(r" *+([0-9]{1,9}+)(?:[\t→]|$)")
OPENCODE_LINE = results.Numbering(r"(\d{1,9})[:|](?: |$)")
OPENCODE_MATCH = results.Numbering(r"  Line (\d{1,9}): ")
HERMES_LINE = results.Numbering(r" *(\d{1,9})\|")
FAILURE = re.compile(
    r"\s*(?:<tool_use_error>|(?:Error|ERROR|error)\b|File (?:does not exist|not found|content \(|has not been read)"
    r"|E[A-Z]{4,}: |Could not |Failed to |The user doesn't want|Permission to use|No such file|Cannot |Offset \d+ is"
    r"|\{\"(?:error\": \"|success\": false))"
)
SUCCESS = re.compile(r"(?i)success|has been updated|applied|created|wrote|written|edited|replaced|updated|\Aok\b")
GEMINI_PART = re.compile(
    r"\s*IMPORTANT: The file content has been truncated.\nStatus: Showing lines (\d+)-\d+ of .*?-\n", re.S
)
PI_NOTICE = re.compile(r"\n\n\[(?:Showing lines \d|\d+ more lines in file)[^\n]*\]\Z")


def _failed(call: Call) -> bool:
    return call.failed or bool(FAILURE.match(results.body_of(call)))


def read(call: Call) -> Iterator[Event]:
    if not (path := results.path_of(call)) or call.result is None or _failed(call):
        return
    text = results.without_reminders(results.body_of(call))
    first = results.number(call.arguments.get("offset") or call.arguments.get("start_line"))
    limited = any(re.search("limit|end|line|range", name) for name in call.arguments)
    recorded = as_object(call.details.get("file"))
    if call.details.get("type", "text") != "text" or re.search(r"\.(?:ipynb|pdf|png|jpe?g|gif|docx|xlsx)$", path):
        yield Listing([path], all_files=True)
    elif text.startswith(("<path>", "<file>")):
        if "<type>directory</type>" not in text[:1000]:
            total = re.search(r"\n\(End of file - total (\d{1,9}) lines\)\n</", text)
            yield _numbered(path, text, OPENCODE_LINE, int(total[1]) if total and text.startswith("<path>") else None)
    elif text.startswith('{"content"') and "total_lines" in (record := as_object(text)):
        view = _numbered(path, results.mark_masks(str(record["content"])), HERMES_LINE)
        if view.blank_or_end and view.blank_or_end - 1 == record["total_lines"] and not record.get("truncated"):
            view.total, view.final_newline = record["total_lines"], True
        yield view
    elif call.name == "Read" or re.match(r" +\d+[\t→]|1\t.*(?:\n2\t|\n?\Z)", text):
        yield _claude_view(path, text, recorded, whole=not limited and not first)
    elif call.name in ("read", "read_file") and not (wrappers.is_wrapped(text, path) or wrappers.is_decorated(text)):
        yield _unnumbered(path, text, first, limited)


def _numbered(path: str, text: str, numbering: results.Numbering, total: int | None = None) -> View:
    rows = [row + CUT if len(row) >= LONGEST_SHOWN_LINE else row for row in text.split("\n")]
    rows = [results.mark_omissions(row) for row in rows] if results.mark_omissions(text) is not text else rows
    view = View(path, numbering.runs("\n".join(rows)), Fidelity.NO_CR, total)
    if total is None and view.runs and view.runs[-1].lines[-1] == "":
        view.blank_or_end = results.last_number(view.runs)
        view.runs[-1].lines.pop()
    return view


def _claude_view(path: str, text: str, recorded: dict[str, object], *, whole: bool) -> View:
    content, start = recorded.get("content"), results.number(recorded.get("startLine"))
    view = _numbered(path, text, CLAUDE_LINE)
    last = view.blank_or_end or results.last_number(view.runs)
    if view.runs and view.runs[0].start == 0:  # Numbered from an offset of 0, so every number is off.
        return View(path, [], Fidelity.NO_CR)
    if isinstance(content, str) and start is not None:
        lengths = list(map(len, content.split("\n")))
        if start <= 1 and recorded.get("totalLines") == len(lengths) and LONGEST_SHOWN_LINE not in lengths:
            return View.whole(path, content, Fidelity.NO_CR)
        whole = last == recorded.get("totalLines")
    else:
        whole = whole and last < 2000 and bool(CLAUDE_LINE.match(text.rstrip("\n").rpartition("\n")[2]))
        whole = whole and len(view.runs) == 1 and text.rstrip("\n").count("\n") + 1 == last
    if whole and last:
        view.total, view.final_newline = last - bool(view.blank_or_end), True if view.blank_or_end else None
    return view


def _unnumbered(path: str, text: str, first: int | None, limited: bool) -> View:
    start, cut = (None if first else 1), limited or bool(first)
    if part := GEMINI_PART.match(text):
        text, start, cut = text[part.end() :], int(part[1]), True
    elif notice := PI_NOTICE.search(text):
        text, cut = text[: notice.start()], True
    shown, omitted, _ = results.mark_omissions(text).partition(CUT)
    if not cut and not omitted and text:
        return View.whole(path, text, Fidelity.NO_CR)
    return View(path, [Run(start, split_lines(shown[: shown.rfind("\n") + 1] if omitted else shown))], Fidelity.NO_CR)


def _original(call: Call, path: str) -> Iterator[Event]:
    for name in ("originalFile", "originalFileContents", "originalContent"):
        if (original := call.details.get(name)) and isinstance(original, str):
            yield View.whole(path, original, Fidelity.NO_CR)


def _is_certain(call: Call) -> bool:
    text = results.body_of(call)[:1000]
    return bool(SUCCESS.search(text)) and not call.details.get("userModified") and "User modified" not in text


def write(call: Call) -> Iterator[Event]:
    path, content = results.path_of(call), results.argument(call, "content", "contents", "file_text", "text")
    if _failed(call):
        return
    if path is None or content is None or not _is_certain(call) or call.arguments.get("append"):
        yield Rewrite(path, content or "")
        return
    yield from _original(call, path)
    text, existed = results.body_of(call)[:1000], call.details.get("exists")
    if re.match(r"File created successfully|Successfully created", text):
        existed = False
    elif re.match(r"The file .* has been updated|Successfully overwrote", text):
        existed = True
    yield Write(path, content, existed)


def edit(call: Call) -> Iterator[Event]:
    if _failed(call):
        return
    path = results.path_of(call)
    yield from _original(call, path) if path else ()
    edits = objects(call.arguments.get("edits")) or [call.arguments]
    for change in edits:
        old = next((change[key] for key in ("old_string", "oldString", "oldText", "old_str") if key in change), None)
        new = next((change[key] for key in ("new_string", "newString", "newText", "new_str") if key in change), None)
        if path is None or not isinstance(old, str) or not isinstance(new, str) or not _is_certain(call):
            yield Rewrite(path, new if isinstance(new, str) else "")
        elif not old:
            yield Write(path, new, None)
        else:
            every = any(change.get(key) in (True, "true") for key in ("replace_all", "replaceAll", "allow_multiple"))
            every = every or (results.number(change.get("expected_replacements")) or 1) > 1
            claude = call.name in ("Edit", "MultiEdit")
            echo = _numbered(path, call.result or "", CLAUDE_LINE) if claude and len(edits) == 1 else None
            if echo:
                echo.fidelity = Fidelity.NO_TABS
            if claude and not new and not old.endswith("\n"):  # It may take the line feed that follows along.
                yield from (Listing([path], all_files=True), Rewrite(path))
            else:
                yield Replace(path, old, new, every, echo=echo, literal=claude)


def glob(call: Call) -> Iterator[Event]:
    rows = [] if _failed(call) else results.mark_omissions(results.body_of(call)).split("\n")
    yield Listing([row for row in rows if row.startswith("/") or (row and " " not in row)], all_files=False)


def _opencode_matches(text: str) -> Iterator[View]:
    pieces = re.split(r"(?m)^(/.*):$", text)
    for path, rows in zip(pieces[1::2], pieces[2::2], strict=True):
        view = _numbered(path, rows, OPENCODE_MATCH)
        view.blank_or_end = None
        yield view


def grep(call: Call) -> Iterator[Event]:
    """Claude Code's Grep prints what ripgrep prints, but with paths shortened and long lines left out."""
    if call.name == "grep" and not _failed(call):
        yield from _opencode_matches(results.body_of(call))
    elif call.arguments.get("output_mode") != "content" or call.name != "Grep":
        yield from glob(call) if call.name == "Grep" and call.arguments.get("output_mode") != "count" else ()
    elif not _failed(call) and not call.arguments.get("-o") and not (call.result or "No ").startswith("No "):
        text = re.sub(
            r"\n\n\[Showing results with pagination.*\Z", "", results.without_reminders(results.body_of(call))
        )
        options = ["-n"] if call.arguments.get("-n", re.match(r"(?:[^\n]*?[:-])?\d+[:-]", text)) else []
        options += ["-C1"] if any(call.arguments.get(key) for key in ("-A", "-B", "-C", "context")) else []
        path = results.path_of(call)
        words = [
            "rg",
            *options,
            "-e",
            "pattern",
            *(
                [path]
                if path and not text.startswith(path.rstrip("/") + "/") and "." in path.rpartition("/")[2]
                else []
            ),
        ]
        yield Shell(shlex.join(words), Output(results.mark_omissions(text) + "\n", Fidelity.NO_CR), 0)
