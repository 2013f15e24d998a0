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
        self.cleanup = ExitStack()  # unwound when the tests end
        self.added_crds = []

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

    def apply_crds(self):
        """Brings the cluster's CRDs up to date with crds/."""
        with locked("crds"):
            present = self.kubectl("get", "--filename", ROOT / "crds", "--ignore-not-found", "--output=name").split()
            apply = ("apply", "--server-side", "--force-conflicts", "--output=name")
            names = self.kubectl(*apply, "--filename", ROOT / "crds").split()
            self.added_crds += [name for name in names if name not in present]
            self.kubectl("wait", "--for=jsonpath={.status.acceptedNames.kind}", *names)
            self.kubectl("wait", "--for=condition=Established", *names)

    def output_of_pod(self, namespace, image, *command):
        """What the command printed, in a pod of its own."""
        name, where = f"once-{secrets.token_hex(4)}", f"--namespace={namespace}"
        self.kubectl("run", name, where, "--image", image, "--restart=Never", "--command", "--", *command)
        ended = "--for=jsonpath={.status.containerStatuses[0].state.terminated}"
        self.kubectl("wait", "pod", name, where, ended, "--timeout=120s")
        return self.kubectl("logs", name, where)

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
    """Test processes that run side by side share a cluster, and only the last to leave removes what all use."""
    if kubeconfig := os.environ.get("TU_TEST_KUBECONFIG"):
        cluster = Cluster(kubeconfig)
        with _shared("named", lambda: _delete_added_crds(cluster)), cluster.cleanup:
            yield cluster
    else:
        with _shared("throwaway", lambda: _script("down")):
            with locked("cluster"):
                cluster = Cluster(_script("up"))
            with cluster.cleanup:
                yield cluster


@contextmanager
def _shared(name, when_last):
    try:
        with locked(f"users-{name}", fcntl.LOCK_SH):
            yield
    finally:
        with suppress(BlockingIOError), locked(f"users-{name}", fcntl.LOCK_EX | fcntl.LOCK_NB):
            when_last()


def _delete_added_crds(cluster):
    """Helm refuses to install over CRDs that it did not make."""
    if cluster.added_crds:
        cluster.kubectl("delete", "--ignore-not-found", *cluster.added_crds)


def _script(command):
    try:
        return run(ROOT / "tests/cluster.sh", command, env=os.environ | {"TU_TEST_CACHE": str(CACHE)}).strip()
    except CommandError as error:
        if error.returncode != NOT_ON_THIS_MACHINE:
            raise
        advice = " (TU_TEST_KUBECONFIG can name a cluster to use instead)" if command == "up" else ""
        missing(error.stderr.strip() + advice)
