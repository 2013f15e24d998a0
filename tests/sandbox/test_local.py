import asyncio
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from terminal_universe.api.resources import Resources
from terminal_universe.config.sandbox import NetworkSettings, SandboxSettings
from terminal_universe.errors import SetupError
from terminal_universe.sandbox.bubblewrap import BubblewrapLauncher
from terminal_universe.sandbox.launchers import open_launcher
from tests.support.needs import ROOT, debian_program, run
from tests.support.sandboxes import output_of

KEEPS_A_SANDBOX = """
import asyncio, pathlib, sys
from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner, SandboxSpec
from terminal_universe.store.folder import FolderStore

async def main():
    settings = SandboxSettings.model_validate_json(sys.argv[1])
    launcher = await open_launcher(settings, FolderStore(pathlib.Path(sys.argv[2])))
    sandbox = await launcher.start(SandboxSpec("kept", Owner("Test", "local", "test", "0"), network=False))
    await sandbox.run(f"sleep {sys.argv[3]}", timeout_seconds=600)

asyncio.run(main())
"""


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.1)


@pytest.mark.parametrize("platform", ["bubblewrap", pytest.param("podman", marks=pytest.mark.cluster)], indirect=True)
async def test_a_local_sandbox_ends_when_its_process_is_killed(platform, tmp_path):
    seconds, scratch = f"600.{os.getpid()}", tmp_path / "scratch"
    scratch.mkdir()

    def sleeping():
        return subprocess.run(["pgrep", "-fx", f"sleep {seconds}"], capture_output=True).returncode == 0

    arguments = [platform.settings.model_dump_json(), tmp_path / "store", seconds]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([sys.executable, "-c", KEEPS_A_SANDBOX, *arguments], env=environment) as process:
        try:
            await eventually(sleeping)
        finally:
            process.kill()
    await eventually(lambda: not sleeping() and not list(scratch.glob("tu-sandbox-*")))


async def test_bubblewrap_shows_nothing_of_the_hosts_people(bubblewrap, store, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "visible")
    async with bubblewrap.launcher(store) as launcher:
        sandbox = await launcher.start(bubblewrap.spec())
        assert "HOST_SECRET" not in await output_of(sandbox, "env; cat /proc/[0-9]*/environ; true")
        listing = f"find {ROOT} /etc/shadow /etc/ssh /etc/ssl/private /home/* /root/* /root/.[!.]* /run/* 2>&-; true"
        assert await output_of(sandbox, listing) == ""
        await output_of(sandbox, "touch /usr/bin/made-in-a-sandbox; true")
    assert not Path("/usr/bin/made-in-a-sandbox").exists()


async def test_bubblewrap_without_overlays_lends_the_system_read_only(bubblewrap, store):
    launcher = BubblewrapLauncher(bubblewrap.settings, store, "bwrap", writable=False)
    first = await launcher.start(bubblewrap.spec(snapshots=True))
    assert "Read-only" in await output_of(first, "touch /usr/bin/x; echo kept >/opt/f")
    second = await launcher.start(bubblewrap.spec())
    await second.restore(await first.snapshot())
    assert await output_of(second, "cat /opt/f") == "kept\n"
    await launcher.close()


async def test_bubblewrap_with_a_network_does_not_reach_the_hosts_loopback(bubblewrap, store):
    debian_program("slirp4netns")
    address = run("hostname", "--all-ip-addresses").split()[0]
    with (
        socket.create_server((address, 0)) as outer,
        socket.create_server(("127.0.0.1", 0)) as inner,
        socket.create_server(f"\0tu-test-{os.getpid()}", family=socket.AF_UNIX),
    ):
        async with bubblewrap.launcher(store) as launcher:
            assert "share" not in launcher.description
            sandbox = await launcher.start(bubblewrap.spec(network=True))
            await output_of(sandbox, f"true </dev/tcp/{address}/{outer.getsockname()[1]}")
            for loopback in ("127.0.0.1", "10.0.2.2"):  # the second is slirp4netns's name for the host's
                await output_of(sandbox, f"! (true </dev/tcp/{loopback}/{inner.getsockname()[1]})")
            assert "tu-test" not in await output_of(sandbox, "cat /proc/net/unix")


async def test_bubblewrap_says_so_when_it_shares_the_hosts_network(bubblewrap, store, monkeypatch, tmp_path):
    (tmp_path / "slirp4netns").symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with bubblewrap.launcher(store) as launcher:
            assert "share this machine's network" in launcher.description
            sandbox = await launcher.start(bubblewrap.spec(network=True))
            await output_of(sandbox, f"true </dev/tcp/127.0.0.1/{listener.getsockname()[1]}")


async def test_bubblewrap_limits_each_file_and_the_limits_cannot_be_raised(bubblewrap, store):
    async with bubblewrap.launcher(store) as launcher:
        sandbox = await launcher.start(bubblewrap.spec(resources=Resources(disk_mib=32)))
        await sandbox.run("ulimit -f unlimited; head -c 40M /dev/zero >big", timeout_seconds=30)
        assert await output_of(sandbox, "stat -c %s big; ulimit -Hu") == f"{32 * 2**20}\n4096\n"


async def test_with_nothing_installed_the_error_says_what_to_install(store, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="install Docker, Podman, or on Linux bubblewrap"):
        await open_launcher(SandboxSettings(), store)


async def test_an_unset_variable_in_a_network_setting_is_named(store):
    with pytest.raises(SetupError, match="NEVER_SET"):
        await open_launcher(SandboxSettings(network=NetworkSettings(proxy="http://u:${NEVER_SET}@p.invalid")), store)
