"""Builds the runner: this interpreter and pytest in one relocatable folder that needs nothing of the base image.

Image builds run this file alone, as `python3 bundle.py DEST`, so it imports only the standard library.

    bin/python   the interpreter, started through our own loader (see `command`)
    lib/         the loader and every shared library
    extensions/  compiled modules
    boot/        the few modules that Python needs before it runs anything
    modules      every other module, precompiled, in one file that is opened once
"""

import fcntl
import hashlib
import importlib.metadata
import importlib.util
import inspect
import marshal
import os
import py_compile
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

_DISTRIBUTIONS = ("pytest", "pluggy", "iniconfig", "packaging", "pygments")
_PACKAGES = ("_pytest", "py", *_DISTRIBUTIONS)
LEFT_OUT = re.compile(
    r"(_?test\w*|_ctypes_test|_?xx\w+|_?tkinter|turtle\w*|idlelib|lib2to3|ensurepip|venv|distutils|pydoc_data"
    r"|_?curses\w*|readline|_dbm|_gdbm|nis|ossaudiodev|_?crypt|_uuid|antigravity|this|sitecustomize)(\..*)?"
    r"|.*\.(tests?|__main__)(\..*)?|pygments\.(lexers|styles|formatters)\.(?!(_mapping|diff|python|terminal)$).*"
)


def command(root: str, program: str) -> list[str]:
    """The argv that runs the Python source `program` with the bundle at `root`."""
    python = [f"{root}/lib/loader", "--library-path", f"{root}/lib", f"{root}/bin/python"]
    return [*python, "-I", "-S", "-B", "-X", "utf8", f"{root}/boot/start.pyc", program]


def cached_bundle() -> Path:
    """The bundle of this interpreter, built on first use in the user's cache folder."""
    versions = [importlib.metadata.version(name) for name in _DISTRIBUTIONS]
    key = hashlib.sha256(Path(__file__).read_bytes() + repr((sys.version, sys.base_prefix, versions)).encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "terminal-universe"
    bundle = cache / f"runner-{key.hexdigest()[:16]}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "runner.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not bundle.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                build(Path(scratch, "runner"))
                Path(scratch, "runner").rename(bundle)
    return bundle


def build(destination: Path) -> None:
    for folder in ("bin", "lib", "extensions", "boot/encodings"):
        (destination / folder).mkdir(parents=True)
    _copy_binaries(destination)
    _write_modules(destination / "modules")
    _write_boot(destination / "boot")
    # Beside an interpreter, this file replaces the whole import path and shuts out site and the environment.
    (destination / "bin/python._pth").write_text("../boot\n../extensions\n")
    for path in (destination, *destination.rglob("*")):
        path.chmod(0o755 if path.is_dir() or path.name in ("loader", "python") else 0o644)


def _copy_binaries(destination: Path) -> None:
    interpreter = Path(sys.executable).resolve()
    copies = {"bin/python": interpreter}
    compiled = [path for entry in sys.path if entry.endswith("lib-dynload") for path in Path(entry).glob("*.so")]
    for binary in (interpreter, *(path for path in compiled if not LEFT_OUT.fullmatch(path.name))):
        listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True).stdout
        if binary != interpreter:
            if "not found" in listing:  # This interpreter cannot import it either.
                continue
            copies[f"extensions/{binary.name}"] = binary
        for name, path in re.findall(r"^\s*(?:(\S+) => )?(/.*) \(0x", listing, re.MULTILINE):
            is_loader = Path(path).name.startswith("ld-")
            copies["lib/loader" if is_loader else f"lib/{Path(name or path).name}"] = Path(path)
    # Before 2.34, glibc loads this one at the first look-up of a name.
    if (libc := copies.get("lib/libc.so.6")) and (name_service := libc.with_name("libnss_files.so.2")).exists():
        copies[f"lib/{name_service.name}"] = name_service
    for name, source in copies.items():
        shutil.copyfile(source, destination / name)


def _write_modules(archive: Path) -> None:
    """Eight bytes that say where the index is, then each module's code, then the index."""
    index = {}
    with archive.open("wb") as file:
        file.seek(8)
        for name, path in _sources():
            label = f"<runner>/{name}"
            code = marshal.dumps(compile(path.read_bytes(), label, "exec", dont_inherit=True, optimize=0))
            index[name] = (file.tell(), len(code), path.name == "__init__.py")
            file.write(code)
        index_offset = file.tell()
        marshal.dump(index, file)
        file.seek(0)
        file.write(index_offset.to_bytes(8))


def _sources() -> Iterator[tuple[str, Path]]:
    for path in sorted(Path(sysconfig.get_path("stdlib")).iterdir()):
        yield from _modules_at(path, "")
    for name in _PACKAGES:
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            raise SystemExit(f"{sys.executable} cannot import {name}: install pytest for it first")
        origin = Path(spec.origin)
        yield from _modules_at(origin.parent if spec.submodule_search_locations else origin, "")


def _modules_at(path: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    name = prefix + path.name.removesuffix(".py")
    if LEFT_OUT.fullmatch(name) or path.name == "__init__.py":
        return
    if path.suffix == ".py":
        yield name, path
    elif (path / "__init__.py").is_file():
        yield name, path / "__init__.py"
        for child in sorted(path.iterdir()):
            yield from _modules_at(child, f"{name}.")


def _write_boot(boot: Path) -> None:
    start = boot / "start.py"
    start.write_text(f"{inspect.getsource(_start)}\n_start()\n")
    encodings = Path(sysconfig.get_path("stdlib"), "encodings")
    sources = {f"encodings/{name}": encodings / f"{name}.py" for name in ("__init__", "aliases", "utf_8")}
    for name, source in {"start": start, **sources}.items():
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(str(source), f"{boot}/{name}.pyc", f"<runner>/{name}", True, invalidation_mode=mode)
    start.unlink()


def _start() -> None:
    """The bundle's entry point, which is copied there as source: import from `modules`, then run the program."""
    import gc
    import marshal
    import os
    import sys

    gc.disable()  # Imports make no garbage, so looking for it during them is wasted time.
    archive = os.open(f"{sys.path[0]}/../modules", os.O_RDONLY)
    index_offset = int.from_bytes(os.pread(archive, 8, 0))
    index = marshal.loads(os.pread(archive, os.fstat(archive).st_size - index_offset, index_offset))
    module_spec = type(sys.__spec__)

    class Archive:
        descriptor = archive

        def find_spec(self, name, path=None, target=None):  # type: ignore[no-untyped-def]
            if name not in index:
                return None
            spec = module_spec(name, self, origin=f"<runner>/{name}", is_package=index[name][2])  # type: ignore[arg-type]
            spec.has_location = True
            return spec

        def create_module(self, spec):  # type: ignore[no-untyped-def]
            return None

        def exec_module(self, module):  # type: ignore[no-untyped-def]
            offset, size, _ = index[module.__spec__.name]
            exec(marshal.loads(os.pread(archive, size, offset)), module.__dict__)

    sys.meta_path.insert(-1, Archive())
    exec(compile(sys.argv.pop(1), "<runner>/program", "exec"), {"__name__": "__main__"})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit("usage: python3 bundle.py DEST")
    build(Path(sys.argv[1]))
