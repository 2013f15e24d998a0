"""Between the tar that a sandbox speaks and a stored layer: a list of entries, and their contents end to end.

A sandbox's tar is untrusted, so none of its bytes is passed on as a header: a restore writes its own.
"""

import tarfile
from collections.abc import Callable, Generator, Iterator
from typing import Literal, NamedTuple

from terminal_universe.sandbox.protocol import PRIVATE, SandboxBroken

BLOCK = 512
NAME_BYTES = 2**16
OUTSIDE = (PRIVATE, "/proc", "/sys", "/dev", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf")
"""Ours, the kernel's, or mounted by the runtime."""
_OUTSIDE_PREFIXES = tuple(f"{path}/" for path in OUTSIDE)

Kind = Literal["file", "folder", "symlink", "hardlink", "fifo"]
TYPES: dict[Kind, bytes] = {
    "file": tarfile.REGTYPE,
    "folder": tarfile.DIRTYPE,
    "symlink": tarfile.SYMTYPE,
    "hardlink": tarfile.LNKTYPE,
    "fifo": tarfile.FIFOTYPE,
}
KINDS = {code: kind for kind, code in TYPES.items()}


class Entry(NamedTuple):
    path: str
    """Absolute. Bytes that are not UTF-8 are escaped as surrogates."""
    kind: Kind
    mode: int
    uid: int
    gid: int
    mtime: int
    size: int
    target: str


def unfit(problem: str) -> SandboxBroken:
    return SandboxBroken("BadSnapshot", f"the snapshot is unfit: {problem}")


def is_outside(path: str) -> bool:
    return f"{path}/".startswith(_OUTSIDE_PREFIXES)


def checked(path: str) -> str:
    if not path.startswith("/") or "\0" in path or is_outside(path) or {"", ".", ".."} & set(path[1:].split("/")):
        raise unfit(f"it may not hold {path[:200]!r}")
    return path


def ancestors(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def decode(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


class TarReader:
    """Takes a GNU tar in chunks of any size, and gives back the files' contents."""

    def __init__(self, admit: Callable[[Entry], None]) -> None:
        self.ended = False
        self._admit = admit
        self._data = memoryview(b"")
        self._contents: list[memoryview] = []
        self._steps = self._read()

    def feed(self, chunk: bytes) -> bytes:
        self._data, self._contents = memoryview(chunk), []
        next(self._steps)
        return b"".join(self._contents)

    def _take(self, size: int, into: Callable[[memoryview], object]) -> Generator[None, None, None]:
        while size:
            if not self._data:
                yield
            part, self._data = self._data[:size], self._data[size:]
            size -= len(part)
            into(part)

    def _bytes(self, size: int) -> Generator[None, None, bytes]:
        parts: list[memoryview] = []
        yield from self._take(size, parts.append)
        return b"".join(parts)

    def _read(self) -> Generator[None, None, None]:
        long: dict[bytes, str] = {}
        while (block := (yield from self._bytes(BLOCK))) != bytes(BLOCK):
            try:
                header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
            except tarfile.HeaderError as error:
                raise unfit(f"its archive is damaged ({error})") from error
            if header.type in {tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK}:
                if header.type in long or not 0 < header.size <= NAME_BYTES:
                    raise unfit("a name in it is too long")
                long[header.type] = decode((yield from self._bytes(_padded(header.size))).partition(b"\0")[0])
                continue
            entry = _entry(header, long)
            long.clear()
            self._admit(entry)
            yield from self._take(entry.size, lambda part: self._contents.append(part))
            yield from self._bytes(-entry.size % BLOCK)
        self.ended = True
        yield from self._take(2**20, len)
        raise unfit("its archive goes on past its end")


def _entry(header: tarfile.TarInfo, long: dict[bytes, str]) -> Entry:
    path = checked("/" + long.get(tarfile.GNUTYPE_LONGNAME, header.name).removesuffix("/"))
    target = long.get(tarfile.GNUTYPE_LONGLINK, header.linkname)
    kind = KINDS.get(header.type)
    in_range = 0 <= header.uid < 2**32 and 0 <= header.gid < 2**32 and abs(header.mtime) < 2**62
    if kind is None or not in_range or header.size < 0 or (header.size and kind != "file"):
        raise unfit(f"{path[:200]!r} is not an ordinary file, folder, link or FIFO")
    target = checked(f"/{target}") if kind == "hardlink" else target if kind == "symlink" else ""
    return Entry(path, kind, header.mode & 0o7777, header.uid, header.gid, int(header.mtime), header.size, target)


def _padded(size: int) -> int:
    return size + -size % BLOCK


def _names(entry: Entry) -> tuple[str, str]:
    name = entry.path[1:] + ("/" if entry.kind == "folder" else "")
    return name, entry.target[1:] if entry.kind == "hardlink" else entry.target


def header_of(entry: Entry) -> bytes:
    header = tarfile.TarInfo()
    header.name, header.linkname = _names(entry)
    header.type, header.mode, header.mtime, header.size = TYPES[entry.kind], entry.mode, entry.mtime, entry.size
    header.uid, header.gid = entry.uid, entry.gid
    return header.tobuf(tarfile.GNU_FORMAT, "utf-8", "surrogateescape")


def archived_size(entry: Entry) -> int:
    lengths = [len(name.encode(errors="surrogateescape")) for name in _names(entry)]
    long_names = sum(BLOCK + _padded(length + 1) for length in lengths if length > tarfile.LENGTH_NAME)
    return long_names + BLOCK + _padded(entry.size)
