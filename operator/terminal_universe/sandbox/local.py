"""What the launchers on this machine share. Their sandboxes end with this process, however it ends."""

import asyncio
import tempfile
from abc import abstractmethod
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.sandbox.base import BaseLauncher, Key, key_of
from terminal_universe.sandbox.protocol import SandboxLost, SandboxSpec
from terminal_universe.sandbox.transport import CHUNK_BYTES, PipeChannel, StreamCut, Transport
from terminal_universe.store.folder import FolderStore

ENGINE_FAULT = 125
ELSEWHERE = tempfile.gettempdir()
"""Podman leaves a file named `oom` in the folder that it was started from."""


async def run_program(*argv: str, seconds: float) -> tuple[bool, str]:
    """True and its stdout if it succeeded in time, or False and why not."""
    try:
        process = await asyncio.create_subprocess_exec(*argv, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, cwd=ELSEWHERE)
    except OSError as error:
        return False, f"{argv[0]}: {error.strerror}"
    try:
        output, errors = await asyncio.wait_for(process.communicate(), seconds)
    except TimeoutError:
        return False, f"{argv[0]} did not finish in {seconds:g} seconds"
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return process.returncode == 0, (errors if process.returncode else output).decode(errors="replace").strip()


class ProcessChannel(PipeChannel):
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        super().__init__(process.stdout, process.stdin, self._kill)
        self._process = process
        self._reading = asyncio.Lock()  # it may be closed while a request waits on it

    @classmethod
    async def open(cls, argv: Sequence[str], environment: Mapping[str, str] | None = None) -> "ProcessChannel":
        return cls(
            await asyncio.create_subprocess_exec(
                *argv,
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                limit=CHUNK_BYTES,
                env=environment,
                cwd=ELSEWHERE,
                start_new_session=True,
            )
        )

    async def receive(self) -> bytes:
        async with self._reading:
            data = await super().receive()
        if not data and ((status := await self._process.wait()) < 0 or status == ENGINE_FAULT):
            raise StreamCut("the launcher's own program ended before the process did")
        return data

    async def _kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        async with self._reading:
            while await super().receive():
                pass
        await self._process.wait()


class Janitor:
    """Runs a command when asked to, when this process dies, or at the deadline. Ctrl-C does not reach it."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def hire(cls, deadline_seconds: int, script: str, *arguments: str) -> "Janitor":
        argv = ["bash", "-c", f"read -r -t {deadline_seconds}; {script}", "janitor", *arguments]
        return cls(
            await asyncio.create_subprocess_exec(
                *argv, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
            )
        )

    async def clean_up(self) -> None:
        await self._process.communicate(b"\n")


@dataclass(frozen=True)
class Running:
    transport: Transport
    end: Callable[[], Awaitable[None]]


class LocalLauncher(BaseLauncher):
    def __init__(self, settings: SandboxSettings, store: FolderStore) -> None:
        super().__init__(settings, store)
        self._running: dict[Key, Running] = {}
        self._ending: set[asyncio.Future[None]] = set()

    @abstractmethod
    async def _launch(self, spec: SandboxSpec) -> Running: ...

    async def _create(self, spec: SandboxSpec) -> Transport:
        await self._destroy(key_of(spec))

        async def launch() -> Transport:
            running = self._running[key_of(spec)] = await self._launch(spec)
            return running.transport

        launching = asyncio.ensure_future(launch())
        try:
            return await asyncio.shield(launching)
        except asyncio.CancelledError:  # a launch that is cut short can leave a process that nothing will end
            await asyncio.gather(launching, return_exceptions=True)
            await self._destroy(key_of(spec))
            raise

    async def _find(self, spec: SandboxSpec, identity: str) -> Transport:
        running = self._running.get(key_of(spec))
        if running is None or running.transport.identity != identity:
            raise SandboxLost("SandboxGone", f"the sandbox {spec.name} has ended")
        return running.transport

    async def _destroy(self, key: Key) -> None:
        if running := self._running.pop(key, None):
            ending = asyncio.ensure_future(running.end())
            self._ending.add(ending)
            ending.add_done_callback(self._ending.discard)
            await asyncio.sleep(0)

    async def close(self) -> None:
        await super().close()
        for key in list(self._running):
            await self._destroy(key)
        await asyncio.gather(*self._ending)
