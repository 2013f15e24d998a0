"""Puts the runner out of reach of the code under test, which runs as the same user and is often root.

This happens before the restore. Afterwards the process loads no code by a name that anyone else could take over.
"""

import ctypes
import fcntl
import hashlib
import locale
import os
import signal
import sys
from importlib.machinery import BuiltinImporter, ExtensionFileLoader, FrozenImporter, ModuleSpec, PathFinder
from pathlib import Path

_PR_SET_DUMPABLE = 4
# Each of these reaches a process's memory or its deleted files, whatever the process does about it.
_CAPABILITIES = {"DAC_READ_SEARCH": 2, "SYS_MODULE": 16, "SYS_RAWIO": 17, "SYS_PTRACE": 19, "SYS_ADMIN": 21}
_NAME_DATABASES = (
    b"aliases ethers group gshadow hosts initgroups netgroup networks passwd protocols rpc services shadow"
)


class Unsafe(Exception):
    """This sandbox cannot keep a solution away from the runner."""


class Extensions:
    """Imports compiled modules from descriptors, so that their names no longer matter."""

    def __init__(self, files: list[Path]) -> None:
        self.paths = {file.name.partition(".")[0]: f"/proc/self/fd/{_unchangeable(file)}" for file in files}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.paths:
            return None
        return ModuleSpec(name, ExtensionFileLoader(name, self.paths[name]), origin=self.paths[name])


def seal(root: Path) -> Extensions:
    _refuse_capabilities()
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise Unsafe(f"the runner cannot hide its memory: {os.strerror(ctypes.get_errno())}")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A signal may end the runner, but never steer it.
    libraries, compiled = list(root.glob("lib/*")), list(root.glob("extensions/*"))
    for library in libraries:
        if library.name != "loader":
            ctypes.CDLL(str(library))  # A loaded library is never looked for again.
    _pin_what_libraries_load(libc)
    extensions = Extensions(compiled)
    ours = [finder for finder in sys.meta_path if finder not in (BuiltinImporter, FrozenImporter, PathFinder)]
    (archive,) = (finder.descriptor for finder in ours if hasattr(finder, "descriptor"))
    os.dup2(_unchangeable(root / "modules"), archive, inheritable=False)
    sys.meta_path[:] = [BuiltinImporter, *ours, extensions]
    sys.path.clear()
    for file in (root / "bin/python", *libraries, *_already_loaded(compiled)):
        _put_out_of_reach(file)
    return extensions


def _refuse_capabilities() -> None:
    status = dict(line.partition(":")[::2] for line in Path("/proc/self/status").read_text().splitlines())
    if held := [name for name, bit in _CAPABILITIES.items() if int(status["CapPrm"], 16) >> bit & 1]:
        raise Unsafe(f"the sandbox grants {', '.join(held)}, with which a solution could forge its report")


def _pin_what_libraries_load(libc: ctypes.CDLL) -> None:
    """glibc and OpenSSL load plugins that files under /etc and /usr name, at the first use that needs one."""
    locale.setlocale(locale.LC_ALL, "C")
    if hasattr(libc, "gnu_get_libc_version"):
        for database in _NAME_DATABASES.split():
            libc["__nss_configure_lookup"](database, b"files")
    hashlib.sha256().digest()  # OpenSSL reads its configuration once, and `main` has pointed it at an empty one.


def _is_read_only(file: Path) -> bool:
    return bool(os.statvfs(file).f_flag & os.ST_RDONLY)


def _unchangeable(file: Path) -> int:
    """A descriptor of the content. An open file would not do: a link to /proc/self/fd can make a test write to it."""
    if _is_read_only(file):
        return os.open(file, os.O_RDONLY)
    copy = os.memfd_create(str(file), os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    with file.open("rb") as source:
        while os.sendfile(copy, source.fileno(), None, 2**30):
            pass
    fcntl.fcntl(copy, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
    return copy


def _already_loaded(compiled: list[Path]) -> list[Path]:
    return [file for file in compiled if file.name.partition(".")[0] in sys.modules]


def _put_out_of_reach(file: Path) -> None:
    """A write to a mapped file changes the running process. A file that has no name cannot be written."""
    if _is_read_only(file):
        return
    try:
        file.unlink()
    except PermissionError:
        if os.access(file, os.W_OK) or file.stat().st_uid == os.getuid():
            raise Unsafe(f"{file} can be changed but not removed") from None
