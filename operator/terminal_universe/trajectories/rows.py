"""One trajectory as it was stored, and the splitting of a stream of JSON into such rows."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

from terminal_universe.errors import Rejection
from terminal_universe.trajectories.decoding import LENIENT, decode
from terminal_universe.trajectories.words import Words

CHUNK = 2**20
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
        return "CutOff", "the JSON is cut off before its end"
    where = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
    return "Unreadable", f"the JSON is damaged at {where}: {error.msg.removesuffix(' at')}"


def _ran_out(error: json.JSONDecodeError) -> bool:
    rest = error.doc[error.pos : error.pos + 16].strip()
    return error.msg.startswith("Unterminated") or (error.pos > 0 and len(rest) < 10 and not rest.endswith(("}", "]")))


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
        text = _rest(stream, opening, limit)
        if any(NEXT_OBJECT.match(text, end) for _, _, end in OBJECT_END.found_in(text)):
            yield from _Values(stream, text, place, limit).rows()
        else:
            yield too_large(place, limit) if len(text) > limit else Row(place, (text,))
    elif first:
        first += b"" if first.endswith(b"\n") else stream.readline(limit + 1)
        yield from _by_line(chain([b"\n"] * blank, _lines(stream, first, limit)), place, limit)
    else:
        yield Fault(place, "NotATrajectory", "not a trajectory: it is empty")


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
        self.stream, self.text, self.place, self.limit = stream, self.characters(opening), place, limit
        self.position = self.consumed = self.count = 0

    def rows(self) -> Iterator[Row | Fault]:
        records: list[object] = []
        try:
            while opening := self._peek():
                if opening == "[":
                    yield from self._array()
                elif _is_record(value := self._value()):
                    records.append(value)
                    self._check(self.consumed + self.position)
                else:
                    yield self._row(value)
        except Rejection as error:
            yield Fault(f"{self.place}#{self.count + 1}" if self.count else self.place, error.reason, error.message)
        else:
            if records or not self.count:
                yield Row(self.place, value=records)

    def _array(self) -> Iterator[Row]:
        start, records = self.consumed + self.position, list[object]()
        self.position += 1
        while self._peek() != "]":
            value = self._value()
            if records or _is_record(value):
                records.append(value)
                self._check(self.consumed + self.position - start)
            else:
                yield self._row(value)
        self.position += 1
        if records:
            alone = not self.count and not self._peek()
            row = self._row(records)
            yield Row(self.place, value=records) if alone else row

    def _row(self, value: object) -> Row:
        self.count += 1
        return Row(f"{self.place}#{self.count}", value=value)

    def _check(self, size: int) -> None:
        if size > self.limit:
            raise Rejection("TooLarge", too_large(self.place, self.limit).message)

    def _more(self) -> bool:
        more = self.stream.read(max(CHUNK, len(self.text) - self.position))
        self.consumed += self.position
        self.text, self.position = self.text[self.position :] + self.characters(more), 0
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
                    raise Rejection(reason, "the JSON is damaged here, and what follows cannot be read") from None
                self._check(len(self.text) - self.position)
                if not self._more():
                    raise Rejection(reason, message) from None
            else:
                self._check(end - self.position)
                self.position = end
                return value
