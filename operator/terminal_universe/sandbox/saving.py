"""Taking a snapshot: from two listings to a list of changes, and from the sandbox's tar to a stored layer."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.sandbox.archive import Entry, TarReader, ancestors, checked, decode, is_outside, unfit
from terminal_universe.sandbox.link import Exchange, call, encode
from terminal_universe.sandbox.network import Network
from terminal_universe.sandbox.protocol import SandboxBroken
from terminal_universe.sandbox.snapshots import Index, zstd
from terminal_universe.sandbox.transport import CHUNK_BYTES
from terminal_universe.store.folder import FolderStore

BULK_SILENCE_SECONDS = 300
LINE = re.compile(rb"([dfw]) (\d{1,20}) [^/]*(/.*)", re.DOTALL)


@dataclass(frozen=True)
class Changes:
    written: list[str]
    deleted: set[str]


def too_large(settings: SandboxSettings) -> SandboxBroken:
    limits = f"{settings.snapshot_files} files or {settings.snapshot_bytes} bytes"
    return SandboxBroken("SnapshotTooLarge", f"the sandbox's changes pass a snapshot's limit of {limits}")


def outermost(paths: set[str]) -> list[str]:
    return sorted(path for path in paths if paths.isdisjoint(ancestors(path)))


def changes_between(gone: Iterable[bytes], new: Iterable[bytes], settings: SandboxSettings) -> Changes:
    """From the lines that only the first listing has, and those that only the second has."""
    before = {path: kind for kind, _, path in _parsed(gone) if kind != b"w"}
    after, deleted, largest = {}, set(), 0
    for kind, size, path in _parsed(new):
        if kind == b"w":
            deleted.add(path)
        else:
            after[path], largest = kind, max(largest, size)
    # Sizes are summed as the archive arrives, where a file with several names counts once.
    if len(after) > settings.snapshot_files or largest > settings.snapshot_bytes:
        raise too_large(settings)
    deleted |= {path for path, kind in before.items() if after.get(path) != kind}
    # tar finishes a folder when it leaves it, so a folder's children must follow it directly.
    return Changes(sorted(after, key=lambda path: path.replace("/", "\0")), deleted)


def _parsed(lines: Iterable[bytes]) -> Iterable[tuple[bytes, int, str]]:
    for line in lines:
        if not (match := LINE.fullmatch(line)):
            raise unfit("the sandbox's listing of its files makes no sense")
        if not is_outside(path := decode(match[3])):
            yield match[1], int(match[2]), checked(path)


class Download:
    """One try at fetching the changed files."""

    def __init__(self, changes: Changes, settings: SandboxSettings, network: Network, store: FolderStore) -> None:
        self._changes, self._settings, self._network, self._store = changes, settings, network, store
        self._awaited = set(changes.written)
        self._entries: list[Entry] = []
        self._regular: set[str] = set()
        self._size = 0
        self._reader = TarReader(self._admit)
        self._compressor = zstd.ZstdCompressor()
        self._held = b""

    async def talk(self, exchange: Exchange) -> tuple[Index, str]:
        """The layer's index, and the digest of its contents."""
        names = await asyncio.to_thread(lambda: encode("".join(f"{path[1:]}\0" for path in self._changes.written)))
        exchange.silence_seconds = BULK_SILENCE_SECONDS
        await exchange.request(call("archive", len(names)), names)
        await exchange.begin_reply()
        contents = await self._store.put_stream(self._compressed(exchange))
        return await asyncio.to_thread(self._index), contents

    async def _compressed(self, exchange: Exchange) -> AsyncIterator[bytes]:
        batch = bytearray()
        async for chunk in exchange.long_field():
            batch += chunk
            if len(batch) >= CHUNK_BYTES:
                yield await asyncio.to_thread(self._pack, bytes(batch), last=False)
                batch.clear()
        status, complaints = await exchange.field(), await exchange.field()
        # tar ends with 1 if a file changed while it was read. One that vanished is deleted; one it cannot read is lost.
        if status not in {b"0", b"1"} or b"Permission denied" in complaints or b"too long" in complaints:
            said = self._network.mask(complaints)[:300].decode(errors="replace")
            raise SandboxBroken("ToolsDestroyed", f"tar could not archive the sandbox's files: {said or 'it failed'}")
        yield await asyncio.to_thread(self._pack, bytes(batch), last=True)
        if not self._reader.ended:
            raise unfit("its archive is cut short")

    def _pack(self, chunk: bytes, *, last: bool) -> bytes:
        data = self._network.mask(self._held + self._reader.feed(chunk))
        cut = len(data) if last else max(0, len(data) - self._network.longest_secret)
        self._held = data[cut:]  # a credential may go on in the next chunk
        return self._compressor.compress(data[:cut]) + (self._compressor.flush() if last else b"")

    def _admit(self, entry: Entry) -> None:
        if entry.path not in self._awaited:
            raise unfit(f"it holds {entry.path[:200]!r}, which was not asked for")
        if entry.kind == "hardlink" and entry.target not in self._regular:
            raise unfit(f"{entry.path[:200]!r} is a hard link to a file that it does not hold")
        self._size += entry.size
        if self._size > self._settings.snapshot_bytes:
            raise too_large(self._settings)
        self._awaited.remove(entry.path)
        if entry.kind != "folder":
            self._regular.add(entry.path)
        if self._network.longest_secret:
            entry = entry._replace(path=self._masked(entry.path), target=self._masked(entry.target))
        self._entries.append(entry)

    def _masked(self, name: str) -> str:
        return decode(self._network.mask(encode(name)))

    def _index(self) -> Index:
        deleted = outermost(self._changes.deleted | self._awaited)
        return Index([self._masked(path) for path in deleted], self._entries)
