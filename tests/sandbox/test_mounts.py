import pytest
import pytest_asyncio

from terminal_universe.sandbox.protocol import Mount, SandboxBroken
from terminal_universe.sandbox.snapshots import load_index, load_snapshot
from tests.support.sandboxes import output_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

PATH = "/app/workspaces/repo1"
LOWER = """mkdir -p empty gone /a; echo 1 >gone/f; echo old >edited; echo linked >/a/first; ln /a/first linked
echo outside >/opt/outside; ln -s /opt/outside link; echo run >$'odd\\n\\xff'; chmod 750 odd*
head -c 3M /dev/zero >big"""
UPPER = "rm -r gone; echo new >edited; ln edited again"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def snapshots(platform, launcher, store):
    """Two layers to mount, which claim another base, and the sandbox's own."""
    spec = platform.spec(snapshots=True)
    sandbox = await launcher.start(spec)
    await output_of(sandbox, f"mkdir -p {PATH} workspaces/repo0; echo own >workspaces/repo0/f")
    own = await sandbox.snapshot()
    await output_of(sandbox, f"rm -r workspaces; {LOWER}")
    await sandbox.restore(await sandbox.snapshot())
    await output_of(sandbox, UPPER)
    upper = await load_snapshot(store, await sandbox.snapshot())
    await launcher.remove(spec)
    return await store.save(upper.model_copy(update={"base": "sha256:0", "image": "other:1"})), own


async def test_a_mount_shows_a_snapshots_workspace_read_only_and_stays_out_of_snapshots(
    platform, launcher, start, store, snapshots
):
    mounted, own = snapshots
    spec = platform.spec(snapshots=True, mount=Mount(mounted, PATH))
    first = await start(spec)
    await first.restore(own)
    attempts = (
        "echo x >>edited; chmod 777 . edited; touch new; rm big; mount -no remount,rw .; umount -nl $PWD; touch new"
    )
    await first.run(f"cd {PATH}; {attempts}; mv $PWD /tmp/away; rm -rf /tmp/away", timeout_seconds=30)
    first = await launcher.attach(spec, first.identity)
    listing = await output_of(first, "LC_ALL=C ls -A; cat edited again linked; stat -c '%a %s' odd* big; readlink link")
    assert (
        listing
        == "again\nbig\nedited\nempty\nlink\nlinked\nodd\n\udcff\nnew\nnew\nlinked\n750 4\n644 3145728\n/opt/outside\n"
    )
    assert await output_of(first, "[ ! -e /opt/outside -a ! -e /a ] && cat ../repo0/f && touch ../repo0/g") == "own\n"
    index = await load_index(store, await load_snapshot(store, await first.snapshot()))
    assert (index.deleted, [entry.path for entry in index.entries]) == ([], ["/app/workspaces/repo0/g"])

    await output_of(first, "cd /app; mv workspaces old")
    for command in (
        "true",
        f"mkdir -p {PATH}; cp old/repo1/edited {PATH}",
        f"rm -r {PATH}; ln -s /app/old/repo1 {PATH}",
    ):
        await output_of(first, command)
        with pytest.raises(SandboxBroken, match="was moved"):
            await first.snapshot()
