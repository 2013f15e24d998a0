"""The job through the installed operator, with its journal, whole-filesystem snapshot and fresh-pod verification."""

import time

from benchmarks.rollouts.job import COMMAND, INSTRUCTION, TEST, TURNS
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
        operator.apply({"apiVersion": "v1", "kind": "List", "items": items})
        operator.kubectl("wait", "--for=condition=Finished", "rollouts", "--all", "--timeout=3600s")
        seconds = time.monotonic() - started
        passed = operator.metric("tu_rollouts_total", outcome="Passed")
        return {
            "passed": int(passed),
            "seconds": seconds,
            "cpu_seconds": operator.metric("process_cpu_seconds_total") - cpu,
        }
