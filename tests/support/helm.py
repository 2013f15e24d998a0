"""The chart, rendered or installed on the test cluster."""

import json
import shutil
import tempfile
from pathlib import Path

import yaml

from tests.support.cluster import client
from tests.support.needs import CACHE, ROOT, CommandError, run

CHART = ROOT / "charts/terminal-universe"
RELEASE = "terminal-universe"
OPERATOR = "--selector=app.kubernetes.io/name=terminal-universe"
READY_TIMEOUT = "--timeout=180s"


class Release:
    def __init__(self, cluster, namespace):
        self._cluster = cluster
        self._namespace = namespace

    def metrics(self):
        path = f"/api/v1/namespaces/{self._namespace}/pods/{self._pod()['metadata']['name']}:8080/proxy/metrics"
        return self._kubectl("get", "--raw", path)

    def logs(self):
        return self._kubectl("logs", OPERATOR, "--tail=-1")

    def kill_operator(self):
        """Ends the process with SIGKILL and waits for the next. Deleting the pod would first send SIGTERM."""
        pod = self._pod()
        name, restarts = f"pod/{pod['metadata']['name']}", pod["status"]["containerStatuses"][0]["restartCount"]
        try:
            self._kubectl("exec", name, "--", "pkill", "-KILL", "--parent=1")
        except CommandError as error:
            if error.returncode != 128 + 9:  # the container's end can take pkill with it
                raise
        for state in (f"restartCount}}={restarts + 1}", "ready}=true"):
            self._kubectl("wait", name, f"--for=jsonpath={{.status.containerStatuses[0].{state}", READY_TIMEOUT)

    def uninstall(self):
        self._cluster.helm("uninstall", RELEASE, "--namespace", self._namespace)
        self._kubectl("wait", "pod", OPERATOR, "--for=delete", READY_TIMEOUT)

    def wait_until_ready(self):
        try:
            self._kubectl("rollout", "status", f"deployment/{RELEASE}", READY_TIMEOUT)
        except CommandError as error:
            error.add_note(self._kubectl("describe", "pod", OPERATOR))
            raise

    def _pod(self):
        pods = json.loads(self._kubectl("get", "pods", OPERATOR, "--output=json"))["items"]
        [pod] = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
        return pod

    def _kubectl(self, *args):
        return self._cluster.kubectl("--namespace", self._namespace, *args)


def install(cluster, images, namespace, values, secret=None):
    """Installs or upgrades the release, and waits until it is ready. `secret` is the operator's environment.

    Sandboxes use the workspace image, unless the values give sandbox.image: then the runner is the operator's.
    """
    repository, tag = images.operator.rsplit(":", 1)
    defaults = {"image": {"repository": repository, "tag": tag}, "resources": {"requests": {"cpu": "10m"}}}
    if "image" not in values.get("sandbox", {}):
        defaults["workspaceImage"] = images.workspace
    if secret:
        keys = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}, "stringData": secret}
        cluster.kubectl("apply", "--namespace", namespace, "--filename=-", input=json.dumps(keys))
        defaults["existingSecret"] = "keys"
    # CRDs belong to the whole cluster, and releases of several tests may be there at once.
    cluster.apply_crds()
    defaults["crds"] = {"install": False}
    provide_volume(cluster, namespace)
    upgrade(cluster, namespace, defaults, values)
    release = Release(cluster, namespace)
    release.wait_until_ready()
    return release


def upgrade(cluster, namespace, *layers, chart=CHART):
    """`helm upgrade --install`, with each layer of values over the one before."""
    with tempfile.TemporaryDirectory() as folder:
        options = _values_options(folder, layers)
        return cluster.helm("upgrade", "--install", RELEASE, chart, "--namespace", namespace, *options)


def template(values, namespace="universe", release=RELEASE, options=()):
    with tempfile.TemporaryDirectory() as folder:
        files = _values_options(folder, [values])
        return run(client("helm"), "template", release, CHART, "--namespace", namespace, *files, *options)


def render(values, namespace="universe", release=RELEASE):
    """The chart's objects, without the CRDs, which are slow to parse."""
    text = template({"crds": {"install": False}} | values, namespace, release)
    return [document for document in yaml.safe_load_all(text) if document]


def provide_volume(cluster, namespace):
    """Where nothing provisions volumes, a folder of this machine is set aside for the release's claim."""
    folder = CACHE / "volumes" / namespace
    if folder.exists() or "(default)" in cluster.kubectl("get", "storageclasses"):
        return
    folder.mkdir(parents=True)
    folder.chmod(0o777)  # fsGroup does not apply to a hostPath
    spec = {
        "capacity": {"storage": "1Ti"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": str(folder), "type": "Directory"},
        "claimRef": {"namespace": namespace, "name": RELEASE},
    }
    cluster.create({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": namespace}, "spec": spec})
    cluster.cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    cluster.cleanup.callback(cluster.kubectl, "delete", "persistentvolume", namespace, "--wait=false")


def _values_options(folder, layers):
    paths = [Path(folder, f"{number}.json") for number in range(len(layers))]
    for path, values in zip(paths, layers, strict=True):
        path.write_text(json.dumps(values))
    return [f"--values={path}" for path in paths]
