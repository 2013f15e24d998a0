"""Snapshots as they are stored, and how to read one without a sandbox."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from typing import NamedTuple

from terminal_universe.api.base import Digest, Document
from terminal_universe.sandbox.archive import Entry
from terminal_universe.sandbox.transport import CHUNK_BYTES
from terminal_universe.store.base import Store, damaged_blob
from terminal_universe.store.folder import FolderStore

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd


class Snapshot(Document):
    """One layer: what changed over its parent, or over the base."""

    parent: Digest | None
    base: str
    """Names the base's content."""
    image: str
    """The base's pinned reference."""
    index: Digest
    """zstd of JSON: the deleted paths, then the entries."""
    contents: Digest
    """zstd of the regular files' bytes, in the entries' order."""
    files: int
    """Entries of every kind."""
    deletions: int
    size_bytes: int


class Index(NamedTuple):
    deleted: list[str]
    entries: list[Entry]


async def load_snapshot(store: Store, digest: str) -> Snapshot:
    return await store.load(Snapshot, digest)


async def save_index(store: Store, index: Index) -> str:
    return await store.put_blob(await asyncio.to_thread(lambda: zstd.compress(json.dumps(index).encode())))


async def load_index(store: Store, snapshot: Snapshot) -> Index:
    def parse(data: bytes) -> Index:
        deleted, rows = json.loads(zstd.decompress(data))
        return Index(deleted, [Entry(*row) for row in rows])

    return await asyncio.to_thread(parse, await store.get_blob(snapshot.index))


class Contents:
    """Reads a layer's contents from start to end, in flat memory however well they compress."""

    def __init__(self, store: FolderStore, snapshot: Snapshot) -> None:
        self._digest = snapshot.contents
        self._chunks = store.get_stream(snapshot.contents)
        self._decompressor = zstd.ZstdDecompressor()
        self._ready = memoryview(b"")

    async def read(self, size: int) -> AsyncIterator[memoryview]:
        while size:
            if not self._ready:
                self._ready = memoryview(await self._more())
            part, self._ready = self._ready[:size], self._ready[size:]
            size -= len(part)
            yield part

    async def skip(self, size: int) -> None:
        async for _ in self.read(size):
            pass

    async def finish(self) -> None:
        """The store checks the digest at the blob's end."""
        async for _ in self._chunks:
            pass

    async def _more(self) -> bytes:
        try:
            chunk = await anext(self._chunks) if self._decompressor.needs_input else b""
            return await asyncio.to_thread(self._decompressor.decompress, chunk, CHUNK_BYTES)
        except (zstd.ZstdError, EOFError, StopAsyncIteration) as error:
            raise damaged_blob(self._digest) from error


async def changed_files(store: FolderStore, digest: str, *, max_bytes: int) -> AsyncIterator[tuple[str, bytes | None]]:
    """Each regular file of this one layer, under each of its names. Its content is None if above `max_bytes`."""
    snapshot = await load_snapshot(store, digest)
    entries = (await load_index(store, snapshot)).entries
    other_names: dict[str, list[str]] = {}
    for entry in entries:
        if entry.kind == "hardlink":
            other_names.setdefault(entry.target, []).append(entry.path)
    contents = Contents(store, snapshot)
    for entry in entries:
        if entry.kind != "file":
            continue
        content = None
        if entry.size > max_bytes:
            await contents.skip(entry.size)
        else:
            content = b"".join([part async for part in contents.read(entry.size)])
        for path in [entry.path, *other_names.get(entry.path, [])]:
            yield path, content
    await contents.finish()
