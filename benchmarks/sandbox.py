"""The sandbox layer against plain exec and tar, side by side in one run. It prints one line of JSON.

    python benchmarks/sandbox.py IMAGE [--bulk-files N]

It uses the current kubeconfig's namespace.
"""

import argparse
import asyncio
import json
import secrets
import statistics
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.kube.client import Kube
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner, SandboxSpec
from terminal_universe.store.folder import FolderStore

BULK_FILE_BYTES = 21475  # 50,000 of them make 1 GiB


async def seconds_for(work):
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def until(stream, ending):
    output = bytearray()
    while not output.endswith(ending):
        chunk = await stream.receive()
        assert chunk
        output += chunk
    return output[: -len(ending)]


class Bench:
    def __init__(self, kube, launcher):
        self.kube, self.launcher = kube, launcher

    @asynccontextmanager
    async def sandbox(self, **options):
        owner = Owner("Benchmark", self.kube.namespace, "benchmark", "0")
        spec = SandboxSpec(f"bench-{secrets.token_hex(4)}", owner, **options)
        try:
            yield await self.launcher.start(spec)
        finally:
            await self.launcher.remove(spec)

    async def echo(self):
        async with self.sandbox() as sandbox:

            async def by_exec():
                stream = await sandbox._transport.open(["bash", "-c", "echo x"])
                while await stream.receive():
                    pass
                await stream.close()

            held, execs = [], []
            for _ in range(20):
                execs.append(await seconds_for(by_exec()))
                held += [await seconds_for(sandbox.run("echo x", timeout_seconds=30)) for _ in range(10)]
        ours, theirs = statistics.median(held), statistics.median(execs)
        return {"echo_ms": 1000 * ours, "exec_ms": 1000 * theirs, "exec_to_echo": theirs / ours}

    async def bulk(self, files):
        fill = f"head -c {files * BULK_FILE_BYTES} /dev/urandom | split -a 6 -b {BULK_FILE_BYTES}"
        async with self.sandbox(snapshots=True) as source:
            await source.run(fill, timeout_seconds=600)
            async with self.sandbox() as target:
                began = time.perf_counter()
                await target.restore(await source.snapshot())
                ours = time.perf_counter() - began
            async with self.sandbox() as target:
                plain = await seconds_for(self.plain_tar(source, target))
        return {"snapshot_and_restore_s": ours, "tar_s": plain, "snapshot_to_tar": ours / plain}

    async def plain_tar(self, source, target):
        """Out to a file and in again, as a snapshot goes."""
        with tempfile.TemporaryFile() as file:
            async with source.spawn(["bash", "-c", "tar -C / -c app; echo THE-END; read"]) as stream:
                last = b""
                while last != b"THE-END\n":
                    file.write(chunk := await stream.receive())
                    last = (last + chunk[-8:])[-8:]
            size = file.tell()
            file.seek(0)
            async with target.spawn(["bash", "-c", f"head -c {size} | tar -C / -x; echo END; read"]) as stream:
                while chunk := file.read(2**20):
                    await stream.send(chunk)
                await until(stream, b"END\n")


async def main(options):
    kube = await Kube.connect()
    with tempfile.TemporaryDirectory() as folder:
        launcher = await open_launcher(SandboxSettings(image=options.image), FolderStore(Path(folder)), kube)
        bench = Bench(kube, launcher)
        figures = await bench.echo()
        figures |= await bench.bulk(options.bulk_files) if options.bulk_files else {}
    await kube.close()
    print(json.dumps({name: round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image")
    parser.add_argument("--bulk-files", type=int, default=50_000)
    asyncio.run(main(parser.parse_args()))
