from contextlib import asynccontextmanager

import pytest

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import SetupError
from terminal_universe.kube.client import Kube
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner
from terminal_universe.store.folder import FolderStore
from tests.support.needs import missing
from tests.verify.bench import Bench


@asynccontextmanager
async def bench_of(settings, folder, namespace="default", kube=None):
    try:
        launcher = await open_launcher(settings, FolderStore(folder), kube)
    except SetupError as error:
        missing(error.message)
    try:
        # The garbage collector leaves alone a pod whose owner is of a kind that it does not know.
        yield Bench(launcher, Owner("Bench", namespace, "bench", "00000000-0000-0000-0000-000000000000"))
    finally:
        await launcher.close()


@pytest.fixture
async def bench(tmp_path):
    async with bench_of(SandboxSettings(launcher="bubblewrap"), tmp_path) as bench:
        yield bench


@pytest.fixture
async def kube(cluster):
    async with await Kube.connect(cluster.kubeconfig) as kube:
        yield kube


@pytest.fixture
async def baked(kube, namespace, images, tmp_path):
    settings = SandboxSettings(launcher="pod", image=images.workspace, runner_image=images.workspace)
    async with bench_of(settings, tmp_path, namespace, kube) as bench:
        yield bench


@pytest.fixture
async def supplied(kube, namespace, images, tmp_path):
    settings = SandboxSettings(launcher="pod", image=images.bare, runner_image=images.workspace)
    async with bench_of(settings, tmp_path, namespace, kube) as bench:
        yield bench
