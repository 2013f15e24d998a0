"""The one implementation of Sandbox, over any launcher's transport."""

import asyncio
import errno
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Literal

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.sandbox.archive import OUTSIDE, ancestors, unfit
from terminal_universe.sandbox.jobs import Job, Outcome
from terminal_universe.sandbox.link import Link, call, inside
from terminal_universe.sandbox.network import Network
from terminal_universe.sandbox.protocol import (
    CommandResult,
    SandboxBroken,
    SandboxLost,
    SandboxSpec,
    ScriptResult,
    Stream,
)
from terminal_universe.sandbox.restoring import Upload
from terminal_universe.sandbox.saving import Download, changes_between, too_large
from terminal_universe.sandbox.snapshots import Snapshot, load_snapshot, save_index
from terminal_universe.sandbox.transport import CHUNK_BYTES, Channel, Transport, mount_path
from terminal_universe.store.folder import FolderStore

NUL_REFUSAL = b"bash: a command cannot hold a NUL byte\n"
STDERR_CAP = (2**15, 2**15)
FILE_SECONDS = 300
SCAN_SECONDS = 1800
LISTING_BYTES_PER_FILE = 512
QUIET_SECONDS = {"mark": 5, "compare": 1}
MOUNT_MOVED = 90
ERRNOS = {os.strerror(code).encode(): code for code in errno.errorcode}


class Session:
    def __init__(
        self, transport: Transport, spec: SandboxSpec, settings: SandboxSettings, store: FolderStore, *, fresh: bool
    ) -> None:
        self._transport, self._settings, self._store = transport, settings, store
        self._network = Network(settings.network)
        self._snapshots, self._fresh = spec.snapshots, fresh
        self._mount_path = mount_path(spec)
        self._marked = False
        self._parent: str | None = None
        self.link = Link(transport, self._network.setup() if spec.network else "", spec, fresh=fresh)

    @property
    def identity(self) -> str:
        return self._transport.identity

    @property
    def image(self) -> str:
        return self._transport.image

    async def run(self, command: str, *, timeout_seconds: float, once: str | None = None) -> CommandResult:
        if "\0" in command:
            return CommandResult(NUL_REFUSAL, 2, 0)
        await self._mark()
        head = self._settings.output_bytes // 2
        caps = [(head, self._settings.output_bytes - head)]
        outcome = await self._job("command", command, b"", caps, timeout_seconds, once)
        return CommandResult(outcome.outputs[0].joined(), outcome.exit_code, outcome.seconds, outcome.died)

    async def script(
        self,
        script: str,
        *arguments: str,
        stdin: bytes = b"",
        timeout_seconds: float = 120,
        max_bytes: int = 2**20,
        once: str | None = None,
    ) -> ScriptResult:
        await self._mark()
        return await self._script(script, arguments, stdin, timeout_seconds, max_bytes, once)

    async def read_file(self, path: str, *, max_bytes: int, once: str | None = None) -> bytes:
        result = await self._file("read", path, b"", max_bytes, once)
        if result.truncated:
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG), path)
        return result.stdout

    async def write_file(self, path: str, data: bytes, *, once: str | None = None) -> None:
        await self._file("write", path, data, 0, once)

    @asynccontextmanager
    async def spawn(self, argv: Sequence[str]) -> AsyncIterator[Stream]:
        await self._mark()
        try:
            channel = await self._transport.open(argv)
        except InfrastructureError:
            await self.link.ping()
            raise
        try:
            yield Spawned(channel, self.link)
        finally:
            await channel.close()

    async def restore(self, snapshot: str) -> None:
        newest = await load_snapshot(self._store, snapshot)
        same_digest = "@sha256:" in self.image and newest.image == self.image
        if newest.base != self._transport.base and not same_digest:
            made_on, here = f"{newest.image} ({newest.base})", f"{self.image} ({self._transport.base})"
            raise SetupError("BaseMismatch", f"the snapshot was made on {made_on}, and cannot be laid over {here}")
        made = {self._mount_path, *ancestors(self._mount_path)}  # by the runtime, so tar may not set their modes
        upload = await Upload.prepare(
            self._store, snapshot, newest, lambda entry: entry.kind != "folder" or entry.path not in made
        )
        await self.link.exchange(upload.talk)
        self._parent, self._marked = snapshot, False
        if self._transport.overlays:
            self._transport.overlays.forget()

    async def snapshot(self) -> str:
        if not self._snapshots:
            raise RuntimeError("a sandbox can be snapshotted only if its spec says so")
        await self._mark()
        noted_parent, *lines = (await self._listing("compare")).removesuffix(b"\0").split(b"\0")
        gone = [line for line in lines if not line.startswith(b"\t")]
        new = [line[1:] for line in lines if line.startswith(b"\t")]
        if overlays := self._transport.overlays:
            gone_there, new_there = await asyncio.to_thread(overlays.compare)
            gone, new = gone + gone_there, new + new_there
        changes = await asyncio.to_thread(changes_between, gone, new, self._settings)
        index, contents = await self.link.exchange(
            lambda exchange: Download(changes, self._settings, self._network, self._store).talk(exchange)
        )
        snapshot = Snapshot(
            parent=self._parent if self._fresh or self._parent else _parent_from(noted_parent),
            base=self._transport.base,
            image=self.image,
            index=await save_index(self._store, index),
            contents=contents,
            files=len(index.entries),
            deletions=len(index.deleted),
            size_bytes=sum(entry.size for entry in index.entries),
        )
        return await self._store.save(snapshot)

    async def _mark(self) -> None:
        """List the files before anything can change them, but no sooner: a restore would call for a second listing."""
        if self._snapshots and not self._marked:
            await self._listing("mark")
            if self._transport.overlays:
                await asyncio.to_thread(self._transport.overlays.mark)
            self._marked = True

    async def _listing(self, action: str) -> bytes:
        overlays = self._transport.overlays
        skipped = [*(path for path in OUTSIDE if path.count("/") == 1), *(overlays.lent if overlays else [])]
        max_bytes = max(self._settings.snapshot_files * LISTING_BYTES_PER_FILE, 2**24)
        text = f"{call('set', '--', action, self._mount_path, *skipped)}; {inside('listing')}"
        job = Job(
            "script", text, b"", [(max_bytes, 0), STDERR_CAP], SCAN_SECONDS, None, bytes, 0, QUIET_SECONDS[action]
        )
        outcome = await self.link.exchange(job.talk)
        if outcome.outputs[0].left_out:
            raise too_large(self._settings)
        if outcome.exit_code == MOUNT_MOVED:
            raise SandboxBroken("MountMoved", f"the read-only {self._mount_path} was moved from its place")
        if outcome.exit_code != 0:
            await self._transport.check()
            said = self._network.mask(outcome.outputs[1].joined())[:300].decode(errors="replace")
            raise SandboxBroken("ToolsDestroyed", f"the sandbox cannot list its files: {said or 'find failed'}")
        return outcome.outputs[0].head

    async def _script(
        self, script: str, arguments: Sequence[str], stdin: bytes, seconds: float, max_bytes: int, once: str | None
    ) -> ScriptResult:
        text = f"{call('set', '--', *arguments)}; {script}"
        if "\0" in text:
            return ScriptResult(b"", NUL_REFUSAL, 2)
        outcome = await self._job("script", text, stdin, [(max_bytes, 0), STDERR_CAP], seconds, once)
        stdout, stderr = outcome.outputs
        return ScriptResult(stdout.head, stderr.joined(), outcome.exit_code, stdout.left_out > 0)

    async def _file(self, action: str, path: str, data: bytes, max_bytes: int, once: str | None) -> ScriptResult:
        if "\0" in path:
            raise OSError(errno.EINVAL, "A path cannot hold a NUL byte", path)
        await self._mark()
        result = await self._script(
            inside("files"), [action, path, str(max_bytes)], data, FILE_SECONDS, max_bytes, once
        )
        if result.exit_code in {126, 127}:
            raise SandboxBroken("ToolsDestroyed", f"the sandbox has lost the tools to {action} a file")
        if result.exit_code != 0:
            cause = result.stderr.rstrip().rpartition(b": ")[2]
            code = errno.ETIMEDOUT if result.exit_code is None else ERRNOS.get(cause, errno.EIO)
            raise OSError(code, os.strerror(code), path)
        return result

    async def _job(
        self,
        kind: Literal["command", "script"],
        text: str,
        stdin: bytes,
        caps: list[tuple[int, int]],
        seconds: float,
        once: str | None,
    ) -> Outcome:
        job = Job(kind, text, stdin, caps, seconds, once, self._network.mask, self._network.longest_secret)
        outcome = await self.link.exchange(job.talk)
        if outcome.died or outcome.exit_code == 137:
            await self.link.ping()  # it may only have been the first to die, in a sandbox that is being ended
        return outcome


class Spawned:
    def __init__(self, channel: Channel, link: Link) -> None:
        self._channel, self._link = channel, link

    async def send(self, data: bytes) -> None:
        try:
            for start in range(0, len(data), CHUNK_BYTES):
                await self._channel.send(data[start : start + CHUNK_BYTES])
        except InfrastructureError:
            pass  # `receive` tells whether the process ended or the stream was cut

    async def receive(self) -> bytes:
        try:
            data = await self._channel.receive()
        except InfrastructureError as error:
            await self._link.ping()
            raise SandboxLost("StreamCut", f"the stream to a process in the sandbox was cut: {error}") from error
        if not data:
            await self._link.ping()  # raises if the process ended because its sandbox did
        return data


def _parent_from(noted: bytes) -> str | None:
    if noted and not re.fullmatch(rb"sha256:[0-9a-f]{64}", noted):
        raise unfit("the sandbox's note of what was restored in it is damaged")
    return noted.decode() or None
