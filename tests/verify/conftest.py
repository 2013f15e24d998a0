import pytest

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner
from terminal_universe.store.folder import FolderStore
from tests.verify.bench import Bench


@pytest.fixture
async def bench(tmp_path):
    launcher = await open_launcher(SandboxSettings(launcher="bubblewrap"), FolderStore(tmp_path))
    yield Bench(launcher, Owner("Verification", "default", "x", "uid"))
    await launcher.close()
