"""A process in a pod, as a stream of bytes (the v5 exec protocol). An end without a status is never a success."""

import asyncio
import json
import re
from collections.abc import Sequence
from typing import Self

import aiohttp

from terminal_universe.kube.client import ApiError, Json, Kube

STDIN, STDOUT, STATUS = b"\0", b"\1", b"\3"
FRAME_BYTES = 2**20
"""A far larger frame ends the stream silently."""
FRAMES_AHEAD = 32
CLOSE_SECONDS = 1
CANNOT_START = re.compile("executable file not found|no such file or directory|exec format error|permission denied")


class ExecStream:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._frames: asyncio.Queue[bytes] = asyncio.Queue(FRAMES_AHEAD)
        self._status: Json | None = None
        self._drained = False
        self._reading = asyncio.create_task(self._read())  # pings are answered only while something reads

    @classmethod
    async def open(cls, kube: Kube, namespace: str, pod: str, container: str, argv: Sequence[str]) -> Self:
        query = [("container", container), ("stdin", "1"), ("stdout", "1"), *(("command", word) for word in argv)]
        return cls(await kube.websocket(f"/api/v1/namespaces/{namespace}/pods/{pod}/exec", query, "v5.channel.k8s.io"))

    async def send(self, data: bytes) -> None:
        try:
            for start in range(0, len(data), FRAME_BYTES):
                await self._socket.send_bytes(STDIN + data[start : start + FRAME_BYTES])
        except (aiohttp.ClientError, OSError) as error:
            raise ApiError(0, f"the stream to a pod was cut: {error}") from error

    async def receive(self) -> bytes:
        """The next bytes of stdout, or b"" if the process has ended or could not be started."""
        if not self._drained and (frame := await self._frames.get()):
            return frame
        self._drained = True
        if self._status is None:
            raise ApiError(0, "the stream to a pod ended without a status")
        message = self._status.get("message", "")
        exited = self._status.get("status") == "Success" or self._status.get("reason") == "NonZeroExitCode"
        if exited or ("exec" in message and "dial" not in message and CANNOT_START.search(message)):
            return b""
        raise ApiError(0, f"a process in a pod could not be run: {message}")

    async def close(self) -> None:
        self._reading.cancel()
        await asyncio.wait([self._reading])
        self._drained, self._status = True, None
        if self._frames.empty():
            self._frames.put_nowait(b"")  # wakes whoever waits in `receive`
        closing = asyncio.create_task(self._socket.close())
        await asyncio.wait([closing], timeout=CLOSE_SECONDS)
        closing.cancel()  # which drops the connection, if the other end never answered

    async def _read(self) -> None:
        try:
            async for message in self._socket:
                if message.type is not aiohttp.WSMsgType.BINARY:
                    break
                channel, data = message.data[:1], message.data[1:]
                if channel == STDOUT and data:
                    await self._frames.put(data)
                elif channel == STATUS and data:
                    self._status = json.loads(data)
        except (aiohttp.ClientError, OSError, ValueError):
            pass  # the missing status tells
        await self._frames.put(b"")
