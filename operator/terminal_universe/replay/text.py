"""Text that is only partly known.

A Sheet is one state of a file, whose lines are found out bit by bit. A Text is a later state, made of pieces of
sheets. A line seen in a Text is written to the sheet that its piece points at, and so a line first seen after an edit
lands in the file as it was before.
"""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Protocol

from msgspec import Struct, field

from terminal_universe.replay.lines import Block, Lines
from terminal_universe.trajectories.events import Fidelity, Run, View, split_lines, squeezed

ENDLESS = 1 << 60
MAX_PIECES, MAX_EDITS = 400, 12
"""Past these a Text forgets how it came about, which keeps the cost of each step bounded."""
MAX_BUILT_LINES, MAX_BUILT_CHARACTERS = 20_000, 2**20
"""Joining files and replacing all can double a text at each step. Past these the result is not followed."""


class LineEdit(Protocol):
    """A change to lines that keeps their number, such as a substitution."""

    def apply(self, line: str) -> str | None:
        """What became of a line, if that can be told."""

    def leaves_alone(self, lines: list[str]) -> bool:
        """A quick test that it certainly changes none of them."""

    def may_have_made(self, line: str) -> bool: ...


class Sheet(Struct, eq=False):
    lines: Lines = field(default_factory=Lines)
    total: int | None = None
    total_step: int = 0
    final_newline: bool | None = None
    size: int | None = None
    blank_or_end: dict[int, int] = {}
    unplaced: list[tuple[Run, int, Fidelity]] = []
    written: str | None = None
    """The whole text, if it was written rather than found."""
    earlier: "Earlier | None" = None

    def forget_from(self, step: int) -> None:
        self.lines = Lines.of([block for block in self.lines.blocks if block.step < step])
        self.unplaced = [entry for entry in self.unplaced if entry[1] < step]
        self.blank_or_end = {number: seen for number, seen in self.blank_or_end.items() if seen < step}
        if self.total_step >= step:
            self.total = self.final_newline = None


class Earlier(Struct, frozen=True):
    """The state before whole lines were put in or taken out at an unknown place. All other lines come from it."""

    text: "Text"
    written: frozenset[str]
    only_added: bool
    depth: int


class Piece(Struct, frozen=True):
    sheet: Sheet
    start: int
    length: int = ENDLESS
    edits: tuple[LineEdit, ...] = ()

    @property
    def extent(self) -> int:
        if (total := self.sheet.total) is None or (left := total - self.start + 1) >= self.length:
            return self.length
        return left if left > 0 else 0

    def known(self, start: int, stop: int) -> list[Block]:
        """The sheet's lines as the edits left them, under the sheet's numbers."""
        blocks = self.sheet.lines.between(start, stop)
        for edit in self.edits if blocks else ():
            blocks = [
                after
                for block in blocks
                for after in ([block] if edit.leaves_alone(block.texts) else block.changed(edit.apply))
            ]
        return blocks


Placed = list[tuple[int, int, Piece]]


def blurred(line: str, fidelity: Fidelity) -> str:
    """A line as a viewer of that fidelity might show it."""
    if fidelity >= Fidelity.NO_TABS:
        line = squeezed(line)  # Tab stops move with whatever was printed in front.
    return line.removesuffix("\r") if fidelity else line


def _agree(known: str, known_fidelity: Fidelity, text: str, fidelity: Fidelity) -> bool:
    worst = max(fidelity, known_fidelity)
    if worst >= Fidelity.NO_TABS and "\t" not in text + known and fidelity == known_fidelity:
        return known.rstrip() == text.rstrip() or (" " * 2 in text and blurred(known, worst) == blurred(text, worst))
    return blurred(known, worst) == blurred(text, worst)


class Text(Struct, eq=False):
    """It is never changed: each edit gives another."""

    pieces: tuple[Piece, ...]
    blur: Fidelity = Fidelity.EXACT
    """What the tools that saved the file may have done to the lines that they did not mean to change."""

    @classmethod
    def of(cls, sheet: Sheet) -> "Text":
        return cls((Piece(sheet, 1),))

    @classmethod
    def unknown(cls) -> "Text":
        return cls.of(Sheet())

    def shuffled(self, written: list[str], *, only_added: bool) -> "Text":
        depth = self.sheet.earlier.depth + 1 if self.sheet and self.sheet.earlier else 0
        lines = frozenset(squeezed(line) for line in written)
        return Text.of(Sheet(earlier=Earlier(self, lines, only_added, depth) if depth < MAX_EDITS else None))

    @classmethod
    def literal(cls, text: str, step: int) -> "Text":
        piece = _written(split_lines(text), step)
        piece.sheet.written = text
        piece.sheet.final_newline = text.endswith("\n") or not text
        return cls.of(piece.sheet)

    @property
    def sheet(self) -> Sheet | None:
        """The sheet that this is, if it is one whole and unedited."""
        only = self.pieces[0] if len(self.pieces) == 1 else None
        return only.sheet if only and only.start == 1 and only.length == ENDLESS and not only.edits else None

    @property
    def total(self) -> int | None:
        total = 0
        for piece in self.pieces:
            total += piece.extent
        return total if total < ENDLESS // 2 else None

    @property
    def final_newline(self) -> bool | None:
        for piece in reversed(self.pieces):
            if piece.extent:
                at_end = piece.sheet.total is None or piece.start + piece.extent > piece.sheet.total
                return piece.sheet.final_newline if at_end else True
        return True

    def _placed(self) -> Placed:
        """Each piece with the number of its first line, and of the line after its last."""
        placed, position = [], 1
        for piece in self.pieces:
            placed.append((position, position := position + piece.extent, piece))
        return placed

    def runs(self) -> list[Run]:
        runs: list[Run] = []
        expected, lines = 0, list[str]()
        for first, end, piece in self._placed():
            shift = first - piece.start
            for block in piece.known(piece.start, end - shift):
                if block.start + shift != expected:
                    runs.append(Run(expected := block.start + shift, lines := []))
                lines += block.texts
                expected += len(block.texts)
        return runs

    def at_least(self) -> int:
        """How many lines there certainly are."""
        if (total := self.total) is not None:
            return total
        return max(
            (
                min(end - 1, first + last - piece.start)
                for first, end, piece in self._placed()
                if (last := piece.sheet.lines.last) >= piece.start
            ),
            default=0,
        )

    def whole(self) -> str | None:
        if (sheet := self.sheet) and sheet.written is not None:
            return sheet.written
        if (total := self.total) is None:
            return None
        lines = runs[0].lines if (runs := self.runs()) else []
        ending = "\n" if lines and self.final_newline is not False else ""
        return "\n".join(lines) + ending if len(lines) == total else None

    def exact(self) -> str | None:
        """The whole text, if it is also known how it ends."""
        return None if self.final_newline is None else self.whole()

    def contradiction(self, view: View) -> int | None:
        """The step of something known that the view contradicts."""
        if (sheet := self.sheet) and not sheet.lines.count and sheet.total is None:
            return None
        placed, fidelity = self._placed(), max(view.fidelity, self.blur)
        extent = placed[-1][1] - 1 if placed else 0
        total = extent if extent < ENDLESS // 2 else None
        if view.total is not None and (self.at_least() > view.total if total is None else total != view.total):
            return self._total_step() if total is not None else 0
        for run in view.runs:
            if run.start is None or not run.lines:
                continue
            if total is not None and run.start + len(run.lines) - 1 > total:
                return self._total_step()
            for piece, start, lines in _overlaps(placed, run.start or 1, run.lines):
                for block in piece.known(start, start + len(lines)):
                    shown = lines[block.start - start : block.stop - start]
                    if shown != block.texts and not all(
                        known == text or _agree(known, block.fidelity, text, fidelity)
                        for known, text in zip(block.texts, shown, strict=True)
                    ):
                        return block.step
        return None

    def _total_step(self) -> int:
        return max((piece.sheet.total_step for piece in self.pieces), default=0)

    def learn(self, view: View, step: int) -> None:
        fidelity = max(view.fidelity, self.blur)
        if (sheet := self.sheet) and (earlier := sheet.earlier):
            earlier.text.learn(View(view.path, list(_survivors(view.runs, earlier)), fidelity), step)
        placed = self._placed()
        for run in view.runs:
            if run.start is None:
                self._learn_unplaced(run, step, fidelity)
                continue
            for piece, start, lines in _overlaps(placed, run.start or 1, run.lines):
                seen = Block(start, lines, step, fidelity)
                for block in seen.without(partial(_any_made, piece.edits)) if piece.edits else [seen]:
                    piece.sheet.lines.learn(block)
        if view.blank_or_end:
            for piece, number, _ in _overlaps(placed, view.blank_or_end, [""]):
                if not piece.edits:
                    piece.sheet.blank_or_end.setdefault(number, step)
        if view.total is not None and self.pieces:
            self._learn_end(view.total, view.final_newline, step)

    def _learn_end(self, total: int, final_newline: bool | None, step: int) -> None:
        endless = [(first, piece) for first, end, piece in self._placed() if end - first > ENDLESS // 2]
        if len(endless) == 1 and endless[0][1] is self.pieces[-1] and (total >= endless[0][0] or self.sheet):
            first, piece = endless[0]
            piece.sheet.total, piece.sheet.total_step = piece.start + total - first, step
        last = self.pieces[-1]
        if last.length > ENDLESS // 2 and last.extent and last.sheet.final_newline is None and not self.blur:
            last.sheet.final_newline = final_newline

    def _learn_unplaced(self, run: Run, step: int, fidelity: Fidelity) -> None:
        if sheet := self.sheet:
            sheet.unplaced.append((run, step, fidelity))
            return
        # After an edit, a line that is not known already can only come from the one sheet that has gaps.
        gappy = {piece.sheet for piece in self.pieces if piece.sheet.lines.count != piece.sheet.total}
        if len(gappy) != 1:
            return
        shown = {line for found in self.runs() for line in found.lines}
        if shown.issuperset(run.lines):
            return
        known = set(map(squeezed, shown))
        edits = tuple({edit: None for piece in self.pieces for edit in piece.edits})
        lone = [line for line in run.lines if squeezed(line) not in known and not _any_made(edits, line)]
        gappy.pop().unplaced.extend((Run(None, [line]), step, fidelity) for line in lone)

    def part(self, start: int, stop: int = ENDLESS) -> tuple[Piece, ...]:
        """The pieces of the lines from `start` up to, but not including, `stop`."""
        return tuple(
            Piece(piece.sheet, piece.start + low - first, high - low, piece.edits)
            for first, end, piece in self._placed()
            if end > start and first < stop and (low := max(start, first)) < (high := min(stop, end))
        )

    def spliced(self, start: int, removed: int, lines: list[str], step: int, blur: Fidelity = Fidelity.EXACT) -> "Text":
        middle = (_written(lines, step),) if lines else ()
        return self.with_pieces(start, removed, middle, blur)

    def with_pieces(
        self, start: int, removed: int, middle: tuple[Piece, ...], blur: Fidelity = Fidelity.EXACT
    ) -> "Text":
        return Text((*self.part(1, start), *middle, *self.part(start + removed)), max(self.blur, blur))._bounded()

    def edited(self, start: int, stop: int, edit: LineEdit) -> "Text":
        middle = (
            Piece(piece.sheet, piece.start, piece.length, (*piece.edits, edit)) for piece in self.part(start, stop)
        )
        return Text((*self.part(1, start), *middle, *self.part(stop)), self.blur)._bounded()

    def followed_by(self, other: "Text") -> "Text":
        if self.at_least() + other.at_least() > MAX_BUILT_LINES:
            return Text.unknown()
        return Text(self.part(1) + other.part(1), max(self.blur, other.blur))._bounded()

    def _bounded(self) -> "Text":
        if len(self.pieces) <= MAX_PIECES and all(len(piece.edits) <= MAX_EDITS for piece in self.pieces):
            return self
        flat = Text.unknown()
        flat.learn(View("", self.runs(), max(self.blur, Fidelity.NO_CR), self.total, self.final_newline), 0)
        return flat


def _overlaps(placed: Placed, start: int, lines: list[str]) -> list[tuple[Piece, int, list[str]]]:
    """The lines that fall in each piece, with the sheet's number for the first of them."""
    overlaps, stop = [], start + len(lines)
    for first, end, piece in placed:
        if first >= stop:
            break
        if start < end:
            skipped = first - start if first > start else 0
            own = lines[skipped : end - start] if skipped or end < stop else lines
            overlaps.append((piece, piece.start + start + skipped - first, own))
    return overlaps


def _survivors(runs: list[Run], earlier: Earlier) -> Iterator[Run]:
    for run in runs:
        for written, lines in groupby(run.lines, lambda line: squeezed(line) in earlier.written):
            if not written:
                yield from [Run(None, list(lines))] if earlier.only_added else (Run(None, [line]) for line in lines)


def _any_made(edits: tuple[LineEdit, ...], line: str) -> bool:
    return bool(edits) and any(edit.may_have_made(line) for edit in edits)


def _written(lines: list[str], step: int) -> Piece:
    known = Lines([Block(1, lines.copy(), step, Fidelity.EXACT)] if lines else [], len(lines))
    return Piece(Sheet(known, len(lines), step, True), 1, len(lines))
