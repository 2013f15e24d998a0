"""A pod's loopback port, reached through the API server."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

import aiohttp

from terminal_universe.kube.client import ApiError, Kube

DATA = b"\x00"
PORT_BYTES = 2
CHUNK_BYTES = 2**16


@asynccontextmanager
async def forward(kube: Kube, namespace: str, pod: str, port: int) -> AsyncIterator[str]:
    """Yields a Unix socket's path. Unlike a TCP port, it is closed to the machine's other users."""

    async def connect() -> aiohttp.ClientWebSocketResponse:
        path = f"/api/v1/namespaces/{namespace}/pods/{pod}/portforward"
        return await kube.websocket(path, {"ports": str(port)}, "v4.channel.k8s.io")

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # The client learns of any fault here from its connection's closing.
        with suppress(ApiError, ConnectionError), closing(writer):
            async with await connect() as remote:
                pumps = [
                    asyncio.create_task(_upstream(reader, remote)),
                    asyncio.create_task(_downstream(remote, writer)),
                ]
                try:
                    await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for pump in pumps:
                        pump.cancel()
                    await asyncio.gather(*pumps, return_exceptions=True)

    await (await connect()).close()  # so that a lack of rights is reported as such
    with tempfile.TemporaryDirectory() as folder:
        server = await asyncio.start_unix_server(relay, f"{folder}/socket")
        with closing(server):
            yield f"{folder}/socket"


async def _upstream(reader: asyncio.StreamReader, remote: aiohttp.ClientWebSocketResponse) -> None:
    while chunk := await reader.read(CHUNK_BYTES):
        await remote.send_bytes(DATA + chunk)


async def _downstream(remote: aiohttp.ClientWebSocketResponse, writer: asyncio.StreamWriter) -> None:
    skip = PORT_BYTES  # each channel opens with the port's number
    async for message in remote:
        if message.type == aiohttp.WSMsgType.BINARY and message.data.startswith(DATA):
            writer.write(message.data[1 + skip :])
            skip = 0
            await writer.drain()
