"""The job on Harbor: Terminus-2 on its Kubernetes back end, in a Python of its own."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.rollouts.job import COMMAND, INSTRUCTION, TEST, TURNS
from tests.support.endpoint import endpoint, in_order, say

HARBOR = [
    str(Path(sys.executable).with_name("uv")),
    "tool",
    "run",
    "--python=3.12",
    "--with=kubernetes",
    "harbor==0.26.0",
]

# Harbor runs plain pods only through its GKE back end, which would build the image in Google's registry.
BACK_END = """
from harbor.environments.gke import GKEEnvironment

class AnyCluster(GKEEnvironment):
    preflight = classmethod(lambda cls, *_, **__: None)

    def _get_image_url(self):
        return {image!r}

    async def _image_exists(self):
        return True

    async def _create_pod(self, pod):
        pod.spec.containers[0].resources = None
        await super()._create_pod(pod)
"""


def _reply(commands):
    return say(json.dumps({"analysis": "", "plan": "", "commands": commands, "task_complete": not commands}))


def measure(cluster, images, rollouts, concurrency):
    subprocess.run([*HARBOR, "--version"], check=True, capture_output=True)  # installs it, outside the timing
    script = in_order(*[_reply([{"keystrokes": COMMAND + "\n", "duration": 0}])] * TURNS, _reply([]))
    files = {
        "any_cluster.py": BACK_END.format(image=images.workspace),
        "task/task.toml": 'version = "1.0"',
        "task/instruction.md": INSTRUCTION,
        "task/environment/Dockerfile": f"FROM {images.workspace}",
        "task/tests/test_log.py": TEST,
        "task/tests/test.sh": "#!/bin/bash\npython3 -m pytest /tests\necho $(($? == 0)) >/logs/verifier/reward.txt",
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        cluster.namespace() as namespace,
        endpoint(script, remember=False) as server,
    ):
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text + "\n")
        unused = dict.fromkeys(["project_id", "cluster_name", "region", "registry_name", "registry_location"], "none")
        command = [*HARBOR, "run", "-qy", "-p", "task", "-o", "jobs", "-k", str(rollouts), "-n", str(concurrency)]
        command += ["-a", "terminus-2", "-m", "openai/scripted", "-e", "any_cluster:AnyCluster"]
        command += [f"--ak=api_base={server.url}", "--ak=record_terminal_session=false"]
        command += [f"--ek={key}={value}" for key, value in (unused | {"namespace": namespace}).items()]
        variables = {"KUBECONFIG": cluster.kubeconfig, "PYTHONPATH": folder, "OPENAI_API_KEY": "none"}
        variables |= {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        cpu, started = _children_cpu(), time.monotonic()
        subprocess.run(command, cwd=folder, env=os.environ | variables, check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - started
        passed = sum(reward.read_text().strip() == "1" for reward in Path(folder).glob("jobs/*/*/verifier/reward.txt"))
        return {"passed": passed, "seconds": seconds, "cpu_seconds": _children_cpu() - cpu}


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
