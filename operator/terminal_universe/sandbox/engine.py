"""Sandboxes that are Docker's or Podman's containers, through the command line that the two share."""

import asyncio
import json
import tempfile
import uuid
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.runner.image import workspace_context
from terminal_universe.sandbox.local import Janitor, LocalLauncher, Running, run_program
from terminal_universe.sandbox.protocol import RUNNER, WORKSPACE, SandboxBroken, SandboxLost, SandboxSpec
from terminal_universe.sandbox.references import pinned
from terminal_universe.sandbox.transport import (
    CHUNK_BYTES,
    FIRST_PROCESS,
    STATE,
    Channel,
    PipeChannel,
    StreamCut,
    Transport,
    limits_of,
)
from terminal_universe.store.folder import FolderStore

DEFAULT_BASE = "docker.io/library/ubuntu:24.04"
ANSWER_SECONDS = 10
CALL_SECONDS = 120
BUILD_SECONDS = 1800
ENGINE_FAULT = 125
PROXY_VARIABLES = [f"{kind}_proxy" for kind in ("http", "https", "ftp", "all")]
# Each engine would pass on the user's own proxy, with its credentials.
WITHOUT_HOST_PROXY = {
    "podman": ["--http-proxy=false"],
    "docker": [f"--env={spelling}=" for name in PROXY_VARIABLES for spelling in (name, name.upper())],
}
# A second try, in case the container was still being made.
REMOVE = 'for _ in 1 2; do "$1" kill "$2"; "$1" rm --force --volumes "$2" && break; sleep 2; done'
PREPARE = f"chmod 1777 {STATE}; mkdir -p {WORKSPACE}; [[ $(ls -A {WORKSPACE}) ]] || chmod 777 {WORKSPACE}"


class EngineLauncher(LocalLauncher):
    def __init__(self, settings: SandboxSettings, store: FolderStore, engine: str) -> None:
        super().__init__(settings, store)
        self._engine = engine
        self._own_image = f"terminal-universe-workspace:{version('terminal-universe')}"
        self._images: dict[str, dict[str, Any]] = {}
        self._runner_volume = ""
        self._fetching, self._copying = asyncio.Lock(), asyncio.Lock()

    @classmethod
    async def open(cls, settings: SandboxSettings, store: FolderStore, engine: str) -> "EngineLauncher":
        answers, said = await run_program(engine, "ps", "--quiet", seconds=ANSWER_SECONDS)
        if not answers:
            raise SetupError("NoSandbox", f"{engine} does not answer: {_last_line(said)}")
        return cls(settings, store, engine)

    @property
    def description(self) -> str:
        return f"{self._engine} containers"

    async def require_default_image(self) -> None:
        """Raises SetupError unless the image is here or its registry answers at once."""
        image = self._settings.image or self._own_image
        source = self._settings.image or DEFAULT_BASE
        if not await self._inspect(image) and not await self._inspect(source):
            found, said = await run_program(self._engine, "manifest", "inspect", source, seconds=ANSWER_SECONDS / 2)
            if not found:
                raise SetupError("ImageUnavailable", f"{self._engine} cannot get {source}: {_last_line(said)}")

    async def _inspect(self, image: str) -> dict[str, Any] | None:
        found, said = await run_program(self._engine, "image", "inspect", "--", image, seconds=CALL_SECONDS)
        return json.loads(said)[0] if found else None

    async def _fetch(self, image: str) -> dict[str, Any]:
        if image not in self._images:
            async with self._fetching:
                self._images[image] = self._images.get(image) or await self._inspect(image) or await self._obtain(image)
        return self._images[image]

    async def _obtain(self, image: str) -> dict[str, Any]:
        if image == self._own_image:
            with tempfile.TemporaryDirectory() as folder:
                workspace_context(Path(folder))
                _, said = await run_program(self._engine, "build", "--tag", image, folder, seconds=BUILD_SECONDS)
        else:
            seconds = self._settings.start_timeout_seconds
            _, said = await run_program(self._engine, "pull", "--", image, seconds=seconds)
        if found := await self._inspect(image):
            return found
        raise SetupError("ImageUnavailable", f"{self._engine} cannot get the image {image}: {_last_line(said)}")

    async def _runner_options(self, image_id: str) -> list[str]:
        source = (await self._fetch(self._settings.runner_image or self._own_image))["Id"]
        if source == image_id:
            return []
        async with self._copying:
            if not self._runner_volume:
                # An engine fills a new volume from the image at which it is first mounted.
                volume = f"terminal-universe-runner-{source.removeprefix('sha256:')[:16]}"
                options = ("--rm", "--network", "none", "--volume", f"{volume}:{RUNNER}", "--entrypoint", "true")
                await self._call("run", *options, source)
                self._runner_volume = volume
        return ["--volume", f"{self._runner_volume}:{RUNNER}:ro"]

    async def _call(self, *arguments: str) -> str:
        done, said = await run_program(self._engine, *arguments, seconds=CALL_SECONDS)
        if done:
            return said
        if "executable file" in said:
            raise SetupError("ImageUnfit", f"a sandbox's image must have bash and coreutils: {_last_line(said)}")
        raise InfrastructureError("EngineFailed", f"{self._engine} {arguments[0]} failed: {_last_line(said)}")

    async def _launch(self, spec: SandboxSpec) -> Running:
        reference = spec.image or self._settings.image or self._own_image
        image = await self._fetch(reference)
        name = f"tu-{spec.name}-{uuid.uuid4().hex[:8]}"
        options = ["--name", name, "--hostname", "sandbox", "--volume", STATE, *self._limits(spec)]
        options += await self._runner_options(image["Id"]) if spec.runner else []
        options += [] if spec.network else ["--network", "none"]
        options += ["--pids-limit", "4096", *WITHOUT_HOST_PROXY[self._engine]]
        janitor = await Janitor.hire(self._settings.deadline_seconds, REMOVE, self._engine, name)
        try:
            await self._call("run", "--detach", *options, "--entrypoint", "bash", image["Id"], "-c", FIRST_PROCESS)
            if image["Config"].get("User", "").partition(":")[0] not in {"", "0", "root"}:
                await self._call("exec", "--user", "0", name, "bash", "-c", PREPARE)
        except BaseException:
            await janitor.clean_up()
            raise
        container = Container(self._engine, name)
        own = reference == self._own_image
        pin = reference if own else pinned(reference, image.get("RepoDigests") or [])
        base = f"sha256:{image['Id'].removeprefix('sha256:')}"
        return Running(Transport(name, pin, base, container.open, container.check), janitor.clean_up)

    def _limits(self, spec: SandboxSpec) -> list[str]:
        limits, options = limits_of(spec, self._settings), []
        if limits.cpus:  # as a quota, because Docker refuses --cpus above the machine's
            options += ["--cpu-period", "100000", "--cpu-quota", str(limits.cpus * 100000)]
        if limits.memory_mib:
            options += ["--memory", f"{limits.memory_mib}m", "--memory-swap", f"{limits.memory_mib}m"]
        if limits.gpus and self._engine == "docker":
            options += ["--gpus", str(limits.gpus)]
        elif limits.gpus:
            options += [f"--device=nvidia.com/gpu={number}" for number in range(limits.gpus)]
        return options


class ExecChannel(PipeChannel):
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        super().__init__(process.stdout, process.stdin, self._kill)
        self._process = process
        self._reading = asyncio.Lock()  # it may be closed while a request waits on it

    async def receive(self) -> bytes:
        async with self._reading:
            data = await super().receive()
        if not data and ((status := await self._process.wait()) < 0 or status == ENGINE_FAULT):
            raise StreamCut("the engine's client ended before the process did")
        return data

    async def _kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        async with self._reading:
            while await super().receive():
                pass
        await self._process.wait()


class Container:
    def __init__(self, engine: str, name: str) -> None:
        self._engine, self._name = engine, name

    async def open(self, argv: Sequence[str]) -> Channel:
        process = await asyncio.create_subprocess_exec(
            *(self._engine, "exec", "--interactive", self._name, *argv),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            limit=CHUNK_BYTES,
            start_new_session=True,
        )
        return ExecChannel(process)

    async def check(self) -> None:
        found, said = await run_program(self._engine, "container", "inspect", self._name, seconds=CALL_SECONDS)
        if not found:
            raise SandboxLost("SandboxGone", f"the container {self._name} is gone: {_last_line(said)}")
        state = json.loads(said)[0]["State"]
        if state["Running"]:
            return
        if state["OOMKilled"] and state["ExitCode"] == 137:
            raise SandboxBroken("OutOfMemory", "the sandbox ran out of memory")
        if state["ExitCode"] in {-1, 0, 137, 143, 255}:
            raise SandboxLost("SandboxGone", f"the container {self._name} was stopped")
        raise SandboxBroken("SandboxKilled", f"the sandbox's first process ended with status {state['ExitCode']}")


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2]
