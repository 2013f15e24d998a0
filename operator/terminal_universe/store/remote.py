"""The operator's store, over HTTP."""

import json

import aiohttp

from terminal_universe.errors import InfrastructureError
from terminal_universe.store.base import Store

TRIES = 3


class RemoteStore(Store):
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session

    async def get(self, path: str) -> bytes | None:
        return await self._request("GET", path)

    async def put(self, path: str, data: bytes) -> None:
        await self._request("PUT", path, data)

    async def paths(self, prefix: str) -> list[str]:
        paths: list[str] = json.loads(await self._request("GET", f"{prefix}?list") or b"[]")
        return paths

    async def _request(self, method: str, path: str, data: bytes | None = None) -> bytes | None:
        for _ in range(TRIES):
            try:
                async with self._session.request(method, f"http://store/{path}", data=data) as response:
                    if response.ok or response.status == 404:
                        return await response.read() if response.ok else None
                    cause = await response.text()
            except (aiohttp.ClientError, TimeoutError) as error:
                cause = str(error) or "it timed out"
        raise InfrastructureError("StoreUnavailable", f"the operator's store failed: {cause}")
