"""Lists the host's folders that bubblewrap lends, by reading only what was written over them."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Overlays:
    """A host's /usr can hold ten times the files of an image, which is too many to scan for each snapshot."""

    lent: list[str]
    uppers: dict[str, Path]
    """For each lent folder that is writable, where its changes land."""
    _before: set[bytes] | None = field(default=None, init=False)

    def forget(self) -> None:
        self._before = None

    def mark(self) -> None:
        if self._before is None:
            self._before = set(self._listing())

    def compare(self) -> tuple[list[bytes], list[bytes]]:
        """The lines of the listing that have gone, and those that are new. Type `w` hides a file of the host's."""
        before, after = self._before or set(), set(self._listing())
        return list(before - after), list(after - before)

    def _listing(self) -> Iterator[bytes]:
        for folder, upper in self.uppers.items():
            opaque: set[bytes] = set()
            top = bytes(upper)
            for place, folders, files, handle in os.fwalk(top):
                path = os.fsencode(folder) + place[len(top) :]
                names = {*folders, *files}
                if path.rpartition(b"/")[0] in opaque or "user.overlay.opaque" in os.listxattr(handle):
                    opaque.add(path)
                    with suppress(OSError):
                        hidden = [bytes(child) for child in Path(os.fsdecode(path)).iterdir()]
                        yield from (b"w 0 " + child for child in hidden if child.rpartition(b"/")[2] not in names)
                for name in names:
                    with suppress(FileNotFoundError):
                        yield from _lines(path + b"/" + name, os.stat(name, dir_fd=handle, follow_symlinks=False))


def _lines(path: bytes, found: os.stat_result) -> Iterator[bytes]:
    is_folder = stat.S_ISDIR(found.st_mode)
    if stat.S_ISCHR(found.st_mode):
        yield b"w 0 " + path
        return
    with suppress(OSError):
        if stat.S_ISDIR(os.lstat(path).st_mode) != is_folder:
            yield b"w 0 " + path
    if is_folder:
        yield b"d 0 %o %s" % (found.st_mode, path)
    elif not stat.S_ISSOCK(found.st_mode):
        yield b"f %d %d %d %s" % (found.st_size, found.st_ctime_ns, found.st_ino, path)
