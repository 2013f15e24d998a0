"""Real launchers for tests."""

import os
import secrets
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.kube.client import Kube
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner, SandboxSpec
from tests.support.needs import CACHE, debian_program, locked, run

# Without systemd or the right to raise limits, as in CI, Podman's defaults do not work.
CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
runtime = "runc"
"""


@dataclass(frozen=True)
class Platform:
    """Where a test's sandboxes run, and on what."""

    settings: SandboxSettings
    namespace: str = "local"
    kubeconfig: str | None = None

    def but(self, **changes):
        return replace(self, settings=self.settings.model_copy(update=changes))

    def spec(self, **options):
        # The garbage collector leaves a pod alone if it does not know the owner's kind.
        owner = Owner("TestOwner", self.namespace, "test", "00000000-0000-0000-0000-000000000000")
        return SandboxSpec(f"test-{secrets.token_hex(4)}", owner, **{"network": False} | options)

    @asynccontextmanager
    async def launcher(self, store):
        kube = await Kube.connect(self.kubeconfig) if self.kubeconfig else None
        launcher = await open_launcher(self.settings, store, kube)
        try:
            yield launcher
        finally:
            await launcher.close()
            if kube:
                await kube.close()


def podman_environment():
    """Keeps the tests' images and containers apart from the user's."""
    debian_program("podman")
    storage = f'[storage]\ndriver = "overlay"\ngraphroot = "{CACHE}/podman"\nrunroot = "{CACHE}/podman-run"\n'
    files = {"CONTAINERS_CONF": CONTAINERS_CONF, "CONTAINERS_STORAGE_CONF": storage}
    with locked("podman"):
        for name, text in files.items():
            if not (CACHE / name).exists() or (CACHE / name).read_text() != text:
                (CACHE / name).write_text(text)
    return {name: str(CACHE / name) for name in files}


def load_into_podman(images, reference):
    environment = os.environ | podman_environment()
    with locked("podman"):
        if reference not in run("podman", "images", "--format={{.Repository}}:{{.Tag}}", env=environment).split():
            run("podman", "load", "--input", images.archive(reference), env=environment)
    return reference


async def output_of(sandbox, command):
    """What a command that must succeed printed."""
    result = await sandbox.run(command, timeout_seconds=60)
    assert result.exit_code == 0, result
    return result.output.decode(errors="surrogateescape")
