"""The job with no model and no harness: two bare pods for each rollout, each with one held stream."""

import asyncio
import shlex
import time
from contextlib import asynccontextmanager

from benchmarks.rollouts.job import COMMAND, TEST, TURNS
from terminal_universe.kube.client import Kube

END = b"--end--\n"


def measure(cluster, images, rollouts, concurrency):
    with cluster.namespace() as namespace:
        return asyncio.run(_measure(cluster.kubeconfig, namespace, images.workspace, rollouts, concurrency))


async def _measure(kubeconfig, namespace, image, rollouts, concurrency):
    pods, slots = f"/api/v1/namespaces/{namespace}/pods", asyncio.Semaphore(concurrency)

    async def rollout(number):
        async with slots:
            async with _shell(kube, pods, f"solve-{number}", image) as run:
                for _ in range(TURNS):
                    await run(COMMAND)
                workspace = await run("tar -cC / app | base64 -w0")
            async with _shell(kube, pods, f"verify-{number}", image) as run:
                await run(f"base64 -d <<<{workspace} | tar -xC /; echo {shlex.quote(TEST)} >/tmp/test_log.py")
                return "1 passed" in await run("python3 -m pytest -q /tmp/test_log.py </dev/null")

    async with await Kube.connect(kubeconfig) as kube:
        started = time.monotonic()
        passed = sum(await asyncio.gather(*map(rollout, range(rollouts))))
        return {"passed": passed, "seconds": time.monotonic() - started}


@asynccontextmanager
async def _shell(kube, pods, name, image):
    spec = {
        "containers": [
            {"name": "main", "image": image, "command": ["bash", "-c", "trap exit TERM; sleep infinity & wait"]}
        ],
        "automountServiceAccountToken": False,
        "terminationGracePeriodSeconds": 1,
    }
    await kube.request("POST", pods, {"metadata": {"name": name}, "spec": spec})
    async for event in kube.watch(pods, {"fieldSelector": f"metadata.name={name}", "resourceVersion": "0"}):
        if event["object"]["status"]["phase"] == "Running":
            break
    options = {"command": "bash", "stdin": "true", "stdout": "true"}
    async with await kube.websocket(f"{pods}/{name}/exec", options, "v5.channel.k8s.io") as stream:

        async def run(command):
            await stream.send_bytes(b"\0" + command.encode() + b"; echo " + END)
            output = b""
            while not output.endswith(END):
                output += (await stream.receive_bytes())[1:]
            return output.removesuffix(END).decode()

        yield run
    await kube.request("DELETE", f"{pods}/{name}")
