"""Chooses where commands run."""

from typing import TYPE_CHECKING

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import SetupError
from terminal_universe.sandbox.bubblewrap import BubblewrapLauncher
from terminal_universe.sandbox.engine import EngineLauncher
from terminal_universe.sandbox.network import Network
from terminal_universe.sandbox.protocol import Launcher
from terminal_universe.store.folder import FolderStore

if TYPE_CHECKING:
    from terminal_universe.kube.client import Kube


async def open_launcher(settings: SandboxSettings, store: FolderStore, kube: "Kube | None" = None) -> Launcher:
    Network(settings.network)  # refuses bad settings now, and not at the first start
    match settings.launcher:
        case "pod" | "auto" if kube:
            from terminal_universe.sandbox.pod import PodLauncher  # the Kubernetes client is slow to import

            return PodLauncher(settings, store, kube)
        case "pod":
            raise SetupError("NoCluster", "sandboxes are set to be pods, but this command does not use a cluster")
        case "docker" | "podman":
            return await EngineLauncher.open(settings, store, settings.launcher)
        case "bubblewrap":
            return await BubblewrapLauncher.open(settings, store)
    return await _first_that_works(settings, store)


async def _first_that_works(settings: SandboxSettings, store: FolderStore) -> Launcher:
    problems = []
    for engine in ("docker", "podman"):
        try:
            launcher = await EngineLauncher.open(settings, store, engine)
            await launcher.require_default_image()
        except SetupError as error:
            problems.append(error.message)
        else:
            return launcher
    try:
        return await BubblewrapLauncher.open(settings, store)
    except SetupError as error:
        advice = "commands need a sandbox: install Docker, Podman, or on Linux bubblewrap (apt install bubblewrap)"
        raise SetupError("NoSandbox", "\n  ".join([advice, *problems, error.message])) from error
