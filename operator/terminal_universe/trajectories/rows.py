"""One trajectory as it was stored, and the splitting of a stream of JSON into such rows."""

import codecs
import io
import json
import re
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

from terminal_universe.errors import Rejection
from terminal_universe.trajectories.decoding import LENIENT, decode
from terminal_universe.trajectories.words import Words

CHUNK = 2**20
LOOK_BACK = 64
MOST_FAILURES = 100
"""After this many damaged values in a row, the search for a sound one is given up."""
CUT_OFF = "the JSON is cut off before its end"
BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
OBJECT_END, NEXT_OBJECT = Words("\n}"), re.compile(rb"\s*\{")
PRETTY_OBJECT = re.compile(r"\{\s*(?:\"[^\"]*\"\s*:.{0,200}[,\[{])?\s*")
"""The first line of an object that goes on over more lines."""
BEFORE_PRETTY = re.compile(rb"(\n*)(?:[^\[{\n].*\n+)+[\[{]\n\s")
"""A comment or a fence above a pretty-printed document, whose lines are not rows."""
ROW_KEYS = {"messages", "conversations", "conversation", "trajectory", "history", "steps", "events", "items"}
ROW_KEYS |= {"responses_create_params", "instance_id"}
RECORD_KEYS = {
    "type",
    "role",
    "from",
    "kind",
    "action",
    "observation",
    "action_ref",
    "projectHash",
    "$set",
    "sessionId",
}


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that could not be read. The rows around it are not affected."""

    place: str
    reason: str
    message: str


@dataclass(slots=True)
class Decoded:
    document: object
    notes: list[str] = field(default_factory=list)
    """On damage that was survived."""
    intact: list[object] | None = None
    """If a record in the middle of a log is lost, the records that surely came before it."""


@dataclass(frozen=True, slots=True)
class Row:
    """Text stays undecoded where it can, so that a worker process does the decoding."""

    place: str
    texts: tuple[bytes, ...] = ()
    """One JSON document, or the several that make one trajectory, in UTF-8."""
    is_log: bool = False
    """Each line of the texts is a record."""
    value: Any = None

    def decode(self) -> Decoded:
        if not self.texts:
            return Decoded(self.value)
        if self.is_log:
            return self._records()
        try:
            values = [decode(text) for text in self.texts]
        except (ValueError, RecursionError) as error:
            raise Rejection(*_diagnose(error)) from None
        return Decoded(values[0] if len(values) == 1 else values)

    def _records(self) -> Decoded:
        records: list[object] = []
        decoded = Decoded(records)
        for text in self.texts:
            lines = text.rstrip().split(b"\n")
            for number, line in enumerate(lines, 1):
                try:
                    records += [decode(line)] if line.strip() else []
                except (ValueError, RecursionError):
                    last = number == len(lines)
                    decoded.notes.append(f"line {number} is {'cut off' if last else 'damaged'} and was skipped")
                    if not last and b"{" in line and decoded.intact is None:
                        decoded.intact = records.copy() if text is self.texts[0] else []
        if not records:
            raise Rejection("NotATrajectory", "not a trajectory: no line of it is JSON")
        return decoded


def _diagnose(error: Exception) -> tuple[str, str]:
    if not isinstance(error, json.JSONDecodeError):
        return "Unreadable", "the JSON is nested too deeply, or holds a number that is too long"
    if _ran_out(error):
        return "CutOff", CUT_OFF
    where = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
    return "Unreadable", f"the JSON is damaged at {where}: {error.msg.removesuffix(' at')}"


def _ran_out(error: json.JSONDecodeError) -> bool:
    rest = error.doc[error.pos : error.pos + 16].strip()
    return error.msg.startswith("Unterminated") or (error.pos > 0 and len(rest) < 10 and not rest.endswith(("}", "]")))


def unexpected(place: str, error: Exception) -> Fault:
    """It says where the error arose. The error's own text is left out, since it may quote a part of a secret."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{frame.filename.rpartition('/')[2]}:{frame.lineno}"
    return Fault(place, "Unreadable", f"reading it failed unexpectedly, with {type(error).__name__} at {where}")


def too_large(place: str, limit: int) -> Fault:
    return Fault(place, "TooLarge", f"the trajectory is larger than the limit of {limit:,} bytes")


def _is_record(value: object) -> bool:
    """Whether this is one entry of a trajectory, rather than a whole one."""
    if not isinstance(value, dict):
        return False
    return ROW_KEYS.isdisjoint(value) and not RECORD_KEYS.isdisjoint(value)


def split(stream: IO[bytes], place: str, limit: int) -> Iterator[Row | Fault]:
    """A stream of UTF-8 holds one document, a row on each line, a log of records, or an array of rows or records."""
    blank = 0
    while (first := stream.readline(CHUNK)) and first.isspace():
        blank += 1
    opening = first.lstrip()
    if re.match(rb"\[\s*(?:[\[{\]]|$)", opening):
        yield from _Values(stream, opening, place, limit).rows()
    elif len(opening) < 4096 and PRETTY_OBJECT.fullmatch(opening.decode(errors="replace")):
        head = [opening, *_unindented(stream, limit)]
        if _first_is_cut(head):
            lines = chain([b"\n"] * blank, head[:-1], _lines(stream, head[-1], limit))
            yield from _by_line(lines, place, limit)
            return
        text = _rest(stream, b"".join(head), limit)
        if any(NEXT_OBJECT.match(text, end) for _, _, end in OBJECT_END.found_in(text)):
            yield from _Values(stream, text, place, limit).rows()
        else:
            yield too_large(place, limit) if len(text) > limit else Row(place, (text,))
    elif first:
        first += b"" if first.endswith(b"\n") else stream.readline(limit + 1)
        yield from _by_line(chain([b"\n"] * blank, _lines(stream, first, limit)), place, limit)
    else:
        yield Fault(place, "NotATrajectory", "not a trajectory: it is empty")


def _unindented(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    """The next few lines, as far as the first that starts no object. An empty one is the end of the stream."""
    for _ in range(8):
        yield (line := stream.readline(limit + 1))
        if not line.endswith(b"\n") or not (line.startswith(b"{") or line.isspace()):
            return


def _first_is_cut(head: list[bytes]) -> bool:
    """Inside a document, a whole object cannot stand before another with no comma, nor a whole row at the end."""
    filled = [line for line in head[1:] if not line.isspace()]
    ended = [*filled[1:], b"" if filled and not filled[-1].endswith(b"\n") else b"?"]
    for line, following in zip(filled, ended, strict=False):
        if line.startswith(b"{") and following[:1] in (b"{", b""):
            with suppress(ValueError, RecursionError):
                if not _is_record(decode(line)) or following:
                    return True
    return False


def _rest(stream: IO[bytes], opening: bytes, limit: int) -> bytes:
    """In chunks, since a read sets aside all the memory that it is asked for."""
    chunks, size = [opening], len(opening)
    while size <= limit and (chunk := stream.read(CHUNK)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _lines(stream: IO[bytes], line: bytes, limit: int) -> Iterator[bytes]:
    while line:
        yield line
        while line and not line.endswith(b"\n"):  # The rest of a line that is over the limit.
            line = stream.readline(CHUNK)
        line = stream.readline(limit + 1).removeprefix(codecs.BOM_UTF8)


def _by_line(lines: Iterator[bytes], place: str, limit: int) -> Iterator[Row | Fault]:
    head: list[bytes] = []
    objects = 0
    for line in lines:
        head.append(line)
        objects += line.lstrip().startswith(b"{")
        if objects == 3 or len(head) > 200 or len(line) > limit:
            break
    else:
        if objects == 1 and (filled := [line for line in head if not line.isspace()])[1:] == []:
            yield Row(place, (filled[0],))
            return
    if stray := BEFORE_PRETTY.match(b"".join(line[:100].rstrip() + b"\n" for line in head[:10])):
        number = stray[1].count(b"\n") + 1
        yield Fault(place, "Unreadable", f"line {number} stands before the JSON and is no part of it: remove it")
    elif not objects:
        yield Fault(place, "NotATrajectory", "not a trajectory: it is not JSON")
    elif _starts_a_log(head, limit):
        log = io.BytesIO()
        for line in chain(head, lines):
            if log.tell() + len(line) > limit:
                yield too_large(place, limit)
                return
            log.write(line)
        yield Row(place, (log.getvalue(),), is_log=True)
    else:
        for number, line in enumerate(chain(head, lines), 1):
            if len(line) > limit:
                yield too_large(f"{place}:{number}", limit)
            elif not line.isspace():
                yield Row(f"{place}:{number}", (line,))


def _starts_a_log(head: list[bytes], limit: int) -> bool:
    for line in head:
        try:
            value = decode(line) if len(line) <= limit else None
        except (ValueError, RecursionError):
            continue
        if _is_record(value) or (isinstance(value, dict) and not ROW_KEYS.isdisjoint(value)):
            return _is_record(value)
    return False


class _Values:
    """Decodes values one at a time, so that an array of any size streams."""

    def __init__(self, stream: IO[bytes], opening: bytes, place: str, limit: int) -> None:
        self.characters = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.stream, self.text, self.place, self.limit = stream, "\n" + self.characters(opening), place, limit
        self.position = self.consumed = self.count = self.faults = 0
        self.failures = 0
        """Faults since the last row."""

    def rows(self) -> Iterator[Row | Fault]:
        records: list[object] = []
        while opening := self._peek():
            try:
                if opening == "[":
                    yield from self._array()
                elif _is_record(value := self._value()):
                    records.append(value)
                    self._check(self.consumed + self.position)
                else:
                    yield self._row(value)
            except Rejection as error:
                goes_on = not records and self._skip_to(f"\n{opening}")
                yield self._fault(error, goes_on)
                if not goes_on:
                    return
        if (records and not self.faults) or not self.count:  # After a fault they may be the rest of a damaged row.
            yield Row(self.place, value=records)

    def _array(self) -> Iterator[Row | Fault]:
        start, records, faults = self.consumed + self.position, list[object](), self.faults
        self.position += 1
        while (opening := self._peek()) != "]":
            line_start = self._line_start()
            if records and opening == "[" and line_start == "\n":
                self.position -= 1
                raise Rejection("CutOff", CUT_OFF)
            try:
                value = self._value()
            except Rejection as error:
                if records or not line_start or not opening or not self._skip_to(line_start + opening, "\n]"):
                    raise
                yield self._fault(error, goes_on=True)
                continue
            if records or _is_record(value):
                records.append(value)
                self._check(self.consumed + self.position - start)
            else:
                yield self._row(value)
        self.position += 1
        if records and faults == self.faults:
            alone = not self.count and not self._peek()
            row = self._row(records)
            yield Row(self.place, value=records) if alone else row

    def _line_start(self) -> str:
        """The line feed and indentation before this place. Empty in the middle of a line."""
        _, feed, indent = self.text[max(0, self.position - LOOK_BACK) : self.position].rpartition("\n")
        return "" if indent.strip() or not feed else feed + indent

    def _skip_to(self, *marks: str) -> bool:
        """Past a damaged value, to the next line that starts as its own did."""
        search = re.compile("|".join(map(re.escape, marks))).search
        while self.failures < MOST_FAILURES:
            if found := search(self.text, self.position):
                self.position = found.start()
                return True
            self.position = max(self.position, len(self.text) - LOOK_BACK - 1)
            if not self._more():
                break
        return False

    def _fault(self, error: Rejection, goes_on: bool) -> Fault:
        place = f"{self.place}#{self.count + 1}" if self.count or goes_on else self.place
        self.count, self.faults, self.failures = self.count + 1, self.faults + 1, self.failures + 1
        lost = "" if goes_on or error.reason == "CutOff" else ", and what follows cannot be read"
        return Fault(place, error.reason, error.message + lost)

    def _row(self, value: object) -> Row:
        self.count, self.failures = self.count + 1, 0
        return Row(f"{self.place}#{self.count}", value=value)

    def _check(self, size: int) -> None:
        if size > self.limit:
            raise Rejection("TooLarge", too_large(self.place, self.limit).message)

    def _more(self) -> bool:
        more = self.stream.read(max(CHUNK, len(self.text) - self.position))
        done = max(0, self.position - LOOK_BACK)
        self.consumed += done
        self.text, self.position = self.text[done:] + self.characters(more), self.position - done
        return bool(more)

    def _peek(self) -> str:
        while True:
            if gap := BETWEEN_VALUES.match(self.text, self.position):
                self.position = gap.end()
            if self.position < len(self.text) or not self._more():
                return self.text[self.position : self.position + 1]

    def _value(self) -> object:
        while True:
            try:
                value, end = LENIENT.raw_decode(self.text, self.position)
            except (ValueError, RecursionError) as error:
                reason, message = _diagnose(error)
                if reason != "CutOff":
                    raise Rejection(reason, "the JSON is damaged here") from None
                self._check(len(self.text) - self.position)
                if not self._more():
                    raise Rejection(reason, message) from None
            else:
                self._check(end - self.position)
                self.position = end
                return value
