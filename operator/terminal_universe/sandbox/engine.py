"""Sandboxes that are Docker's or Podman's containers, through the command line that the two share."""

import asyncio
import json
import tempfile
import uuid
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.runner.image import workspace_context
from terminal_universe.sandbox.local import Janitor, LocalLauncher, ProcessChannel, Running, run_program
from terminal_universe.sandbox.mounting import VOLUME, fill
from terminal_universe.sandbox.protocol import RUNNER, Mount, SandboxBroken, SandboxLost, SandboxSpec
from terminal_universe.sandbox.references import pinned
from terminal_universe.sandbox.transport import (
    FIRST_PROCESS,
    PROCESSES,
    STATE,
    Channel,
    Transport,
    limits_of,
    mount_path,
    working_folders,
)
from terminal_universe.store.folder import FolderStore

DEFAULT_BASE = "docker.io/library/ubuntu:24.04"
ANSWER_SECONDS = 10
CALL_SECONDS = 120
BUILD_SECONDS = 1800
PROXY_VARIABLES = [f"{kind}_proxy" for kind in ("http", "https", "ftp", "all")]
# Each engine would pass on the user's own proxy, with its credentials.
WITHOUT_HOST_PROXY = {
    "podman": ["--http-proxy=false"],
    "docker": [f"--env={spelling}=" for name in PROXY_VARIABLES for spelling in (name, name.upper())],
}
# A second try, in case the container was still being made.
REMOVE = 'for _ in 1 2; do "$1" kill "$2"; "$1" rm --force --volumes "$2" && break; sleep 2; done'
REMOVE_MOUNT = '; "$1" kill "$2-mount"; "$1" rm --force --volumes "$2-mount"; "$1" volume rm "$2"'
# Arguments: a mount's path, then the folders that the image's user must be able to write if they hold nothing.
OPEN_UP = """for folder in "${@:2}"; do
  mkdir -p "$folder"; [[ $(find "$folder" -path "$1" -prune -o ! -type d -print -quit) ]] || chmod 777 "$folder"
done"""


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
        confinement = ["--pids-limit", str(PROCESSES), *self._limits(spec), *WITHOUT_HOST_PROXY[self._engine]]
        options = [*confinement, "--hostname", "sandbox", "--volume", STATE]
        options += await self._runner_options(image["Id"]) if spec.runner else []
        options += [] if spec.network else ["--network", "none"]
        removal = REMOVE + (REMOVE_MOUNT if spec.mount else "")
        janitor = await Janitor.hire(self._settings.deadline_seconds, removal, self._engine, name)
        try:
            if spec.mount:
                await self._fill(name, spec.mount, image, confinement)
                options += ["--volume", f"{name}:{spec.mount.path}:ro"]
            await self._run(name, image, options, [STATE, *working_folders(spec)], mount_path(spec))
        except BaseException:
            await janitor.clean_up()
            raise
        container = Container(self._engine, name)
        own = reference == self._own_image
        pin = reference if own else pinned(reference, image.get("RepoDigests") or [])
        base = f"sha256:{image['Id'].removeprefix('sha256:')}"
        return Running(Transport(name, pin, base, container.open, container.check), janitor.clean_up)

    async def _run(
        self, name: str, image: dict[str, Any], options: list[str], writable: list[str], mount: str = ""
    ) -> None:
        program = ["--entrypoint", "bash", image["Id"], "-c", FIRST_PROCESS]
        await self._call("run", "--detach", "--name", name, *options, *program)
        if image["Config"].get("User", "").partition(":")[0] not in {"", "0", "root"}:
            await self._call("exec", "--user", "0", name, "bash", "-c", OPEN_UP, "bash", mount, *writable)

    async def _fill(self, volume: str, mount: Mount, image: dict[str, Any], confinement: list[str]) -> None:
        name = f"{volume}-mount"
        await self._run(name, image, [*confinement, "--network", "none", "--volume", f"{volume}:{VOLUME}"], [VOLUME])
        await fill(self._store, mount, Container(self._engine, name).open)
        await self._call("kill", name)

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


class Container:
    def __init__(self, engine: str, name: str) -> None:
        self._engine, self._name = engine, name

    async def open(self, argv: Sequence[str]) -> Channel:
        return await ProcessChannel.open([self._engine, "exec", "--interactive", self._name, *argv])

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
