"""The job through the installed operator, with its journal, whole-filesystem snapshot and fresh-pod verification."""

import asyncio
import time

from benchmarks.rollouts.job import COMMAND, INSTRUCTION, TEST, TURNS
from terminal_universe.api.rollout import Rollout
from terminal_universe.controller.objects import collection_path
from terminal_universe.kube.client import Kube
from tests.support import greeter
from tests.support.endpoint import call, in_order, say
from tests.support.installed import eventually, installed


def measure(cluster, images, rollouts, concurrency):
    script = greeter.script(solve=in_order(*[call("Bash", command=COMMAND)] * TURNS, say("Done.")))
    values = {"limits": {"concurrency": concurrency}, "sandbox": {"pod": {"requests": {"cpu": "10m"}}}}
    task = {"mode": "Given", "instruction": INSTRUCTION, "verifier": {"source": TEST}, "rollouts": {"attempts": 0}}
    task["audit"] = greeter.NO_AUDIT  # which a task does once, but each rollout that is applied by hand would repeat
    with installed(cluster, images, script, values, remember=False) as operator:
        operator.apply(greeter.environment(tasks=[task]))
        assert operator.finished("environment/greeter")["tasks"] == 1
        eventually(lambda: not operator.sandboxes())
        items = [greeter.manifest("Rollout", f"r{number}", task="greeter-given") for number in range(rollouts)]
        cpu, started = operator.metric("process_cpu_seconds_total"), time.monotonic()
        asyncio.run(_see_through(cluster.kubeconfig, operator.namespace, items))
        seconds = time.monotonic() - started
        passed = operator.metric("tu_rollouts_total", outcome="Passed")
        return {
            "passed": int(passed),
            "seconds": seconds,
            "cpu_seconds": operator.metric("process_cpu_seconds_total") - cpu,
        }


async def _see_through(kubeconfig, namespace, manifests):
    """On one watch. kubectl applies and waits for one resource after another, and that would be timed too."""
    path, finished = collection_path(Rollout, namespace), set()
    async with await Kube.connect(kubeconfig) as kube:
        await asyncio.gather(*(kube.request("POST", path, manifest) for manifest in manifests))
        async for event in kube.watch(path, {"resourceVersion": "0"}, seconds=3600):
            if "outcome" in event["object"].get("status", {}):
                finished.add(event["object"]["metadata"]["name"])
            if len(finished) == len(manifests):
                return
