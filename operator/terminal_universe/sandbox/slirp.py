"""A way out for a bubblewrap sandbox's own network namespace, which does not lead to the host's loopback."""

import asyncio
import re
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from terminal_universe.errors import InfrastructureError

RESOLVER = "10.0.2.3"
"""slirp4netns passes these queries to the host's resolver."""
READY_SECONDS = 30


def use_resolver(root: Path) -> None:
    file = root / "etc/resolv.conf"
    others = re.sub(rb"(?m)^nameserver.*", b"", file.read_bytes()) if file.exists() else b""
    file.write_bytes(f"nameserver {RESOLVER}\n".encode() + others)


class Slirp:
    """It ends with this process, when its stdin closes."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def connect(cls, program: str, pid: int) -> "Slirp":
        options = ("--configure", "--mtu=65520", "--disable-host-loopback", "--exit-fd=0", "--ready-fd=3")
        argv = ("/bin/sh", "-c", 'exec "$@" 3>&1 >&2', "sh", program, *options, str(pid), "tap0")
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
        )
        assert process.stdout
        slirp = cls(process)
        try:
            with suppress(TimeoutError):
                if await asyncio.wait_for(process.stdout.read(1), READY_SECONDS):
                    return slirp
            raise InfrastructureError("NoNetwork", "slirp4netns could not give the sandbox a network")
        except BaseException:
            await slirp.end()
            raise

    async def end(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate(b"")
