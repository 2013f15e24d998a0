"""Restoring a snapshot. Its layers are merged here into one archive, so that no layer's tools unpack the next."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from terminal_universe.sandbox.archive import BLOCK, Entry, ancestors, archived_size, checked, header_of, unfit
from terminal_universe.sandbox.link import Exchange, call, encode
from terminal_universe.sandbox.protocol import SandboxBroken
from terminal_universe.sandbox.saving import BULK_SILENCE_SECONDS, outermost
from terminal_universe.sandbox.snapshots import Contents, Index, Snapshot, load_index, load_snapshot
from terminal_universe.sandbox.transport import CHUNK_BYTES
from terminal_universe.store.folder import FolderStore


@dataclass(frozen=True)
class Plan:
    layers: list[list[tuple[int, Entry | None]]]
    """Oldest first. For each stored entry, the size of its content, and what to write, if anything."""
    deletions: bytes
    folders: bytes
    """The base's folders that the restore passes through. The sandbox refuses if one is a link."""
    archive_bytes: int


def plan_of(indexes: list[Index], wanted: Callable[[Entry], bool]) -> Plan:
    """Takes the newest layer first. Nothing is written below a link, so a path means the place that it names."""
    deleted: set[str] = set()
    written: dict[str, Entry] = {}
    layers = []
    for index in indexes:
        kept = {
            entry.path
            for entry in index.entries
            if wanted(entry) and entry.path not in written and not (deleted and _within(entry.path, deleted))
        }
        layer = _relinked(index.entries, kept)
        layers.append(layer)
        for _, entry in layer:
            if entry and written.setdefault(checked(entry.path), entry) is not entry:
                raise unfit(f"it holds {entry.path[:200]!r} twice")
        deleted.update(map(checked, index.deleted))
    deletions = outermost(deleted)
    filled = _folders_above(list(written))
    for folder in filled:
        if folder in written and written[folder].kind != "folder":
            raise unfit(f"it writes below {folder[:200]!r}, which is no folder")
    folders = [folder for folder in filled | _folders_above(deletions) if not _within(folder, deleted)]
    size = sum(map(archived_size, written.values())) + 2 * BLOCK
    return Plan(layers[::-1], _listed(deletions), _listed(folders), size)


def _within(path: str, tops: set[str]) -> bool:
    return path in tops or not tops.isdisjoint(ancestors(path))


def _folders_above(paths: list[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents.union(*map(ancestors, parents))


def _listed(paths: list[str]) -> bytes:
    return encode("".join(f"{path}\0" for path in paths))


def _relinked(entries: list[Entry], kept: set[str]) -> list[tuple[int, Entry | None]]:
    """If a later layer removed the name under which a file's content is stored, another of its names takes it."""
    heirs: dict[str, str] = {}
    for entry in entries:
        if entry.kind == "hardlink" and entry.path in kept and entry.target not in kept:
            heirs.setdefault(entry.target, entry.path)
    layer: list[tuple[int, Entry | None]] = []
    seen: dict[str, Entry] = {}
    for entry in entries:
        result = entry if entry.path in kept else None
        if entry.kind == "hardlink":
            if entry.target not in seen:
                raise unfit(f"{entry.path[:200]!r} is a hard link to a file that it does not hold")
            target = heirs.get(entry.target, entry.target)
            result = entry._replace(target=target) if result and target != entry.path else None
        else:
            seen[entry.path] = entry
            if entry.path in heirs:
                result = entry._replace(path=heirs[entry.path])
        layer.append((entry.size, result))
    return layer


class Upload:
    def __init__(self, store: FolderStore, digest: str, chain: list[Snapshot], plan: Plan) -> None:
        self._store, self._digest, self._chain, self._plan = store, digest, chain, plan
        self.archive_bytes = plan.archive_bytes

    @classmethod
    async def prepare(
        cls, store: FolderStore, digest: str, newest: Snapshot, wanted: Callable[[Entry], bool]
    ) -> "Upload":
        chain = [newest]
        while parent := chain[-1].parent:
            chain.append(await load_snapshot(store, parent))
        indexes = [await load_index(store, snapshot) for snapshot in chain]
        return cls(store, digest, chain[::-1], await asyncio.to_thread(plan_of, indexes, wanted))

    async def talk(self, exchange: Exchange) -> None:
        exchange.silence_seconds = BULK_SILENCE_SECONDS
        plan = self._plan
        request = call("extract", self._digest, len(plan.deletions), len(plan.folders), plan.archive_bytes)
        await exchange.request(request, plan.deletions, plan.folders)
        async for chunk in self.archive():
            await exchange.send(chunk)
        await exchange.end_payload()
        await exchange.begin_reply()
        status, complaints = await exchange.field(), await exchange.field()
        if status != b"0":
            said = complaints[:300].decode(errors="replace")
            raise SandboxBroken("BadSnapshot", f"the snapshot cannot be restored: {said}")

    async def archive(self) -> AsyncIterator[bytes]:
        batch = bytearray()
        for snapshot, layer in zip(self._chain, self._plan.layers, strict=True):
            contents = Contents(self._store, snapshot)
            for size, entry in layer:
                if entry is None:
                    await contents.skip(size)
                    continue
                batch += header_of(entry)
                async for part in contents.read(size):
                    batch += part
                    if len(batch) >= CHUNK_BYTES:
                        yield bytes(batch)
                        batch.clear()
                batch += bytes(-size % BLOCK)
                if len(batch) >= CHUNK_BYTES:
                    yield bytes(batch)
                    batch.clear()
            await contents.finish()
        yield bytes(batch) + bytes(2 * BLOCK)
