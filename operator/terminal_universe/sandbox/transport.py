"""The little that differs between launchers: how to start a process in a sandbox, and how to tell that it is gone."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from terminal_universe.api.resources import Resources
from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import InfrastructureError
from terminal_universe.sandbox.overlays import Overlays
from terminal_universe.sandbox.protocol import PRIVATE, WORKSPACE, SandboxSpec, Stream

STATE = f"{PRIVATE}/state"
CHUNK_BYTES = 2**20
PROCESSES = 4096
# Reaps orphans, and has no child that a command could kill.
FIRST_PROCESS = "trap '' INT HUP; while :; do read -r <> <(:); done"


class StreamCut(InfrastructureError):
    def __init__(self, message: str) -> None:
        super().__init__("SandboxUnreachable", message)


class Channel(Stream, Protocol):
    """`send` and `receive` raise an InfrastructureError if the stream is cut."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Transport:
    identity: str
    image: str
    base: str
    """Names the base's content, which a tag does not."""
    open: Callable[[Sequence[str]], Awaitable[Channel]]
    check: Callable[[], Awaitable[None]]
    """Raises SandboxLost or SandboxBroken if the sandbox has ended."""
    overlays: Overlays | None = None


class PipeChannel:
    """A channel over two local pipes."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, end: Callable[[], Awaitable[None]]
    ) -> None:
        self._reader, self._writer, self._end = reader, writer, end

    async def send(self, data: bytes) -> None:
        try:
            self._writer.write(data)
            await self._writer.drain()
        except ConnectionError as error:
            raise StreamCut("the sandbox stopped reading") from error

    async def receive(self) -> bytes:
        return await self._reader.read(CHUNK_BYTES)

    async def close(self) -> None:
        if not self._writer.transport.is_closing():
            self._writer.transport.abort()
        await self._end()


def mount_path(spec: SandboxSpec) -> str:
    return spec.mount.path if spec.mount else ""


def working_folders(spec: SandboxSpec) -> list[str]:
    """What a runtime makes for root alone if the image lacks it, though the image's user must write there."""
    return sorted({WORKSPACE, mount_path(spec).rpartition("/")[0] or WORKSPACE})


def limits_of(spec: SandboxSpec, settings: SandboxSettings) -> Resources:
    return settings.resources.model_copy(update=spec.resources.model_dump(exclude_none=True, by_alias=False))
