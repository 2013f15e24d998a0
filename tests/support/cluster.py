"""The cluster that tests run on: the one named in TU_TEST_KUBECONFIG, or a throwaway one."""

import fcntl
import json
import os
import secrets
import shutil
import socket
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

from tests.support.needs import CACHE, ROOT, CommandError, locked, missing, run

NOT_ON_THIS_MACHINE = 3


class Cluster:
    def __init__(self, kubeconfig):
        self.kubeconfig = str(Path(kubeconfig).resolve())

    def kubectl(self, *args, input=None):
        return run(client("kubectl"), *args, input=input, env=self._environment())

    def helm(self, *args):
        return run(client("helm"), *args, env=self._environment())

    @cached_property
    def nodes(self):
        return json.loads(self.kubectl("get", "nodes", "--output=json"))["items"]

    @cached_property
    def host_address(self):
        """The address at which pods reach this machine: our end of the route to a node."""
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((internal_address(self.nodes[0]), 9))  # chooses a route, and sends nothing
            return probe.getsockname()[0]

    @contextmanager
    def namespace(self):
        """A fresh namespace that enforces the baseline Pod Security level, and is deleted afterwards."""
        name = f"tu-test-{secrets.token_hex(4)}"
        metadata = {"name": name, "labels": {"pod-security.kubernetes.io/enforce": "baseline"}}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        try:
            # Pods are refused until the controller manager has made this account.
            self.kubectl("wait", "--for=create", "serviceaccount/default", "--namespace", name, "--timeout=60s")
            yield name
        finally:
            self.kubectl("delete", "namespace", name, "--wait=false", "--ignore-not-found")

    def create(self, manifest):
        self.kubectl("create", "--filename=-", input=json.dumps(manifest))

    def _environment(self):
        return os.environ | {"KUBECONFIG": self.kubeconfig, "KUBECACHEDIR": str(CACHE / "kube-cache")}


def internal_address(node):
    return next(entry["address"] for entry in node["status"]["addresses"] if entry["type"] == "InternalIP")


@cache
def client(name):
    """The path of kubectl or helm, which are installed into the cache if the machine has none."""
    if path := shutil.which(name):
        return path
    with locked("cluster"):
        return f"{_script('clients')}/{name}"


@contextmanager
def connect():
    if kubeconfig := os.environ.get("TU_TEST_KUBECONFIG"):
        yield Cluster(kubeconfig)
        return
    # Test processes that run side by side share the throwaway cluster, and the last to leave takes it down.
    with ExitStack() as stack:
        stack.callback(_down_if_unused)
        with locked("cluster"):
            stack.enter_context(locked("cluster-users", fcntl.LOCK_SH))
            kubeconfig = _script("up")
        yield Cluster(kubeconfig)


def _down_if_unused():
    with locked("cluster"), suppress(BlockingIOError), locked("cluster-users", fcntl.LOCK_EX | fcntl.LOCK_NB):
        _script("down")


def _script(command):
    try:
        return run(ROOT / "tests/cluster.sh", command, env=os.environ | {"TU_TEST_CACHE": str(CACHE)}).strip()
    except CommandError as error:
        if error.returncode != NOT_ON_THIS_MACHINE:
            raise
        advice = " (TU_TEST_KUBECONFIG can name a cluster to use instead)" if command == "up" else ""
        missing(error.stderr.strip() + advice)
