"""The conformance suite: each test that takes `platform` runs on every launcher."""

import shutil

import pytest
import pytest_asyncio

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.store.folder import FolderStore
from tests.support.needs import missing
from tests.support.sandboxes import Platform, load_into_podman, podman_environment

SETTINGS = SandboxSettings(output_bytes=100_000)


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        missing("bubblewrap is not installed")
    return Platform(SETTINGS).but(launcher="bubblewrap")


@pytest.fixture(scope="session")
def pod(cluster, images):
    with cluster.namespace() as namespace:
        platform = Platform(SETTINGS, namespace, cluster.kubeconfig)
        yield platform.but(launcher="pod", image=images.bare, runner_image=images.workspace)


@pytest.fixture(scope="session")
def podman_on_bare(images):
    bare, workspace = (load_into_podman(images, image) for image in (images.bare, images.workspace))
    return Platform(SETTINGS).but(launcher="podman", image=bare, runner_image=workspace)


@pytest.fixture(scope="module")
def podman(podman_on_bare):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in podman_environment().items():
            patch.setenv(name, value)
        yield podman_on_bare


@pytest.fixture(
    scope="module",
    params=["bubblewrap", *(pytest.param(name, marks=pytest.mark.cluster) for name in ("pod", "podman"))],
)
def platform(request):
    """The image has no Python, tmux or CA certificates."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return FolderStore(tmp_path_factory.mktemp("store"))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def launcher(platform, store):
    async with platform.launcher(store) as launcher:
        yield launcher


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sandbox(platform, launcher):
    """Shared by a module's tests, because starting one takes longer than most of them."""
    spec = platform.spec()
    yield await launcher.start(spec)
    await launcher.remove(spec)


@pytest_asyncio.fixture(loop_scope="module")
async def start(platform, launcher):
    """Starts sandboxes that end with the test."""
    specs = []

    async def start(spec=None, **options):
        specs.append(spec or platform.spec(**options))
        return await launcher.start(specs[-1])

    yield start
    for spec in specs:
        await launcher.remove(spec)
