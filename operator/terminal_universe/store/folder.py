"""A store in a folder or on a volume."""

import asyncio
import hashlib
import uuid
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore

from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.store.base import Store, blob_path, damaged_blob, missing_blob

CHUNK_BYTES = 2**20
P = ParamSpec("P")
T = TypeVar("T")


async def _call(operation: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """In a thread, because obstore's own async calls can abort the interpreter as it exits."""
    try:
        return await asyncio.to_thread(operation, *arguments, **options)
    except AlreadyExistsError:
        raise
    except (BaseError, PermissionError) as error:
        raise InfrastructureError("StoreUnavailable", f"the store failed: {str(error).splitlines()[0]}") from error


class FolderStore(Store):
    """Every write is atomic: a reader sees all of it or none."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError("StoreUnavailable", f"cannot keep a store in {folder}: {error.strerror}") from error
        self._objects = LocalStore(folder.resolve())

    async def get(self, path: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return await _call(lambda: bytes(self._objects.get(path).bytes()))
        return None

    async def put(self, path: str, data: bytes) -> None:
        await _call(self._objects.put, path, data)

    async def create(self, path: str, data: bytes) -> bytes:
        """Write only if the path is free, and return what it holds afterwards."""
        with suppress(AlreadyExistsError):
            await _call(self._objects.put, path, data, mode="create", use_multipart=False)
            return data
        return await self.get(path) or b""

    async def paths(self, prefix: str) -> list[str]:
        listing = self._objects.list(prefix, chunk_size=1000)
        return await _call(lambda: sorted(entry["path"] for batch in listing for entry in batch))

    async def put_stream(self, chunks: AsyncIterable[bytes]) -> str:
        """Store a blob of any size in flat memory. If `chunks` raises, nothing is kept."""
        hasher, upload = hashlib.sha256(), f"uploads/{uuid.uuid4().hex}"
        writer = obstore.open_writer(self._objects, upload, max_concurrency=2)
        try:
            async for chunk in chunks:
                hasher.update(chunk)
                await _call(writer.write, chunk)
        except Exception:
            await _call(writer.close)
            await _call(self._objects.delete, upload)
            raise
        digest = f"sha256:{hasher.hexdigest()}"
        await _call(writer.close)
        await _call(self._objects.rename, upload, blob_path(digest))
        return digest

    async def get_stream(self, digest: str) -> AsyncIterator[bytes]:
        """A blob in chunks. Damage is found only at the end, so act on the content only after that."""
        hasher = hashlib.sha256()
        try:
            chunks = await _call(lambda: iter(self._objects.get(blob_path(digest)).stream(min_chunk_size=CHUNK_BYTES)))
        except FileNotFoundError:
            raise missing_blob(digest) from None
        while chunk := await _call(lambda: bytes(next(chunks, b""))):
            hasher.update(chunk)
            yield chunk
        if f"sha256:{hasher.hexdigest()}" != digest:
            raise damaged_blob(digest)
