"""A project's files as a tar file that is the same each time."""

import io
import os
import stat
import tarfile
from typing import NamedTuple

from terminal_universe.api.seed import SeedFile
from terminal_universe.replay.render import render

LAID_AT = 1_700_000_000  # fixed, and not zero, which zip files and so wheels cannot hold
LEFT_OUT = (".git", ".hg", ".svn", "__pycache__", ".pytest_cache")
"""History may hold the solution, and so may the bytecode of a file that was changed and changed back."""


class File(NamedTuple):
    mode: int
    """With the bits of its type."""
    data: bytes
    """A link's is its target."""

    @property
    def is_text(self) -> bool:
        return stat.S_ISREG(self.mode) and b"\0" not in self.data


def laid_file(file: SeedFile) -> File:
    data = render(file).encode()
    return File(stat.S_IFREG | (0o755 if data.startswith(b"#!") else 0o644), data)  # a trajectory seldom shows modes


def pack(files: dict[str, File]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, (mode, data) in sorted(files.items()):
            entry = tarfile.TarInfo(path)
            entry.mtime, entry.mode = LAID_AT, 0o644 if stat.S_ISREG(mode) and not mode & stat.S_IXUSR else 0o755
            if stat.S_ISLNK(mode):
                entry.type, entry.linkname = tarfile.SYMTYPE, os.fsdecode(data)
            elif stat.S_ISDIR(mode):
                entry.type = tarfile.DIRTYPE
            else:
                entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, File]:
    """Its files and links."""
    files = {}
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for entry in archive:
            if entry.issym():
                files[entry.name] = File(stat.S_IFLNK, os.fsencode(entry.linkname))
            elif content := archive.extractfile(entry):
                files[entry.name] = File(stat.S_IFREG | entry.mode, content.read())
    return files
