"""A file's first state, settled from all that was learnt about it."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, product

from terminal_universe.replay import names
from terminal_universe.replay.text import Line, Sheet, Text
from terminal_universe.trajectories.events import Fidelity, Run, View

GARBLED = re.compile("[\0\x1b\ufffd\ud800-\udfff]")
"""Bytes that were not text when they were recorded, and a terminal's control sequences."""
DISTINCTIVE = 12


@dataclass(slots=True)
class Span:
    start: int | None
    lines: list[str]
    step: int


@dataclass(slots=True)
class RecoveredFile:
    spans: list[Span] = field(default_factory=list)
    line_count: int | None = None
    complete: bool = False
    final_newline: bool = True
    blob_ids: list[str] = field(default_factory=list)
    """Abbreviated, as git diffs gave them for the file before it was changed."""
    endings_seen: bool = False
    """Carriage returns and the last line feed are as they were, rather than assumed."""


def recover(path: str, sheet: Sheet, blob_ids: list[str]) -> RecoveredFile:
    if not sheet.lines and not sheet.unplaced:
        empty = sheet.total == 0 or sheet.size == 0
        return RecoveredFile([], 0 if empty else sheet.total, empty, blob_ids=blob_ids)
    unplaced = [entry for entry in sheet.unplaced if not _place(sheet, *entry)]
    last = sheet.total or max(sheet.lines, default=0)
    for number, step in sheet.blank_or_end.items():
        if number <= last:
            sheet.lines.setdefault(number, ("", step, Fidelity.NO_TABS))
    if proven := _proven(sheet, unplaced, blob_ids):
        return proven
    lines = _with_line_endings(sheet.lines)
    tabs = _may_hide_tabs(path, [*lines.values(), *((t, s, f) for run, s, f in unplaced for t in run.lines)])
    joined = "".join([line[0] for line in lines.values()])
    if tabs or "\x1b" in joined or "\0" in joined or (not joined.isascii() and GARBLED.search(joined)):
        lines = {number: line for number, line in lines.items() if _is_sound(line, tabs)}
    spans = list(_spans(lines))
    complete = len(lines) == sheet.total and sheet.size is None and _is_faithful(path, lines)
    if len(lines) != sheet.total:
        spans += _loose_spans(unplaced, lines, tabs)
    endings_seen = sheet.final_newline is not None and not any(line[2] for line in lines.values())
    return RecoveredFile(spans, sheet.total, complete, sheet.final_newline is not False, blob_ids, endings_seen)


def _place(sheet: Sheet, run: Run, step: int, fidelity: Fidelity) -> bool:
    """Put a run where it was expected, if lines that are known there bear that out."""
    if run.likely_start is None:
        return False
    shared = [known[0] for number in range(len(run.lines)) if (known := sheet.lines.get(run.likely_start + number))]
    view = View("", [Run(run.likely_start, run.lines)], fidelity)
    fills = run.likely_start + len(run.lines) - 1 == sheet.total
    if not fills and not any(len(line.strip()) >= DISTINCTIVE for line in shared):
        return False
    if Text.of(sheet).contradiction(view) is not None:
        return False
    Text.of(sheet).learn(view, step)
    return True


def _spans(lines: dict[int, Line]) -> Iterator[Span]:
    span, expected = Span(0, [], -1), 0
    for number in sorted(lines):
        text, step, _ = lines[number]
        if number != expected or step != span.step:
            yield (span := Span(number, [], step))
        span.lines.append(text)
        expected = number + 1


def _proven(sheet: Sheet, unplaced: list[tuple[Run, int, Fidelity]], blob_ids: list[str]) -> RecoveredFile | None:
    """A blob id or a size in bytes settles what viewers hide: line endings, blanks, and where the file ends."""
    if not blob_ids and sheet.size is None:
        return None
    candidates = [sheet.lines] if sheet.lines and len(sheet.lines) == max(sheet.lines) else []
    for run, step, fidelity in [entry for entry in unplaced if entry[0].likely_start == 1 and blob_ids][:3]:
        candidates.append({number: (text, step, fidelity) for number, text in enumerate(run.lines, 1)})
    for lines in candidates:
        texts = [lines[number][0] for number in range(1, len(lines) + 1)]
        if GARBLED.search("".join(texts)):
            continue
        trimmed = any(line[2] is Fidelity.SCREEN for line in lines.values())
        for blanks, ending, newline in product((0, 1, 2), ("", "\r"), (True, False)):
            final = [text + ending for text in texts + [""] * blanks]
            final[-1] = final[-1] if newline else final[-1].removesuffix(ending)
            data = ("\n".join(final) + "\n" * newline).encode()
            blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
            # A size is weak proof: the file must have been seen to its end, and lost blanks could pass for endings.
            sized = len(data) == sheet.size and len(final) == sheet.total and sheet.final_newline in (None, newline)
            sized = sized and not (trimmed and (ending or not newline))
            if (newline or final[-1]) and (blob.startswith(tuple(blob_ids)) or sized):
                steps = {n: (text, lines[min(n, len(lines))][1], Fidelity.EXACT) for n, text in enumerate(final, 1)}
                return RecoveredFile(list(_spans(steps)), len(final), True, newline, blob_ids, endings_seen=True)
    return None


def _with_line_endings(lines: dict[int, Line]) -> dict[int, Line]:
    """If every line that was seen exactly ends in a carriage return, so do those whose viewer dropped it."""
    exact = [line[0] for line in lines.values() if line[2] is Fidelity.EXACT]
    if len(exact) < 2 or not all(text.endswith("\r") for text in exact):
        return lines
    return {n: (text.removesuffix("\r") + "\r", step, fidelity) for n, (text, step, fidelity) in lines.items()}


def _may_hide_tabs(path: str, lines: list[Line]) -> bool:
    blurred = [line[0] for line in lines if line[2] >= Fidelity.NO_TABS]
    if not blurred:
        return False
    if names.USES_TABS.search(path) or any("\t" in line[0] for line in lines):
        return True
    if names.ending(path) in ("py", "pyi", "pyx", "yaml", "yml"):
        return False
    # Behind a line number the first tab stop is nearer, but the next ones are still eight columns apart.
    indents = {len(text) - len(text.lstrip(" ")) for text in blurred if text.startswith(" ") and text.strip()}
    return bool(indents) and (min(indents) >= 8 or len(indents) > 1) and len({i % 8 for i in indents}) <= 1


def _is_sound(line: Line, tabs: bool) -> bool:
    text, _, fidelity = line
    expanded = tabs and fidelity >= Fidelity.NO_TABS and "\t" not in text and ("  " in text or text.startswith(" "))
    return not expanded and not GARBLED.search(text)


def _is_faithful(path: str, lines: dict[int, Line]) -> bool:
    worst = max(line[2] for line in lines.values())
    if worst is Fidelity.NO_TABS and names.ending(path) not in ("py", "pyi"):
        return not any("  " in line[0] for line in lines.values() if line[2] is worst)
    return worst < Fidelity.SCREEN


def _loose_spans(unplaced: list[tuple[Run, int, Fidelity]], placed: dict[int, Line], tabs: bool) -> Iterator[Span]:
    """What the unplaced runs add to the lines that are known already, the longest first."""
    known = {line[0].strip() for line in placed.values()} | {""}
    for run, step, fidelity in sorted(unplaced, key=lambda entry: -len(entry[0].lines)):
        for sound, group in groupby(run.lines, key=lambda text: _is_sound((text, step, fidelity), tabs)):
            lines = list(group)
            news = [at for at, text in enumerate(lines) if text.strip() not in known]
            if sound and news:
                known.update(text.strip() for text in lines)
                yield Span(None, lines[news[0] : news[-1] + 1], step)
