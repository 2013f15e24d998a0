import pytest

from terminal_universe.config.sandbox import SandboxSettings
from tests.support.sandboxes import Platform
from tests.verify.bench import Bench


@pytest.fixture
async def bench(tmp_path):
    async with Bench.open(Platform(SandboxSettings(launcher="bubblewrap")), tmp_path) as bench:
        yield bench


@pytest.fixture
def pods(cluster, namespace, images):
    return Platform(SandboxSettings(launcher="pod", runner_image=images.workspace), namespace, cluster.kubeconfig)


@pytest.fixture
async def baked(pods, images, tmp_path):
    async with Bench.open(pods.but(image=images.workspace), tmp_path) as bench:
        yield bench


@pytest.fixture
async def supplied(pods, images, tmp_path):
    async with Bench.open(pods.but(image=images.bare), tmp_path) as bench:
        yield bench


@pytest.fixture
async def unprivileged(pods, images, tmp_path):
    async with Bench.open(pods.but(image=images.unprivileged), tmp_path) as bench:
        yield bench
