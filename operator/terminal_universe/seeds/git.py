"""Reading git repositories. Only objects are read and nothing is checked out, so no hook, filter or submodule runs."""

import asyncio
import base64
import fcntl
import hashlib
import io
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from shutil import rmtree, which
from typing import NamedTuple

from terminal_universe.config.settings import RepositorySettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.redaction.text import redact

FETCH_SECONDS = 1800
FULL_ID = 40
COMMIT_ID = re.compile("[0-9a-f]{7,64}")
PASSED_ON = re.compile(r"PATH|(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)")
NEEDS_A_PERSON = re.compile(r"could not read Username|Authentication failed|not found|not valid|error: (30\d|40[0-4])")


class Item(NamedTuple):
    mode: int
    id: str


def _environment(protocols: str = "none", config: dict[str, str] | None = None) -> dict[str, str]:
    """Configuration goes this way because, unlike a command line or a file, no other user can read it."""
    if not which("git"):
        raise SetupError("NoGit", "git is not installed")
    settings = {"safe.directory": "*", "core.hooksPath": os.devnull, "gc.auto": "0"} | (config or {})
    variables = {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables | {
        "GIT_CONFIG_COUNT": str(len(settings)),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": protocols,
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }


def _said(stderr: bytes) -> str:
    return redact(stderr.decode(errors="replace").strip())[-400:]


class Repository(NamedTuple):
    folder: Path

    def git(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
        command = ["git", "-C", str(self.folder), *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env=_environment())
        if check and done.returncode:
            raise SetupError("RepositoryUnreadable", f"git cannot read {self.folder}: {_said(done.stderr)}")
        return done.stdout

    def prefix(self) -> str:
        """Where `folder` lies within its work tree."""
        return os.fsdecode(self.git("rev-parse", "--show-prefix")).removesuffix("\n")

    def commit(self, name: str) -> str | None:
        arguments = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return self.git(*arguments, check=False).decode().strip() or None if name.isprintable() else None

    def history(self, *arguments: str) -> list[str]:
        return self.git("rev-list", *arguments, "--").decode().split()

    def tree(self, commit: str) -> dict[str, Item]:
        rows = (row.split(b"\t", 1) for row in self.git("ls-tree", "-rz", "--full-tree", commit).split(b"\0")[:-1])
        return {os.fsdecode(path): Item(int(about[:6], 8), about.split()[2].decode()) for about, path in rows}

    def size(self, ids: Iterable[str]) -> int:
        rows = self.git("cat-file", "--batch-check=%(objectsize)", stdin=_one_a_line(ids)).splitlines()
        return sum(int(row) for row in rows if row.isdigit())

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        output, found = io.BytesIO(self.git("cat-file", "--batch", stdin=_one_a_line(set(ids)))), {}
        while header := output.readline().decode().split():
            if header[1] != "blob":
                raise SetupError("RepositoryUnreadable", f"{self.folder} lacks the object {header[0]}")
            found[header[0]] = output.read(int(header[2]) + 1)[:-1]
        return found


def _one_a_line(ids: Iterable[str]) -> bytes:
    return "".join(f"{each}\n" for each in ids).encode()


async def open_repository(url: str, access: RepositorySettings | None, commit: str | None, limit: int) -> Repository:
    """A path is read in place. A URL is cloned once, and fetched again unless it has the commit."""
    if "://" not in url:
        return Repository(Path(url))
    # Not in the store, because a clone holds history and secrets.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "terminal-universe", "repositories")
    clone = Repository(cache / hashlib.sha256(url.encode()).hexdigest()[:32])
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = clone.folder.with_suffix(".lock").open("w")
    except OSError as error:
        raise SetupError("CannotWrite", f"cannot keep clones in {cache}: {error.strerror}") from error
    with lock:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.2)
        await asyncio.to_thread(_make_ready, clone)
        commit = commit if commit and COMMIT_ID.fullmatch(commit) else None  # a branch may have moved
        if not (commit and await asyncio.to_thread(clone.commit, commit)):
            await _fetch(clone, url, access, limit, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        if commit and len(commit) == FULL_ID and not await asyncio.to_thread(clone.commit, commit):
            with suppress(SetupError):  # one that is on no branch, such as a pull request's
                await _fetch(clone, url, access, limit, f"{commit}:refs/asked/{commit}")
    return clone


def _make_ready(clone: Repository) -> None:
    clone.folder.mkdir(exist_ok=True)
    for left_by_a_killed_fetch in [*clone.folder.glob("*.lock"), *clone.folder.glob("refs/**/*.lock")]:
        left_by_a_killed_fetch.unlink()
    clone.git("init", "--quiet", "--bare", "--template=")


async def _fetch(clone: Repository, url: str, access: RepositorySettings | None, limit: int, *refs: str) -> None:
    # A redirect could lead anywhere, and would take the credential along.
    config = {"http.followRedirects": "false", "http.lowSpeedLimit": "1", "http.lowSpeedTime": "120"}
    if access and access.token_env:
        if not (token := os.environ.get(access.token_env, "").strip()):
            raise SetupError("NoToken", f"${access.token_env} is not set, and should hold the token for {access.url}")
        login = base64.b64encode(f"{access.username}:{token}".encode()).decode()
        config[f"http.{url}.extraHeader"] = f"Authorization: Basic {login}"
    process = await asyncio.create_subprocess_exec(
        *("git", "-C", str(clone.folder), "fetch", "--quiet", "--prune", "--no-recurse-submodules", "--", url, *refs),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=_environment("http:https", config),
        start_new_session=True,
    )
    ended, deadline = asyncio.ensure_future(process.communicate()), time.monotonic() + FETCH_SECONDS
    try:
        size = 0
        while not ended.done() and size <= limit and time.monotonic() < deadline:
            await asyncio.wait([ended], timeout=1)
            size = await asyncio.to_thread(_size_of, clone.folder / "objects")
    finally:
        if not ended.done():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    said = _said((await ended)[1])
    if size > limit:
        await asyncio.to_thread(rmtree, clone.folder, True)
        raise SetupError("RepositoryTooLarge", f"{url} is larger than limits.repositoryBytes, {limit:,} bytes")
    if process.returncode:
        kind = SetupError if NEEDS_A_PERSON.search(said) or "our ref" in said else InfrastructureError
        hint = " (is it private? `tokenEnv` names its token)" if "Username" in said else ""
        raise kind("RepositoryUnavailable", f"cannot fetch {url}{hint}: {said or 'it took too long'}")


def _size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            size += path.stat().st_size if path.is_file() else 0
    return size
