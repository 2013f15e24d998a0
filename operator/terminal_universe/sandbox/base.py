"""What the launchers share: a session over each transport, and the book of those that are open."""

from abc import ABC, abstractmethod

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.sandbox.protocol import SandboxSpec
from terminal_universe.sandbox.session import Session
from terminal_universe.sandbox.transport import Transport
from terminal_universe.store.folder import FolderStore

Key = tuple[str, str]


def key_of(spec: SandboxSpec) -> Key:
    return spec.owner.namespace, spec.name


class BaseLauncher(ABC):
    def __init__(self, settings: SandboxSettings, store: FolderStore) -> None:
        self._settings, self._store = settings, store
        self._sessions: dict[Key, Session] = {}

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    async def _create(self, spec: SandboxSpec) -> Transport:
        """Start a sandbox, replacing any of that name."""

    @abstractmethod
    async def _find(self, spec: SandboxSpec, identity: str) -> Transport: ...

    @abstractmethod
    async def _destroy(self, key: Key) -> None: ...

    async def start(self, spec: SandboxSpec) -> Session:
        await self._let_go(key_of(spec))
        try:
            return await self._open(await self._create(spec), spec, fresh=True)
        except Exception:
            await self.remove(spec)
            raise

    async def attach(self, spec: SandboxSpec, identity: str) -> Session:
        transport = await self._find(spec, identity)
        await self._let_go(key_of(spec))
        return await self._open(transport, spec, fresh=False)

    async def remove(self, spec: SandboxSpec) -> None:
        await self._let_go(key_of(spec))
        await self._destroy(key_of(spec))

    async def close(self) -> None:
        for key in list(self._sessions):
            await self._let_go(key)

    async def _open(self, transport: Transport, spec: SandboxSpec, *, fresh: bool) -> Session:
        session = self._sessions[key_of(spec)] = Session(transport, spec, self._settings, self._store, fresh=fresh)
        await session.link.ping()
        return session

    async def _let_go(self, key: Key) -> None:
        if session := self._sessions.pop(key, None):
            await session.link.drop()
