"""An append-only log of one attempt at a stage. What it holds is never done again."""

from collections.abc import Awaitable, Callable
from typing import Self, TypeVar

from terminal_universe.api.base import Document
from terminal_universe.errors import InfrastructureError
from terminal_universe.store.base import parse
from terminal_universe.store.folder import FolderStore

JOURNALS = "journals"
Entry = TypeVar("Entry", bound=Document)


class JournalTaken(InfrastructureError):
    def __init__(self, path: str) -> None:
        super().__init__("JournalTaken", f"another writer has already written {path}")


class Journal:
    """Work that uses it must take the same steps each time it is given the same entries."""

    def __init__(self, store: FolderStore, folder: str, attempt: int, length: int = 0) -> None:
        self.attempt = attempt
        self.place = 0
        self._store = store
        self._folder = folder
        self._length = length

    @classmethod
    async def latest(cls, store: FolderStore, key: str, stage: str) -> Self:
        folder = f"{JOURNALS}/{key}/{stage}"
        attempts = [int(path.split("/")[-2]) for path in await store.paths(folder)]
        attempt = max(attempts, default=1)
        return cls(store, folder, attempt, attempts.count(attempt))

    def successor(self) -> "Journal":
        """An empty journal, for starting over."""
        return Journal(self._store, self._folder, self.attempt + 1)

    @property
    def replaying(self) -> bool:
        return self.place < self._length

    async def step(self, kind: type[Entry], produce: Callable[[], Awaitable[Entry]]) -> Entry:
        """The next entry: read back if it is there, and otherwise produced and written before anyone acts on it."""
        return await self.recall(kind) if self.replaying else await self.append(await produce())

    async def recall(self, kind: type[Entry]) -> Entry:
        entry = parse(kind, await self._store.get(self._path) or b"", self._path)
        self.place += 1
        return entry

    async def append(self, entry: Entry) -> Entry:
        data = entry.model_dump_json().encode()
        if await self._store.create(self._path, data) != data:
            raise JournalTaken(self._path)
        self.place += 1
        return entry

    @property
    def _path(self) -> str:
        return f"{self._folder}/{self.attempt}/{self.place:06}.json"
