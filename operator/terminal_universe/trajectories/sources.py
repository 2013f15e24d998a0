"""Where trajectories are kept: files, folders, object stores and Hugging Face data sets. All are streamed."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from terminal_universe.trajectories.rows import Fault, Row, split, too_large

__all__ = ["MAX_BYTES", "Fault", "Row", "read_rows", "rows_from_text"]

MAX_BYTES = 256 * 2**20
TRAJECTORY_NAME = re.compile(r"(\.(json|jsonl|ndjson|traj)(\.(gz|zst|zstd))?|\.parquet|^claude-code\.txt)$", re.I)
COMPANION = re.compile(r"(.*)/subagents/.*\.jsonl|(.*)\.(?:cont-\d+|summarization-\d+-\w+)\.json")
EVENT_FILE = re.compile(r"(?:^|/)events/(?:event-)?(\d+)[^/]*\.json$")

Opener = Callable[[str], IO[bytes]]


def rows_from_text(text: str, place: str) -> Iterator[Row | Fault]:
    return split(io.StringIO(text.removeprefix("\ufeff"), newline=None), place, MAX_BYTES)


def read_rows(location: str, *, max_bytes: int = MAX_BYTES) -> Iterator[Row | Fault]:
    """Every trajectory at a path or URL, in a fixed order. What cannot be read is a Fault, and the rest goes on."""
    found = False
    try:
        if re.match(r"[a-z0-9]+://", location):
            from terminal_universe.trajectories import remote

            names, opener = remote.find(location)
        else:
            names, opener = _local_files(location), _open_local
        for group in _groups(names, location):
            found = True
            yield from _read_group(group, opener, max_bytes)
    except OSError as error:
        yield Fault(location, "Unreadable", f"cannot read it: {error.strerror or error}")
    else:
        if not found:
            yield Fault(location, "NotATrajectory", "it holds no .json, .jsonl, .traj or .parquet files")


def _open_local(name: str) -> IO[bytes]:
    return Path(name).open("rb")


def _local_files(location: str) -> list[str]:
    path = Path(location)
    if not path.is_dir():
        beside = [*path.parent.glob(f"{_literal(path.stem)}.cont-*.json")] if path.suffix == ".json" else []
        below = [*path.with_suffix("").glob("subagents/**/*.jsonl")] if path.suffix == ".jsonl" else []
        return [location, *(location.removesuffix(path.name) + str(p.relative_to(path.parent)) for p in beside + below)]
    names = []
    for folder, folders, files in os.walk(location):
        folders[:] = [name for name in folders if name not in (".git", "node_modules", "__MACOSX")]
        names += [f"{folder.rstrip('/')}/{name}" for name in files if not name.startswith("._")]
    return names


def _literal(name: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", name)


def _groups(names: list[str], location: str) -> Iterator[list[str]]:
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
    return iter(groups.values())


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
    texts = tuple(text for row in rows for text in row.texts or (json.dumps(row.value),))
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
            encoding = json.detect_encoding(stream.peek(4)[:4])
            yield from split(io.TextIOWrapper(cast(IO[bytes], stream), encoding, errors="replace"), name, limit)
    except EOFError:
        yield Fault(name, "CutOff", "the compressed file is cut off before its end")
    except damage as error:
        yield Fault(name, "Unreadable", f"cannot read it: {getattr(error, 'strerror', None) or error}")
