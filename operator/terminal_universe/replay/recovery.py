"""A file's first state, settled from all that was learnt about it."""

import hashlib
import re
from collections.abc import Iterator
from functools import partial
from itertools import product

from msgspec import Struct

from terminal_universe.replay import names
from terminal_universe.replay.lines import Block, Lines, texts_of
from terminal_universe.replay.text import Sheet, Text
from terminal_universe.trajectories.events import Fidelity, Run, View, split_lines

GARBLED = re.compile("[\0\x1b\ufffd\ud800-\udfff]")
"""Bytes that were not text when they were recorded, and a terminal's control sequences."""
DISTINCTIVE = 12
HALF_STOP = re.compile(r"\n(?: {8})* {4}\S")
WHOLE_STOP = re.compile(r"\n( *)(?:def|class|if|elif|else|for|while|with|try|except)\b.*:\n+\1 {8}\S")
"""A block of Python that is indented by one tab stop."""


class Span(Struct):
    start: int | None
    lines: list[str]
    step: int


class RecoveredFile(Struct):
    spans: list[Span] = []
    line_count: int | None = None
    complete: bool = False
    final_newline: bool = True
    blob_ids: list[str] = []
    """Abbreviated, as git diffs gave them for the file before it was changed."""
    endings_seen: bool = False
    """Carriage returns and the last line feed are as they were, rather than assumed."""
    loose: list[list[str]] = []
    """The runs without a place as they were shown. Their spans leave out the lines at each end that are known."""


def recover(path: str, sheet: Sheet, blob_ids: list[str]) -> RecoveredFile:
    if not sheet.lines.count and not sheet.unplaced:
        empty = sheet.total == 0 or sheet.size == 0
        return RecoveredFile([], 0 if empty else sheet.total, empty, blob_ids=blob_ids)
    unplaced = [entry for entry in sheet.unplaced if not _place(sheet, *entry)]
    last = sheet.total or sheet.lines.last
    for number, step in sheet.blank_or_end.items():
        if number <= last and not sheet.lines.between(number, number + 1):
            sheet.lines.learn(Block(number, [""], step, Fidelity.NO_TABS))
    if proven := _proven(sheet, unplaced, blob_ids):
        return proven
    blocks = _with_line_endings(sheet.lines.blocks)
    loose = [Block(0, run.lines, step, fidelity) for run, step, fidelity in unplaced]
    # Between the fields of a table, even one space may have been a tab.
    tabs = (" " if names.ending(path) in ("tsv", "tab") else "  ") if _may_hide_tabs(path, blocks + loose) else ""
    blocks = _sound(blocks, tabs)
    spans = _spans(blocks)
    all_known = Lines.of(blocks).count == sheet.total
    complete = all_known and sheet.size is None and _is_faithful(path, blocks)
    if loose and not all_known:
        spans += _loose_spans(loose, blocks, tabs)
    endings_seen = sheet.final_newline is not None and not any(block.fidelity for block in blocks)
    ended, shown = sheet.final_newline is not False, [block.texts for block in loose]
    return RecoveredFile(spans, sheet.total, complete, ended, blob_ids, endings_seen, shown)


def _place(sheet: Sheet, run: Run, step: int, fidelity: Fidelity) -> bool:
    """Put a run where it was expected, if lines that are known there bear that out."""
    if run.likely_start is None:
        return False
    shared = texts_of(sheet.lines.between(run.likely_start, run.likely_start + len(run.lines)))
    view = View("", [Run(run.likely_start, run.lines)], fidelity)
    fills = run.likely_start + len(run.lines) - 1 == sheet.total
    if not fills and not any(len(line.strip()) >= DISTINCTIVE for line in shared):
        return False
    if Text.of(sheet).contradiction(view) is not None:
        return False
    Text.of(sheet).learn(view, step)
    return True


def _spans(blocks: list[Block]) -> list[Span]:
    spans: list[Span] = []
    expected = 0
    for block in blocks:
        if not spans or block.start != expected or block.step != spans[-1].step:
            spans.append(Span(block.start, [], block.step))
        spans[-1].lines += block.texts
        expected = block.stop
    return spans


def _proven(sheet: Sheet, unplaced: list[tuple[Run, int, Fidelity]], blob_ids: list[str]) -> RecoveredFile | None:
    """A blob id or a size in bytes settles what viewers hide: line endings, blanks, and where the file ends."""
    if not blob_ids and sheet.size is None:
        return None
    candidates = [sheet.lines.blocks] if 0 < sheet.lines.count == sheet.lines.last else []
    for run, step, fidelity in [entry for entry in unplaced if entry[0].likely_start == 1 and blob_ids][:3]:
        candidates.append([Block(1, run.lines, step, fidelity)])
    for blocks in candidates:
        texts = texts_of(blocks)
        if _is_garbled("".join(texts)):
            continue
        trimmed = any(block.fidelity is Fidelity.SCREEN for block in blocks)
        for blanks, ending, newline in product((0, 1, 2), ("", "\r"), (True, False)):
            final = texts + [""] * blanks
            data = (f"{ending}\n".join(final) + f"{ending}\n" * newline).encode()
            # A size is weak proof: the file must have been seen to its end, and lost blanks could pass for endings.
            sized = len(data) == sheet.size and len(final) == sheet.total and sheet.final_newline in (None, newline)
            sized = sized and not (trimmed and (ending or not newline))
            if (newline or final[-1]) and (sized or (blob_ids and _blob_id(data).startswith(tuple(blob_ids)))):
                final = split_lines(data.decode())
                stops = [block.stop for block in blocks[:-1]] + [len(final) + 1]
                exact = [
                    Block(block.start, final[block.start - 1 : stop - 1], block.step, Fidelity.EXACT)
                    for block, stop in zip(blocks, stops, strict=True)
                ]
                return RecoveredFile(_spans(exact), len(final), True, newline, blob_ids, endings_seen=True)
    return None


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _with_line_endings(blocks: list[Block]) -> list[Block]:
    """If every line that was seen exactly ends in a carriage return, so do those whose viewer dropped it."""
    exact = texts_of(block for block in blocks if not block.fidelity)
    if len(exact) < 2 or not all(text.endswith("\r") for text in exact):
        return blocks
    return [ended for block in blocks for ended in block.changed(lambda text: text.removesuffix("\r") + "\r")]


def _may_hide_tabs(path: str, blocks: list[Block]) -> bool:
    blurred = texts_of(block for block in blocks if block.fidelity >= Fidelity.NO_TABS)
    if not blurred:
        return False
    if names.USES_TABS.search(path) or "\t" in "".join(texts_of(blocks)):
        return True
    if names.ending(path) in ("yaml", "yml"):
        return False
    if names.ending(path) in ("py", "pyi", "pyx"):
        return bool(not HALF_STOP.search(joined := "\n" + "\n".join(blurred)) and WHOLE_STOP.search(joined))
    # Behind a line number the first tab stop is nearer, but the next ones are still eight columns apart.
    indents = {len(text) - len(text.lstrip(" ")) for text in blurred if text.startswith(" ") and text.strip()}
    return bool(indents) and (min(indents) >= 8 or len(indents) > 1) and len({i % 8 for i in indents}) <= 1


def _is_garbled(text: str) -> bool:
    return "\x1b" in text or "\0" in text if text.isascii() else bool(GARBLED.search(text))


def _is_unsound(tabs: str, text: str) -> bool:
    return (tabs != "" and "\t" not in text and (tabs in text or text.startswith(" "))) or _is_garbled(text)


def _sound(blocks: list[Block], tabs: str) -> list[Block]:
    """`tabs` is the shortest run of spaces that may have been a tab, or empty if none was."""
    if not tabs and not _is_garbled("".join(texts_of(blocks))):
        return blocks
    return [
        sound
        for block in blocks
        for sound in block.without(partial(_is_unsound, tabs if block.fidelity >= Fidelity.NO_TABS else ""))
    ]


def _is_faithful(path: str, blocks: list[Block]) -> bool:
    worst = max((block.fidelity for block in blocks), default=Fidelity.SCREEN)
    if worst is Fidelity.NO_TABS and names.ending(path) not in ("py", "pyi"):
        return not any("  " in text for block in blocks if block.fidelity is worst for text in block.texts)
    return worst < Fidelity.SCREEN


def _loose_spans(loose: list[Block], placed: list[Block], tabs: str) -> Iterator[Span]:
    """What the unplaced runs add to the lines that are known already, the longest first."""
    known = {"", *map(str.strip, texts_of(placed))}
    for block in _sound(sorted(loose, key=lambda block: -len(block.texts)), tabs):
        bare = list(map(str.strip, block.texts))
        if news := [at for at, text in enumerate(bare) if text not in known]:
            known.update(bare)
            yield Span(None, block.texts[news[0] : news[-1] + 1], block.step)
