"""Sandboxes made with bubblewrap, for a machine with no container engine."""

import asyncio
import json
import os
import shlex
import shutil
import tempfile
import uuid
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from terminal_universe.api.resources import Resources
from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.runner.bundle import cached_bundle
from terminal_universe.sandbox.host import SYSTEM, host_image, lay_out, private_folders
from terminal_universe.sandbox.link import encode
from terminal_universe.sandbox.local import Janitor, LocalLauncher, ProcessChannel, Running, run_program
from terminal_universe.sandbox.mounting import VOLUME, fill
from terminal_universe.sandbox.overlays import Overlays
from terminal_universe.sandbox.protocol import (
    PRIVATE,
    RUNNER,
    WORKSPACE,
    Owner,
    SandboxBroken,
    SandboxLost,
    SandboxSpec,
)
from terminal_universe.sandbox.slirp import Slirp, use_resolver
from terminal_universe.sandbox.transport import (
    CHUNK_BYTES,
    PROCESSES,
    STATE,
    Channel,
    PipeChannel,
    StreamCut,
    Transport,
    limits_of,
)
from terminal_universe.store.folder import FolderStore

DOOR = f"{PRIVATE}/door"
# Nothing can be started in a bubblewrap sandbox from outside, so its first process starts what stdin asks for.
FIRST_PROCESS = 'echo 1000 >/proc/1/oom_score_adj; set -m; while IFS= read -r -d "" tu; do eval "$tu"; done 2>&-'
CLEAN_UP = 'for _ in 1 2 3 4 5; do rm -rf "$1" && break; chmod -R u+rwX "$1"; sleep 0.2; done'
CONFINEMENT = (
    *("--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0", "--die-with-parent", "--new-session"),
    *("--cap-drop", "ALL", "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"),
)
BARE = (
    *CONFINEMENT,
    *(word for name in SYSTEM for word in ("--ro-bind-try", f"/{name}", f"/{name}")),
    *("--proc", "/proc", "--dev", "/dev"),
)
ENVIRONMENT = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}
PROBE_SECONDS = 20
KILLED = 137


def _workplace() -> Path:
    """On disk, because /tmp is often memory."""
    return Path(tempfile.mkdtemp(prefix="tu-sandbox-", dir=os.environ.get("TMPDIR", "/var/tmp")))


def _ulimits(limits: Resources) -> str:
    """Memory is limited for each process and disk for each file. The sandbox cannot raise them."""
    amounts = {"u": PROCESSES, "d": 1024 * (limits.memory_mib or 0), "f": 1024 * (limits.disk_mib or 0)}
    return "".join(f"ulimit -{option} {amount} 2>&-; " for option, amount in amounts.items() if amount)


def _overlay(lower: str, place: Path, destination: str) -> list[str]:
    for name in ("upper", "work"):
        (place / name).mkdir(parents=True)
    return ["--overlay-src", lower, "--overlay", str(place / "upper"), str(place / "work"), destination]


class BubblewrapLauncher(LocalLauncher):
    def __init__(self, settings: SandboxSettings, store: FolderStore, program: str, *, writable: bool) -> None:
        super().__init__(settings, store)
        self._program, self._writable = program, writable
        self._slirp: str | None = None

    @classmethod
    async def open(cls, settings: SandboxSettings, store: FolderStore) -> "BubblewrapLauncher":
        if not (program := shutil.which("bwrap")):
            raise SetupError("NoSandbox", "bubblewrap is not installed")
        probe = [program, *BARE]
        works, said = await run_program(*probe, "/bin/sh", "-c", ":", seconds=PROBE_SECONDS)
        if not works:
            raise SetupError("NoSandbox", f"bubblewrap cannot make a sandbox here: {said}")
        place = _workplace()
        overlay = _overlay("/usr", place, "/probe")
        writable, _ = await run_program(*probe, *overlay, "/bin/sh", "-c", ":", seconds=PROBE_SECONDS)
        await run_program("sh", "-c", CLEAN_UP, "sh", str(place), seconds=PROBE_SECONDS)
        launcher = cls(settings, store, program, writable=writable)
        await launcher._try_slirp()
        return launcher

    async def _try_slirp(self) -> None:
        """Being installed is not enough: it needs /dev/net/tun, and the right to enter the sandbox's namespaces."""
        if program := shutil.which("slirp4netns"):
            self._slirp = program
            try:
                await (await self._box(SandboxSpec("probe", Owner("", "", "", ""))))[0].end()
            except InfrastructureError:
                self._slirp = None

    @property
    def description(self) -> str:
        folders = f"bubblewrap, on this machine's system folders{'' if self._writable else ' (read-only)'}"
        shared = (
            ". They share this machine's network, and can reach its services on localhost and its abstract sockets. "
            "A working slirp4netns would keep them out"
        )
        return folders + ("" if self._slirp else shared)

    async def _launch(self, spec: SandboxSpec) -> Running:
        image = host_image()
        wanted = spec.image or self._settings.image
        if wanted not in {"", image}:
            raise SetupError("ImageUnavailable", f"bubblewrap cannot run the image {wanted}: install Docker or Podman")
        if limits_of(spec, self._settings).gpus:
            raise SetupError("NoGpu", "bubblewrap cannot give a sandbox a GPU: install Docker or Podman")
        box, overlays = await self._box(spec)
        return Running(Transport(uuid.uuid4().hex, image, image, box.open, box.check, overlays), box.end)

    async def _box(self, spec: SandboxSpec) -> tuple["Box", Overlays]:
        place = _workplace()
        janitor = await Janitor.hire(self._settings.deadline_seconds + 5, CLEAN_UP, str(place))
        try:
            options, overlays = await asyncio.to_thread(self._prepare, spec, place)
            if spec.mount:
                (place / "mount").mkdir()
                filler = [self._program, *BARE, "--bind", str(place / "mount"), VOLUME]
                await fill(self._store, spec.mount, lambda argv: ProcessChannel.open([*filler, *argv], ENVIRONMENT))
                options += ["--ro-bind", str(place / "mount"), spec.mount.path]
            first = _ulimits(limits_of(spec, self._settings)) + FIRST_PROCESS
            with (place / "info").open("w") as info:
                process = await asyncio.create_subprocess_exec(
                    *(self._program, *options, "--info-fd", str(info.fileno())),
                    *("env", "--default-signal", "bash", "-c", first),  # under nohup, ours are ignored
                    stdin=PIPE,
                    stdout=DEVNULL,
                    stderr=PIPE,
                    pass_fds=[info.fileno()],
                    env=ENVIRONMENT,
                    start_new_session=True,
                )
        except BaseException:
            await janitor.clean_up()
            raise
        box = Box(process, place / "door", janitor, self._settings.deadline_seconds)
        if spec.network and self._slirp:
            try:
                await (await box.open(["true"])).close()  # its namespaces are complete once it answers
                box.slirp = await Slirp.connect(self._slirp, json.loads((place / "info").read_text())["child-pid"])
            except BaseException:
                await box.end()
                raise
        return box, overlays

    def _prepare(self, spec: SandboxSpec, place: Path) -> tuple[list[str], Overlays]:
        root, state, door = place / "root", place / "state", place / "door"
        state.mkdir()
        door.mkdir()
        lent, uppers = lay_out(root), {}
        options = [*CONFINEMENT, "--as-pid-1", "--hostname", "sandbox", "--bind", str(root), "/"]
        for number, folder in enumerate(lent):
            if self._writable:
                options += _overlay(folder, place / str(number), folder)
                uppers[folder] = place / str(number) / "upper"
            else:
                options += ["--ro-bind", folder, folder]
        for folder in private_folders(lent, place):
            options += ["--tmpfs", folder, "--remount-ro", folder]
        options += ["--proc", "/proc", "--dev", "/dev", "--bind", str(state), STATE, "--ro-bind", str(door), DOOR]
        if spec.runner:
            options += ["--ro-bind", str(cached_bundle()), RUNNER]
        if spec.network and self._slirp:
            use_resolver(root)
        elif spec.network:
            options.append("--share-net")
        return [*options, "--chdir", WORKSPACE], Overlays(lent, uppers)


class Box:
    def __init__(self, process: asyncio.subprocess.Process, door: Path, janitor: Janitor, deadline: int) -> None:
        self._process, self._door, self._janitor = process, door, janitor
        self.slirp: Slirp | None = None
        self._killed = self._answered = False
        self._ended = asyncio.ensure_future(self._last_words())
        self._deadline = asyncio.get_running_loop().call_later(deadline, self._kill)

    async def open(self, argv: Sequence[str]) -> Channel:
        """Through two FIFOs in a folder that the sandbox cannot write. Their names go as soon as both ends are open."""
        await self.check()
        loop, name = asyncio.get_running_loop(), uuid.uuid4().hex
        inward, outward = self._door / f"{name}.in", self._door / f"{name}.out"
        with ExitStack() as stack:
            for fifo in (inward, outward):
                os.mkfifo(fifo)
                stack.callback(fifo.unlink, missing_ok=True)
            stack.callback(os.close, os.open(inward, os.O_RDWR))
            reader = asyncio.StreamReader(CHUNK_BYTES)
            source = os.fdopen(os.open(outward, os.O_RDONLY | os.O_NONBLOCK), "rb", 0)
            reading, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), source)
            try:
                start = f"{{ echo; exec {shlex.join(argv)}; }} <{DOOR}/{name}.in >{DOOR}/{name}.out 2>/dev/null &\0"
                assert self._process.stdin
                self._process.stdin.write(encode(start))
                started = asyncio.ensure_future(reader.read(1))
                stack.callback(started.cancel)
                await asyncio.wait([started, self._ended], timeout=30, return_when=asyncio.FIRST_COMPLETED)
                await self.check()
                if not started.done():
                    raise StreamCut("the sandbox started nothing")
                self._answered = True
                sink = os.fdopen(os.open(inward, os.O_WRONLY | os.O_NONBLOCK), "wb", 0)
                writing, flow = await loop.connect_write_pipe(
                    lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sink
                )
            except BaseException:
                reading.close()
                raise

        async def end() -> None:
            reading.close()

        return PipeChannel(reader, asyncio.StreamWriter(writing, flow, None, loop), end)

    async def check(self) -> None:
        if self._killed:
            raise SandboxLost("SandboxGone", "the sandbox was removed, or reached its deadline")
        if self._ended.done():
            if not self._answered and (said := self._ended.result()).startswith("bwrap:"):
                raise SetupError("NoSandbox", f"bubblewrap cannot make a sandbox here: {said}")
            status = self._process.returncode or 0
            # Nothing inside can signal bubblewrap, or send SIGKILL to the first process.
            if status < 0 or status == KILLED:
                raise SandboxLost("SandboxGone", f"the sandbox was killed from outside, with status {status}")
            raise SandboxBroken("SandboxKilled", f"the sandbox's first process ended with status {status}")

    async def end(self) -> None:
        self._deadline.cancel()
        self._kill()
        await self._ended
        if self.slirp:
            await self.slirp.end()
        await self._janitor.clean_up()

    def _kill(self) -> None:
        self._killed = True
        with suppress(ProcessLookupError):
            self._process.kill()

    async def _last_words(self) -> str:
        assert self._process.stderr and self._process.stdin
        said = await self._process.stderr.read(1000)
        await self._process.wait()
        self._process.stdin.close()
        return said.decode(errors="replace").strip()
