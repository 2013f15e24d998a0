"""The sandbox layer against bare pods, side by side in one run. It prints one line of JSON.

    python benchmarks/sandbox.py IMAGE [--rollouts N] [--concurrency C] [--bulk-files N]

It uses the current kubeconfig's namespace. IMAGE needs Python and pytest.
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
from terminal_universe.kube.exec import ExecStream
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.sandbox.protocol import Owner, SandboxSpec
from terminal_universe.store.folder import FolderStore

TURNS = 30
COMMAND = "mkdir -p /app; echo step >> /app/log.txt; seq -s ' ' 500"
CHECK = f"""echo "def test_log(): assert len(open('/app/log.txt').readlines()) == {TURNS}" >/tmp/test_log.py
python3 -m pytest -q /tmp/test_log.py </dev/null"""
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
    def __init__(self, kube, launcher, image):
        self.kube, self.launcher, self.image = kube, launcher, image

    @asynccontextmanager
    async def sandbox(self, **options):
        owner = Owner("Benchmark", self.kube.namespace, "benchmark", "0")
        spec = SandboxSpec(f"bench-{secrets.token_hex(4)}", owner, **options)
        try:
            yield await self.launcher.start(spec)
        finally:
            await self.launcher.remove(spec)

    @asynccontextmanager
    async def bare_pod(self):
        """One held stream to a bash, with no limits, time-outs or snapshots."""
        name, pods = f"bench-{secrets.token_hex(4)}", f"/api/v1/namespaces/{self.kube.namespace}/pods"
        container = {
            "name": "main",
            "image": self.image,
            "command": ["bash", "-c", "trap exit TERM; sleep infinity & wait"],
        }
        spec = {"containers": [container], "terminationGracePeriodSeconds": 1, "automountServiceAccountToken": False}
        await self.kube.request("POST", pods, {"metadata": {"name": name}, "spec": spec})
        try:
            async for event in self.kube.watch(
                pods, {"fieldSelector": f"metadata.name={name}", "resourceVersion": "0"}
            ):
                if event["object"]["status"]["phase"] == "Running":
                    break
            stream = await ExecStream.open(self.kube, self.kube.namespace, name, "main", ["bash"])

            async def shell(command):
                await stream.send(f"{command}; echo END\n".encode())
                return (await until(stream, b"END\n")).decode()

            yield shell
            await stream.close()
        finally:
            await self.kube.request("DELETE", f"{pods}/{name}")

    async def bare_rollout(self):
        async with self.bare_pod() as shell:
            for _ in range(TURNS):
                await shell(COMMAND)
            files = await shell("tar -C / -c app | base64 -w0")
        async with self.bare_pod() as shell:
            assert "1 passed" in await shell(f"echo {files} | base64 -d | tar -C / -x; {CHECK}")

    async def rollout(self, environment):
        async with self.sandbox(snapshots=True) as sandbox:
            await sandbox.restore(environment)
            for turn in range(TURNS):
                await sandbox.run(COMMAND, timeout_seconds=120, once=str(turn))
            snapshot = await sandbox.snapshot()
        async with self.sandbox(network=False) as sandbox:
            await sandbox.restore(snapshot)
            assert b"1 passed" in (await sandbox.script(CHECK)).stdout

    async def rollouts(self, count, concurrency):
        async with self.sandbox(snapshots=True) as sandbox:
            await sandbox.write_file("README.md", b"A workspace\n")
            environment = await sandbox.snapshot()
        slots = asyncio.Semaphore(concurrency)

        async def per_minute(rollout):
            async def limited():
                async with slots:
                    await rollout()

            return 60 * count / await seconds_for(asyncio.gather(*(limited() for _ in range(count))))

        bare, ours = await per_minute(self.bare_rollout), await per_minute(lambda: self.rollout(environment))
        return {"rollouts_per_minute": ours, "bare_rollouts_per_minute": bare, "rollouts_to_bare": ours / bare}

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
        bench = Bench(kube, launcher, options.image)
        figures = await bench.echo()
        figures |= await bench.rollouts(options.rollouts, options.concurrency) if options.rollouts else {}
        figures |= await bench.bulk(options.bulk_files) if options.bulk_files else {}
    await kube.close()
    print(json.dumps({name: round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image")
    parser.add_argument("--rollouts", type=int, default=24)
    parser.add_argument("--concurrency", type=int, default=8)
    parser.add_argument("--bulk-files", type=int, default=50_000)
    asyncio.run(main(parser.parse_args()))
