"""A store in a folder or on a volume."""

import hashlib
import uuid
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore

from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.store.base import Store, blob_path, damaged_blob, missing_blob

CHUNK_BYTES = 2**20


@contextmanager
def _store_faults() -> Iterator[None]:
    try:
        yield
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
        with _store_faults(), suppress(FileNotFoundError):
            return bytes(await (await self._objects.get_async(path)).bytes_async())
        return None

    async def put(self, path: str, data: bytes) -> None:
        with _store_faults():
            await self._objects.put_async(path, data)

    async def create(self, path: str, data: bytes) -> bytes:
        """Write only if the path is free, and return what it holds afterwards."""
        with _store_faults(), suppress(AlreadyExistsError):
            await self._objects.put_async(path, data, mode="create", use_multipart=False)
            return data
        return await self.get(path) or b""

    async def paths(self, prefix: str) -> list[str]:
        with _store_faults():
            return sorted(
                [entry["path"] async for batch in self._objects.list(prefix, chunk_size=1000) for entry in batch]
            )

    async def put_stream(self, chunks: AsyncIterable[bytes]) -> str:
        """Store a blob of any size in flat memory. If `chunks` raises, nothing is kept."""
        hasher, upload = hashlib.sha256(), f"uploads/{uuid.uuid4().hex}"
        faults: list[Exception] = []

        async def hashed() -> AsyncIterator[bytes]:
            try:
                async for chunk in chunks:
                    hasher.update(chunk)
                    yield chunk
            except Exception as fault:  # obstore would turn it into one of its own
                faults.append(fault)

        with _store_faults():
            await self._objects.put_async(upload, hashed())
            if faults:
                await self._objects.delete_async(upload)
                raise faults[0]
            digest = f"sha256:{hasher.hexdigest()}"
            await self._objects.rename_async(upload, blob_path(digest))
        return digest

    async def get_stream(self, digest: str) -> AsyncIterator[bytes]:
        """A blob in chunks. Damage is found only at the end, so act on the content only after that."""
        hasher = hashlib.sha256()
        with _store_faults():
            try:
                blob = await self._objects.get_async(blob_path(digest))
            except FileNotFoundError:
                raise missing_blob(digest) from None
            async for chunk in blob.stream(min_chunk_size=CHUNK_BYTES):
                hasher.update(chunk)
                yield bytes(chunk)
        if f"sha256:{hasher.hexdigest()}" != digest:
            raise damaged_blob(digest)
