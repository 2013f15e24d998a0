"""What every sandbox promises. The conformance suite holds each launcher to these docstrings.

A command that fails is a result. A sandbox that fails is an exception, and never an exit code.

`once` makes an operation safe to repeat after a crash: the sandbox runs an id at most once, and answers a
repeat with the saved result, waiting for it if need be. Only the latest 16 ids need be remembered.
"""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

from terminal_universe.api.resources import Resources
from terminal_universe.errors import InfrastructureError, Rejection

WORKSPACE = "/app"
PRIVATE = "/.tu"
"""Our own folder in every sandbox. No snapshot holds it and no restore writes to it."""
RUNNER = f"{PRIVATE}/runner"


class SandboxLost(InfrastructureError):
    """The sandbox is gone through no fault of what ran in it: deleted, preempted, or its node was lost."""


class SandboxBroken(Rejection):
    """What ran in the sandbox ruined it: out of memory or disk, too large to snapshot, or its tools destroyed."""


@dataclass(frozen=True)
class Owner:
    """The resource that a sandbox works for. On a cluster the pod goes when it does."""

    kind: str
    namespace: str
    name: str
    uid: str


@dataclass(frozen=True)
class Mount:
    """What a stored snapshot holds below WORKSPACE, shown read-only. The snapshot may be of any base.

    No snapshot of the sandbox holds it. If the sandbox moves it away from `path`, `snapshot` raises SandboxBroken.
    """

    snapshot: str
    path: str
    """A folder below WORKSPACE."""


@dataclass(frozen=True)
class SandboxSpec:
    name: str
    """A DNS label, the same for the same attempt, so that a crash between starting and noting it leaks nothing."""
    owner: Owner
    image: str = ""
    """A reference, or some sandbox's pinned `image`. Empty means the configured default."""
    resources: Resources = field(default_factory=Resources)
    network: bool = True
    runner: bool = False
    """Whether the test runner must be at RUNNER."""
    snapshots: bool = False
    """Whether `snapshot` may be called. That costs a scan of the filesystem before the first command."""
    mount: Mount | None = None


@dataclass(frozen=True)
class CommandResult:
    output: bytes
    """stdout and stderr, interleaved. Past the output limit: head, a line that says how much is left out, tail."""
    exit_code: int | None
    """None if it timed out."""
    seconds: float
    shell_restarted: bool = False
    """The command ended its shell. The next one gets a fresh shell."""


@dataclass(frozen=True)
class ScriptResult:
    stdout: bytes
    stderr: bytes
    exit_code: int | None
    """None if it timed out."""
    truncated: bool = False
    """stdout passed `max_bytes`, and holds only its head."""


class Stream(Protocol):
    """A process's stdin and stdout, with nothing of the sandbox in between."""

    async def send(self, data: bytes) -> None: ...

    async def receive(self) -> bytes:
        """The next bytes, or b"" once the process has ended. A dropped stream raises SandboxLost."""


class Sandbox(Protocol):
    @property
    def identity(self) -> str:
        """Tells this sandbox from any other that ever had its name."""

    @property
    def image(self) -> str:
        """The base, pinned as far as the launcher can."""

    async def run(self, command: str, *, timeout_seconds: float, once: str | None = None) -> CommandResult:
        """Run in the one lasting bash, which starts in WORKSPACE and keeps its folder and variables. stdin is empty."""

    async def script(
        self,
        script: str,
        *arguments: str,
        stdin: bytes = b"",
        timeout_seconds: float = 120,
        max_bytes: int = 2**20,
        once: str | None = None,
    ) -> ScriptResult:
        """Run our own bash text in a fresh shell in WORKSPACE, which nothing done through `run` has touched."""

    async def read_file(self, path: str, *, max_bytes: int, once: str | None = None) -> bytes:
        """A regular file's exact bytes. Raises the fitting OSError, with errno EFBIG past `max_bytes`."""

    async def write_file(self, path: str, data: bytes, *, once: str | None = None) -> None:
        """Write exact bytes, making parent folders and keeping an existing file's mode. Raises the fitting OSError."""

    def spawn(self, argv: Sequence[str]) -> AbstractAsyncContextManager[Stream]:
        """Start a program directly, on a stream of its own.

        It must keep a copy of its stderr open, or containerd ends its stdin. It must wait for an acknowledgement
        before it exits, or the last of its output can be lost.
        """

    async def restore(self, snapshot: str) -> None:
        """Lay the snapshot with this digest, and those below it, over a fresh sandbox. Refuses another base."""

    async def snapshot(self) -> str:
        """Store what differs from the restored snapshot (or the base), and return the digest. It may be repeated."""


class Launcher(Protocol):
    @property
    def description(self) -> str:
        """Says to a person where commands run."""

    async def start(self, spec: SandboxSpec) -> Sandbox:
        """A fresh sandbox, replacing any of that name. Waits for room. A missing image raises SetupError."""

    async def attach(self, spec: SandboxSpec, identity: str) -> Sandbox:
        """The sandbox that an earlier process started. Raises SandboxLost if that very one is gone."""

    async def remove(self, spec: SandboxSpec) -> None:
        """End the sandbox of that name, if there is one, without waiting for it to disappear."""

    async def close(self) -> None:
        """Let go of connections. Sandboxes that can outlive this process are left for the next one."""
