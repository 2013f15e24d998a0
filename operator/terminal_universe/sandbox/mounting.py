"""Fills the volume of a read-only mount, through a confined process that ends before the sandbox starts."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.sandbox.link import Exchange, call, inside
from terminal_universe.sandbox.protocol import PRIVATE, WORKSPACE, Mount, SandboxBroken
from terminal_universe.sandbox.restoring import Upload
from terminal_universe.sandbox.saving import BULK_SILENCE_SECONDS
from terminal_universe.sandbox.snapshots import load_snapshot
from terminal_universe.sandbox.transport import Channel, StreamCut
from terminal_universe.store.folder import FolderStore

VOLUME = f"{PRIVATE}/volume"
"""Where the filling process has the volume."""


async def fill(
    store: FolderStore, mount: Mount, open_stream: Callable[[Sequence[str]], Awaitable[Channel]], then: str = ""
) -> None:
    """`then` is bash that runs once the volume is full."""
    newest = await load_snapshot(store, mount.snapshot)
    upload = await Upload.prepare(store, mount.snapshot, newest, lambda entry: entry.path.startswith(f"{WORKSPACE}/"))
    channel = await open_stream(["bash", "-c", inside("fill") + then])
    try:
        exchange = Exchange(channel)
        exchange.silence_seconds = BULK_SILENCE_SECONDS
        await exchange.request(call("fill", VOLUME, upload.archive_bytes))
        async for chunk in upload.archive():
            await exchange.send(chunk)
        await exchange.begin_reply()
        status, said = await exchange.field(), (await exchange.field()).decode(errors="replace")
        if status == b"127":
            raise SetupError("ImageUnfit", f"a sandbox's image must have GNU tar and coreutils: {said}")
        if status != b"0":
            raise SandboxBroken("BadSnapshot", f"the snapshot cannot be mounted: {said}")
        await exchange.send(b"\n")
        with suppress(InfrastructureError):  # `then` may end its own container
            await exchange.field()
    except TimeoutError:
        raise StreamCut("the process that fills a mount is silent") from None
    finally:
        await channel.close()
