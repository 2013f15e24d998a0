"""Where trajectories are kept: files, folders, object stores and Hugging Face data sets. All are streamed."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

from terminal_universe.trajectories.rows import Fault, Row, split, too_large, unexpected

__all__ = ["MAX_BYTES", "Fault", "Files", "Row", "find_files", "read_rows", "rows_from_text", "unexpected"]

MAX_BYTES = 256 * 2**20
BUFFER = 2**16
PLAIN_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj", ".txt")
TRAJECTORY_NAME = re.compile(r"(\.(json|jsonl|ndjson|traj)(\.(gz|zst|zstd))?|\.parquet|^claude-code\.txt)$", re.I)
COMPANION = re.compile(r"(.*)/subagents/.*\.jsonl|(.*)\.(?:cont-\d+|summarization-\d+-\w+)\.json")
EVENT_FILE = re.compile(r"(?:^|/)events/(?:event-)?(\d+)[^/]*\.json$")

Opener = Callable[[str], IO[bytes]]


@dataclass(frozen=True, slots=True)
class Files:
    """One file, or the several that make one trajectory, not yet opened."""

    names: list[str]
    opener: Opener
    limit: int

    def rows(self) -> Iterator[Row | Fault]:
        return _read_group(self.names, self.opener, self.limit)

    def plain_size(self) -> int | None:
        """None unless they are uncompressed files on this machine, which another process can open as well."""
        if self.opener is not _open_local or not all(name.endswith(PLAIN_ENDINGS) for name in self.names):
            return None
        with suppress(OSError):
            return sum(map(os.path.getsize, self.names)) or None  # A pipe has no size.
        return None


class _Utf8(io.RawIOBase):
    """A stream of text as one of UTF-8."""

    def __init__(self, text: IO[str]) -> None:
        self.text, self.waiting = text, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (count := self.waiting.readinto(buffer)):
            self.waiting = io.BytesIO(self.text.read(BUFFER).encode(errors="backslashreplace"))
        return count or self.waiting.readinto(buffer)


def rows_from_text(text: str, place: str) -> Iterator[Row | Fault]:
    return split(io.BufferedReader(_Utf8(io.StringIO(text.removeprefix("\ufeff"), newline=None))), place, MAX_BYTES)


def read_rows(location: str, *, max_bytes: int = MAX_BYTES) -> Iterator[Row | Fault]:
    """Every trajectory at a path or URL, in a fixed order. What cannot be read is a Fault, and the rest goes on."""
    for found in find_files(location, max_bytes=max_bytes):
        yield from [found] if isinstance(found, Fault) else found.rows()


def find_files(location: str, *, max_bytes: int = MAX_BYTES) -> Iterator[Files | Fault]:
    try:
        if re.match(r"[a-z0-9]+://", location):
            from terminal_universe.trajectories import remote

            names, opener = remote.find(location)
        else:
            names, opener = _local_files(location), _open_local
    except OSError as error:
        yield Fault(location, "Unreadable", f"cannot read it: {error.strerror or error}")
        return
    groups = [names] if names == [location] else _groups(names, location)
    yield from (Files(group, opener, max_bytes) for group in groups)
    if not groups:
        yield Fault(location, "NotATrajectory", "it holds no .json, .jsonl, .traj or .parquet files")


def _open_local(name: str) -> IO[bytes]:
    return io.BufferedReader(io.FileIO(name), BUFFER)


def _local_files(location: str) -> list[str]:
    if not os.path.isdir(location):  # noqa: PTH112  A Path for each of many files is a cost that shows.
        return [location, *_companions(location)]
    names = []
    for folder, folders, files in os.walk(location):
        folders[:] = [name for name in folders if name not in (".git", "node_modules", "__MACOSX")]
        names += [f"{folder.rstrip('/')}/{name}" for name in files if not name.startswith("._")]
    return names


def _companions(file: str) -> list[str]:
    """The files that continue this one or hold its subagents."""
    stem, _, ending = file.rpartition(".")
    if ending == "jsonl":
        walk = os.walk(f"{stem}/subagents")
        return [f"{folder}/{name}" for folder, _, files in walk for name in files if name.endswith(".jsonl")]
    if ending == "json":
        folder, slash, name = stem.rpartition("/")
        with suppress(OSError), os.scandir(folder + slash or ".") as entries:
            beside = [entry.name for entry in entries if entry.name.startswith(f"{name}.cont-")]
            return [folder + slash + other for other in beside if other.endswith(".json")]
    return []


def _groups(names: list[str], location: str) -> list[list[str]]:
    """The files of each trajectory: events, subagents and continuations are kept apart from what they belong to."""
    wanted = {name for name in names if name == location or TRAJECTORY_NAME.search(name.rpartition("/")[2])}
    groups: dict[str, list[str]] = {}
    for name in sorted(wanted, key=partial(re.sub, r"\d+", lambda digits: digits[0].zfill(12))):
        companion = COMPANION.fullmatch(name)
        owner = companion and (f"{companion[1]}.jsonl" if companion[1] else f"{companion[2]}.json")
        if owner and owner in wanted:
            groups.setdefault(owner, []).extend([] if ".summarization-" in name else [name])
        elif EVENT_FILE.search(name):
            groups.setdefault(name.rpartition("/")[0], []).append(name)
        elif not (name.endswith(".meta.json") and "/subagents/" in name):
            groups.setdefault(name, []).insert(0, name)
    return list(groups.values())


def _read_group(names: list[str], opener: Opener, limit: int) -> Iterator[Row | Fault]:
    if len(names) == 1:
        yield from _read_file(names[0], opener, limit)
        return
    rows, size = [], 0
    for row in (row for name in names for row in _read_file(name, opener, limit)):
        if isinstance(row, Fault):
            yield row
            return
        rows.append(row)
        if (size := size + sum(map(len, row.texts))) > limit:
            yield too_large(names[0], limit)
            return
    place = names[0].rpartition("/")[0] if EVENT_FILE.search(names[0]) else names[0]
    texts = tuple(text for row in rows for text in row.texts or (json.dumps(row.value).encode(),))
    yield replace(rows[0], place=place, texts=texts)


def _read_file(name: str, opener: Opener, limit: int) -> Iterator[Row | Fault]:
    damage: tuple[type[Exception], ...] = (OSError, zlib.error, UnicodeError)
    try:
        with opener(name) as file:
            stream: Any = file
            magic = stream.peek(4)[:4]
            if magic == b"PAR1":
                from terminal_universe.trajectories import parquet

                yield from parquet.read(file, name, limit)
                return
            if magic.startswith(b"\x1f\x8b"):
                stream = gzip.GzipFile(fileobj=file)
            elif magic == b"\x28\xb5\x2f\xfd":
                if sys.version_info >= (3, 14):
                    from compression import zstd
                else:
                    from backports import zstd
                stream, damage = zstd.ZstdFile(file), (*damage, zstd.ZstdError)
            encoding = json.detect_encoding((head := stream.peek(BUFFER))[:4])
            if encoding != "utf-8" or b"\r" in head:
                stream = io.BufferedReader(_Utf8(io.TextIOWrapper(stream, encoding, errors="replace")), BUFFER)
            yield from split(stream, name, limit)
    except EOFError:
        yield Fault(name, "CutOff", "the compressed file is cut off before its end")
    except damage as error:
        yield Fault(name, "Unreadable", f"cannot read it: {getattr(error, 'strerror', None) or error}")
    except Exception as error:
        yield unexpected(name, error)
