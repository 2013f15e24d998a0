"""The held stream to a sandbox's server: framing, and reconnecting to the same sandbox when it is cut."""

import asyncio
import re
import secrets
import shlex
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cache
from importlib.resources import files
from typing import TypeVar

from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.sandbox.protocol import SandboxBroken, SandboxLost, SandboxSpec
from terminal_universe.sandbox.transport import CHUNK_BYTES, Channel, StreamCut, Transport, mount_path, working_folders

T = TypeVar("T")

SILENCE_SECONDS = 45
"""The server speaks every 5 seconds while a job runs."""
GREETING_SECONDS = 20
RECONNECT_SECONDS = 120
"""Long enough for an API server to restart."""
VERDICT_SECONDS = 8
"""How long a platform may take to say why a sandbox ended, before its content is blamed."""
CUTS_PER_REQUEST = 20
NOISE_BYTES = 2**20


class ServerEnded(StreamCut):
    """The process ended or spoke nonsense, on a stream that was sound."""


@cache
def inside(name: str) -> str:
    return (files(__package__) / "inside" / f"{name}.sh").read_text()


def encode(text: str) -> bytes:
    """A file name's escaped bytes are restored. Other lone surrogates, which models do emit, are replaced."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text).encode(errors="surrogateescape")


def call(*words: object) -> str:
    return shlex.join(map(str, words))


class Exchange:
    """One request and its reply."""

    def __init__(self, channel: Channel) -> None:
        self.silence_seconds: float | None = SILENCE_SECONDS
        self._channel = channel
        self._token = secrets.token_hex(12).encode()
        self._buffer = b""

    async def request(self, text: str, *payloads: bytes) -> None:
        body = encode(text)
        await self.send(b"%s %d\n%s" % (self._token, len(body), body))
        for payload in payloads:
            await self.send(payload)
            await self.end_payload()

    async def send(self, data: bytes) -> None:
        for start in range(0, len(data), CHUNK_BYTES):
            async with asyncio.timeout(self.silence_seconds):
                await self._channel.send(data[start : start + CHUNK_BYTES])

    async def end_payload(self) -> None:
        await self.send(self._token + b"\n")

    async def begin_reply(self) -> None:
        await self.field(NOISE_BYTES)

    async def field(self, max_bytes: int = 2**17) -> bytes:
        if (end := self._buffer.find(self._token)) >= 0:
            found, self._buffer = self._buffer[:end], self._buffer[end + len(self._token) :]
            return found
        data = bytearray()
        async for chunk in self.long_field():
            data += chunk
            if len(data) > max_bytes:
                raise ServerEnded("the sandbox sent more than it was asked for")
        return bytes(data)

    async def long_field(self) -> AsyncIterator[bytes]:
        while (end := self._buffer.find(self._token)) < 0:
            ready, self._buffer = self._buffer[: -len(self._token)], self._buffer[-len(self._token) :]
            if ready:
                yield ready
            async with asyncio.timeout(self.silence_seconds):
                chunk = await self._channel.receive()
            if not chunk:
                raise ServerEnded("the sandbox's bash ended")
            self._buffer += chunk
        ready, self._buffer = self._buffer[:end], self._buffer[end + len(self._token) :]
        yield ready


class Link:
    def __init__(self, transport: Transport, setup: str, spec: SandboxSpec, *, fresh: bool) -> None:
        self.unusable: set[str] = set()
        """The working folders that hold nothing, and that the image's user cannot write."""
        self._mount_path, self._working_folders = mount_path(spec), working_folders(spec)
        self._transport, self._setup, self._fresh = transport, setup, fresh
        self._channel: Channel | None = None
        self._turn = asyncio.Lock()

    async def exchange(self, talk: Callable[[Exchange], Awaitable[T]]) -> T:
        """Requests take turns. `talk` is repeated on a new stream if this one is cut, so it must be safe to repeat."""
        async with self._turn:
            for _ in range(CUTS_PER_REQUEST):
                self._channel = self._channel or await self._connect()
                try:
                    return await talk(Exchange(self._channel))
                except BaseException as error:
                    await self.drop()
                    if not _is_cut(error):
                        raise
                    fault = error
            await self._transport.check()
            raise self._ruined(fault) if isinstance(fault, ServerEnded) else _unreachable(fault)

    async def ping(self) -> None:
        async def talk(exchange: Exchange) -> None:
            await exchange.request("ping")
            await exchange.begin_reply()

        await self.exchange(talk)

    async def drop(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            await channel.close()

    async def _connect(self) -> Channel:
        began, pause, ended_since = time.monotonic(), 0.05, None
        while True:
            try:
                if not self._fresh or pause > 0.05:
                    await self._transport.check()
                return await self._greet()
            except (InfrastructureError, TimeoutError) as error:
                if not _is_cut(error):
                    raise
                now = time.monotonic()
                ended_since = (ended_since or now) if isinstance(error, ServerEnded) else None
                if ended_since and now - ended_since > VERDICT_SECONDS:
                    await self._transport.check()
                    raise self._ruined(error) from error
                if now - began > RECONNECT_SECONDS:
                    raise _unreachable(error) from error
            await asyncio.sleep(pause)
            pause = min(pause * 2, 1)

    async def _greet(self) -> Channel:
        program = encode("".join(map(inside, ["capture", "jobs", "network", "server"])))
        turn = "first" if self._fresh else "again"
        hello = call("hello", self._transport.identity, turn, inside("shell"), self._mount_path, *self._working_folders)
        channel = await self._transport.open(["bash", "-c", f'LC_ALL=C IFS= read -rN{len(program)} tu; eval "$tu"'])
        try:
            exchange = Exchange(channel)
            try:
                async with asyncio.timeout(SILENCE_SECONDS if self._fresh else GREETING_SECONDS):
                    await exchange.send(program)
                    await exchange.request(self._setup + hello)
                    await exchange.begin_reply()
                    identity, missing, unusable = [(await exchange.field()).decode(errors="replace") for _ in range(3)]
            except TimeoutError:
                if self._fresh:
                    raise
                await self._reach_runtime()
                raise ServerEnded("its bash does not answer") from None
            if missing:
                raise SetupError("ImageUnfit", f"{self._transport.image} lacks tools that a sandbox needs:{missing}")
            if identity != self._transport.identity:
                await self._transport.check()
                raise self._ruined(ServerEnded("its state in /.tu is gone or cannot be written"))
        except BaseException:
            await channel.close()
            raise
        self.unusable, self._fresh = set(unusable.splitlines()).intersection(self._working_folders), False
        return channel

    async def _reach_runtime(self) -> None:
        """Asks for a program that is not there. The refusal comes from outside, so the sandbox cannot mute it."""
        async with asyncio.timeout(GREETING_SECONDS):
            channel = await self._transport.open([f"/{secrets.token_hex(12)}"])
            try:
                while await channel.receive():
                    pass
            finally:
                await channel.close()

    def _ruined(self, error: BaseException) -> Exception:
        if self._fresh:
            return SetupError("ImageUnfit", f"{self._transport.image} cannot be a sandbox: {error}")
        return SandboxBroken("ToolsDestroyed", f"the sandbox no longer works: {error}")


def _is_cut(error: BaseException) -> bool:
    if isinstance(error, InfrastructureError):
        return not isinstance(error, SandboxLost) and error.reason in {"SandboxUnreachable", "KubernetesError"}
    return isinstance(error, TimeoutError)


def _unreachable(error: BaseException) -> StreamCut:
    return StreamCut(f"the sandbox cannot be reached: {str(error) or 'it is silent'}")
