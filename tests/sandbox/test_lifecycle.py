import asyncio

import pytest

from terminal_universe.api.resources import Resources
from terminal_universe.errors import SetupError
from terminal_universe.runner import bundle
from terminal_universe.sandbox import link
from terminal_universe.sandbox.protocol import RUNNER, Mount, SandboxBroken, SandboxLost
from tests.support.sandboxes import load_into_podman, output_of

pytestmark = pytest.mark.asyncio(loop_scope="module")
with_images = pytest.mark.parametrize(
    "platform", [pytest.param(name, marks=pytest.mark.cluster) for name in ("pod", "podman")], indirect=True
)


async def test_an_id_runs_once_across_a_reattach_in_mid_command(platform, launcher, start):
    spec = platform.spec()
    first = await start(spec)
    results = [await first.run("echo $RANDOM$RANDOM", timeout_seconds=30, once=f"id/{n}") for n in range(15)]
    slow = "kept=1; echo x >>/tmp/runs; sleep 1; echo finished"
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(first.run(slow, timeout_seconds=30, once="slow"), 0.5)

    second = await launcher.attach(spec, first.identity)
    assert (await second.run(slow, timeout_seconds=30, once="slow")).output == b"finished\n"
    assert await output_of(second, "cat /tmp/runs; echo $kept") == "x\n1\n"
    assert [await second.run("false", timeout_seconds=30, once=f"id/{n}") for n in range(15)] == results


async def test_a_repeated_read_or_write_is_answered_from_its_first_time(sandbox):
    await sandbox.write_file("once", b"first", once="write")
    assert await sandbox.read_file("once", max_bytes=9, once="read") == b"first"
    await sandbox.write_file("once", b"second")
    await sandbox.write_file("once", b"first", once="write")
    assert await sandbox.read_file("once", max_bytes=9, once="read") == b"first"
    assert await sandbox.read_file("once", max_bytes=9) == b"second"


async def test_a_cut_stream_is_reconnected_and_the_command_runs_once(sandbox):
    running = asyncio.create_task(sandbox.run("echo x >>/tmp/cut; sleep 1; cat /tmp/cut; (exit 5)", timeout_seconds=30))
    await asyncio.sleep(0.4)
    await sandbox.link.drop()
    result = await running
    assert (result.output, result.exit_code) == (b"x\n", 5)


async def test_a_sandbox_that_is_replaced_in_mid_command_is_lost_and_never_an_exit_code(platform, launcher, start):
    spec = platform.spec()
    old = await start(spec)
    await output_of(old, "touch /app/old")
    running = asyncio.create_task(old.run("sleep 60", timeout_seconds=90))
    await asyncio.sleep(0.2)
    new = await start(spec)
    for attempt in (running, launcher.attach(spec, old.identity), old.run("true", timeout_seconds=30)):
        with pytest.raises(SandboxLost):
            await attempt
    assert await output_of(new, "ls /app") == ""


async def test_a_sandbox_whose_state_was_deleted_is_broken_and_repeats_nothing(start):
    sandbox = await start()
    with pytest.raises(SandboxBroken):
        await sandbox.run("rm -rf /.tu/state/*; sleep 2", timeout_seconds=30)


@pytest.mark.parametrize("platform", ["bubblewrap", pytest.param("pod", marks=pytest.mark.cluster)], indirect=True)
async def test_a_command_that_ends_the_first_process_has_broken_its_sandbox(platform, start):
    sandbox = await start()
    await sandbox.run("pkill bash", timeout_seconds=30)
    ways = {"pod": "kill 1", "bubblewrap": r"printf 'exit\0' >/proc/1/fd/0"}
    await output_of(sandbox, "true")
    with pytest.raises(SandboxBroken):
        await sandbox.run(f"{ways[platform.settings.launcher]}; sleep 20", timeout_seconds=30)


async def test_a_sandbox_whose_bash_was_replaced_by_a_silent_program_is_broken(start, monkeypatch):
    sandbox = await start()
    monkeypatch.setattr(link, "GREETING_SECONDS", 1.5)
    monkeypatch.setattr(link, "VERDICT_SECONDS", 0)
    replace = "printf '#!/bin/sh\\nexec sleep 999' >/usr/local/bin/bash; chmod +x /usr/local/bin/bash"
    with pytest.raises(SandboxBroken, match="does not answer"):
        await sandbox.run(f"{replace}; kill -9 -1 $$", timeout_seconds=30)


async def test_a_sandbox_without_network_has_only_loopback_and_the_runner_is_read_only(platform, start):
    sandbox = await start(runner=True)
    if platform.settings.launcher != "pod":  # a pod is cut off by a NetworkPolicy, which selects its label
        assert await output_of(sandbox, "tail -n +2 /proc/net/route") == ""
    assert b"Read-only" in (await sandbox.run(f"touch {RUNNER}/x", timeout_seconds=30)).output
    async with sandbox.spawn(bundle.command(RUNNER, "import os, pytest; os.write(1, b'ready'); input()")) as stream:
        assert await stream.receive() == b"ready"


async def test_a_missing_image_is_named(start):
    with pytest.raises(SetupError, match="localhost:1/absent:1"):
        await start(image="localhost:1/absent:1")


@with_images
async def test_a_tmux_server_survives_between_calls_and_hears_ctrl_c(platform, start):
    sandbox = await start(image=platform.settings.runner_image, runner=True)
    await sandbox.script("tmux new-session -d 'trap : INT; sleep 999; echo interrupted >/tmp/said; sleep 999'")
    await sandbox.run("sleep 999", timeout_seconds=0.3)
    said = await sandbox.script("tmux send-keys C-c && until cat /tmp/said; do sleep 0.05; done", timeout_seconds=20)
    assert said.stdout == b"interrupted\n"


@with_images
async def test_an_image_that_is_not_root_can_work_snapshot_and_restore(platform, start, images):
    image = images.unprivileged
    if platform.settings.launcher == "podman":
        load_into_podman(images, image)
    first = await start(image=image, snapshots=True)
    assert await output_of(first, "mkdir d; echo a >d/f; chmod 555 d; echo b >/tmp/f; id -u") == "65534\n"
    snapshot = await first.snapshot()
    second = await start(image=first.image, runner=True)
    await second.restore(snapshot)
    assert await output_of(second, f"cat d/f /tmp/f; test -x {RUNNER}/bin/python") == "a\nb\n"
    await output_of(first, "mkdir -p all/theirs all/ours; chmod 600 d/f")
    third = await start(image=first.image, mount=Mount(await first.snapshot(), "/app/all/theirs"))
    await third.restore(await first.snapshot())
    assert await output_of(third, "touch new all/new all/ours/new; cat all/theirs/d/f") == "a\n"


async def test_exhausting_memory_is_the_commands_fault(platform, start):
    sandbox = await start(resources=Resources(memory_mib=64))
    try:
        ending = (await sandbox.run("head -c 1G /dev/zero | tail -n 1 >/dev/null", timeout_seconds=60)).exit_code
    except SandboxBroken as error:  # where the kernel kills the whole container
        ending = error.reason
    assert ending in ({1} if platform.settings.launcher == "bubblewrap" else {137, "OutOfMemory"})
