import io
import shlex
import tarfile

import pytest

from terminal_universe.config.sandbox import NetworkSettings
from terminal_universe.errors import SetupError
from terminal_universe.sandbox.archive import Entry
from terminal_universe.sandbox.protocol import SandboxBroken
from terminal_universe.sandbox.snapshots import Index, changed_files, load_snapshot, save_index, zstd
from tests.support.sandboxes import output_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

FIRST = r"""
mkdir -p empty swap/a swap/b moved was-folder/x /opt/tool && echo 1 >swap/a/f && echo 2 >swap/b/f
touch -d 2001-01-01 swap/?/f && echo linked >moved/f && ln moved/f other-name && ln -s /etc/passwd link && mkfifo fifo
echo a >was-file && echo a >edited && echo a >doomed && echo a >/opt/tool/run && chmod 4751 /opt/tool/run
for name in -rf 'a b' $'new\nline' $'\xff\xfe' 'back\nslash' '*'; do echo odd >"./$name"; done
for size in 95 96 97 255; do long=$(printf "%0${size}d" 0); mkdir $long; echo long >$long/f; ln -s $long/f to$size; done
head -c 3M /dev/urandom >big && rm /usr/bin/yes && echo changed >>/usr/bin/tac
rm -r /usr/share/base-files && mkdir /usr/share/base-files && echo new >/usr/share/base-files/new
"""
SECOND = """
mv swap/a swap/c && mv swap/b swap/a && mv swap/c swap/b && mv moved renamed && rm doomed && chmod 700 empty
rm -r was-folder was-file && ln -s /tmp was-folder && mkdir was-file && echo in >was-file/f
cp -p edited /tmp/t && echo b >edited && touch -r /tmp/t edited && rm /tmp/t /usr/share/base-files/new
"""
DESCRIBE = r"""
places='/app /opt /usr/share/base-files /usr/bin/tac'; ls /usr/bin/yes
find $places -type d -printf '%p %m\n' -o -printf '%p %y %m %s %Ts %l\n' | sort
find $places -type f -exec md5sum {} + | sort
"""


async def files_of(store, digest, max_bytes=100):
    return {path: content async for path, content in changed_files(store, digest, max_bytes=max_bytes)}


async def test_layers_restore_the_whole_filesystem_and_each_holds_only_its_changes(start, store):
    first = await start(snapshots=True)
    await output_of(first, f"(set -e; {FIRST})")
    lower = await first.snapshot()
    assert await first.snapshot() == lower

    second = await start(snapshots=True, image=first.image)
    await second.restore(lower)
    assert await output_of(second, DESCRIBE) == await output_of(first, DESCRIBE)
    assert await output_of(second, "stat -c %h other-name") == "2\n"
    await output_of(second, f"(set -e; {SECOND})")
    upper = await second.snapshot()

    third = await start()
    async with third.spawn(["cat"]) as stream:
        await third.restore(upper)
        await stream.send(b"open")
        assert await stream.receive() == b"open"
    assert await output_of(third, DESCRIBE) == await output_of(second, DESCRIBE)
    snapshot = await load_snapshot(store, upper)
    assert (snapshot.parent, snapshot.image) == (lower, first.image)
    assert await files_of(store, upper, max_bytes=3) == {
        "/app/edited": b"b\n",
        "/app/renamed/f": None,
        "/app/swap/a/f": b"2\n",
        "/app/swap/b/f": b"1\n",
        "/app/was-file/f": b"in\n",
    }


async def test_a_reattached_sandbox_still_knows_what_was_restored(platform, launcher, start, store):
    spec = platform.spec(snapshots=True)
    first = await start(spec)
    empty = await first.snapshot()
    assert (await load_snapshot(store, empty)).files == 0
    await first.restore(empty)
    await first.write_file("new", b"x")
    snapshot = await (await launcher.attach(spec, first.identity)).snapshot()
    assert (await load_snapshot(store, snapshot)).parent == empty
    assert await files_of(store, snapshot) == {"/app/new": b"x"}


def entry(path, kind="file", target="", size=0):
    return Entry(path, kind, 0o755, 0, 0, 0, size, target)


async def forged(store, like, *layers):
    """A snapshot on the same base, from layers of (deleted paths, entries, contents), oldest first."""
    template, parent = await load_snapshot(store, like), None
    for deleted, entries, contents in layers:
        index = await save_index(store, Index(deleted, entries))
        changes = {"parent": parent, "index": index, "contents": await store.put_blob(zstd.compress(contents))}
        parent = await store.save(template.model_copy(update=changes))
    return parent


async def test_a_hostile_snapshot_never_writes_in_the_private_folder(start, store):
    sandbox = await start(snapshots=True)
    empty = await sandbox.snapshot()
    await output_of(sandbox, "echo ours >/.tu/state/canary; ln -s /.tu/state /in-base")
    link = entry("/app/link", "symlink", "/.tu/state")
    attempts = [
        [([], [entry("/.tu/state/canary")], b"")],
        [([], [entry("/app/../.tu/state/canary")], b"")],
        [([], [entry("/proc/1/root/.tu/state/canary")], b"")],
        [([], [link, entry("/app/link/canary")], b"")],
        [([], [link], b""), ([], [entry("/app/link/canary")], b"")],
        [([], [entry("/app/hard", "hardlink", "/.tu/state/canary")], b"")],
        [([], [entry("/in-base/canary", size=500_000)], bytes(500_000))],
        [(["/in-base/canary"], [], b"")],
        [(["/.tu"], [], b"")],
    ]
    for layers in attempts:
        with pytest.raises(SandboxBroken):
            await sandbox.restore(await forged(store, empty, *layers))
    assert await output_of(sandbox, "cat /.tu/state/canary") == "ours\n"

    program = b"#!/bin/sh\necho theirs >/.tu/state/canary\n"
    tools = [entry(f"/usr/local/bin/{name}", size=len(program)) for name in ("tar", "cat", "rm", "head", "xargs")]
    later = (["/usr/bin/yes"], [entry("/app/later")], b"")
    await sandbox.restore(await forged(store, empty, ([], tools, program * len(tools)), later))
    assert await output_of(sandbox, "ls /app; echo $(</.tu/state/canary)") == "later\nours\n"


async def test_a_snapshot_is_not_laid_over_another_base(start, store):
    sandbox = await start(snapshots=True)
    snapshot = await load_snapshot(store, await sandbox.snapshot())
    with pytest.raises(SetupError, match="other:1"):
        await sandbox.restore(await store.save(snapshot.model_copy(update={"base": "sha256:0", "image": "other:1"})))


@pytest.mark.parametrize("platform", ["bubblewrap"], indirect=True)
@pytest.mark.parametrize("name", ["../escape", ".tu/runner/x", "unasked", "app/f"])
async def test_what_a_replaced_tar_sends_is_validated(start, name):
    archive, header = io.BytesIO(), tarfile.TarInfo(name)
    header.type, header.linkname = tarfile.LNKTYPE, "etc/passwd"
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as writer:
        writer.addfile(header)
    sandbox = await start(snapshots=True)
    await sandbox.write_file("f", archive.getvalue())
    await output_of(sandbox, "printf '#!/bin/sh\\ncat /app/f' >/usr/local/bin/tar; chmod +x /usr/local/bin/tar")
    await sandbox.link.drop()  # so that the server looks for tar afresh
    with pytest.raises(SandboxBroken, match="unfit"):
        await sandbox.snapshot()


async def test_destroyed_tools_and_too_much_data_break_a_snapshot(platform, store):
    async with platform.but(snapshot_files=20, snapshot_bytes=10_000).launcher(store) as launcher:
        spec = platform.spec(snapshots=True)
        sandbox = await launcher.start(spec)
        for command, reason in [
            ("touch {1..21}", "SnapshotTooLarge"),
            ("truncate -s 9G sparse", "SnapshotTooLarge"),
            ("truncate -s 6000 a b", "SnapshotTooLarge"),
            ("rm $(type -P tar)", "ToolsDestroyed"),
            ("rm $(type -P find)", "ToolsDestroyed"),
        ]:
            await output_of(sandbox, f"rm -f /app/*; {command}")
            with pytest.raises(SandboxBroken) as raised:
                await sandbox.snapshot()
            assert raised.value.reason == reason
        await launcher.remove(spec)


async def test_network_settings_reach_the_sandbox_but_their_credentials_do_not_leave_it(platform, store, monkeypatch):
    password = "s3cret-of-the-proxy"
    monkeypatch.setenv("PROXY_PASSWORD", password)
    network = NetworkSettings(
        proxy="http://user:${PROXY_PASSWORD}@proxy.invalid:3128",
        pip_index="https://pip.invalid/simple",
        apt_mirror="http://apt.invalid/mirror",
        ca_bundle="A CERTIFICATE",
    )
    async with platform.but(network=network).launcher(store) as launcher:
        spec = platform.spec(network=True, snapshots=True)
        sandbox = await launcher.start(spec)
        await output_of(sandbox, f"[[ $https_proxy == *:{shlex.quote(password)}@* ]]")
        said = await output_of(sandbox, "echo $https_proxy $PIP_INDEX_URL; tail -n 1 $SSL_CERT_FILE")
        assert said == f"http://xxxx:{'x' * 19}@proxy.invalid:3128 https://pip.invalid/simple\nA CERTIFICATE\n"
        await output_of(sandbox, "yes $https_proxy | head -c 5M >copied; ln -s $https_proxy link")
        assert "s3c" not in await output_of(sandbox, "head -n 9999 copied")
        assert b"s3c" not in (await sandbox.script("env >&2")).stderr
        snapshot = await sandbox.snapshot()
        assert password.encode() not in (await files_of(store, snapshot, 2**30))["/app/copied"]
        index = (await load_snapshot(store, snapshot)).index
        assert password.encode() not in zstd.decompress(await store.get_blob(index))
        await launcher.remove(spec)
