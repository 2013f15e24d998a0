"""A sandbox's pod, and what its status means."""

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import SetupError, UniverseError
from terminal_universe.kube.client import Json
from terminal_universe.sandbox.mounting import VOLUME
from terminal_universe.sandbox.protocol import RUNNER, SandboxBroken, SandboxLost, SandboxSpec
from terminal_universe.sandbox.transport import FIRST_PROCESS, STATE, limits_of

API_VERSION = "terminaluniverse.dev/v1alpha1"
POD_LABELS = {"app.kubernetes.io/name": "terminal-universe-sandbox"}
NETWORK_LABEL = "terminaluniverse.dev/network"
NAME_LABEL = "terminaluniverse.dev/sandbox"
GRACE_SECONDS = 1
"""With none, the pod's record goes while the kubelet may still be syncing it, which crashes some kubelets."""
# It ends on the kubelet's SIGTERM. Under another name, it is not hit by a command's `pkill bash`.
POD_FIRST_PROCESS = f"trap 'exit 143' TERM; printf init >/proc/self/comm; {FIRST_PROCESS}"
CONTAINER = "sandbox"
COPIER = "runner"
FILLER = "mount"
FILLER_PROCESS = f"trap 'exit 0' USR1; {POD_FIRST_PROCESS}"
END_FILLER = "while kill -USR1 1; do sleep 0.1; done"
OWN_DISK_LIMIT = ("ephemeral local storage usage exceeds", "exceeded its local ephemeral storage limit", "EmptyDir")
QUANTITY_UNITS = {"m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "": 1}


def pod_for(spec: SandboxSpec, settings: SandboxSettings, image: str, *, copy_runner: bool, lent: list[str]) -> Json:
    """It holds no network settings: their credentials reach the sandbox over its stream."""
    mounts: list[Json] = [{"name": "state", "mountPath": STATE}]
    mounts += [{"name": f"lent-{number}", "mountPath": folder} for number, folder in enumerate(lent)]
    common = {"imagePullPolicy": "IfNotPresent", "resources": _resources(spec, settings)}
    container: Json = {"name": CONTAINER, "image": image, "command": ["bash", "-c", POD_FIRST_PROCESS], **common}
    container["volumeMounts"] = mounts  # no workingDir: a command that removed it would defeat each later exec
    pod: Json = {
        "initContainers": [],
        "containers": [container],
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "hostname": "sandbox",
        "activeDeadlineSeconds": settings.deadline_seconds,
        "terminationGracePeriodSeconds": GRACE_SECONDS,
        "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
        "nodeSelector": settings.pod.node_selector,
        "tolerations": settings.pod.tolerations,
        "imagePullSecrets": [{"name": name} for name in settings.pod.image_pull_secrets],
    }
    if settings.pod.runtime_class_name:
        pod["runtimeClassName"] = settings.pod.runtime_class_name

    def prepare(name: str, source: str, script: str, path: str) -> None:
        """A volume that an init container writes, and the sandbox can only read."""
        writer = {"name": name, "image": source, "command": ["bash", "-c", script], **common}
        pod["initContainers"].append(writer | {"volumeMounts": [{"name": name, "mountPath": VOLUME}]})
        mounts.append({"name": name, "mountPath": path, "readOnly": True})

    if copy_runner:
        prepare(COPIER, settings.runner_image, f"cp -a {RUNNER}/* {VOLUME}/", RUNNER)
    if spec.mount:
        prepare(FILLER, image, FILLER_PROCESS, spec.mount.path)
    pod["volumes"] = [{"name": mount["name"], "emptyDir": {}} for mount in mounts]
    owner = spec.owner
    metadata = {
        "generateName": f"{spec.name}-",  # so that a successor need not wait for this pod to disappear
        "labels": POD_LABELS | {NAME_LABEL: spec.name, NETWORK_LABEL: "on" if spec.network else "off"},
        "ownerReferences": [{"apiVersion": API_VERSION, "kind": owner.kind, "name": owner.name, "uid": owner.uid}],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod}


def _resources(spec: SandboxSpec, settings: SandboxSettings) -> Json:
    wanted = limits_of(spec, settings)
    amounts = {
        "cpu": (wanted.cpus, ""),
        "memory": (wanted.memory_mib, "Mi"),
        "ephemeral-storage": (wanted.disk_mib, "Mi"),
        settings.pod.gpu_resource: (wanted.gpus, ""),
    }
    limits = {name: f"{amount}{unit}" for name, (amount, unit) in amounts.items() if amount}
    asked = settings.pod.requests
    return {
        "limits": limits,
        "requests": {name: min(amount, limits.get(name, amount), key=_quantity) for name, amount in asked.items()},
    }


def _quantity(text: str) -> float:
    number = text.rstrip("mkKMGi")
    try:
        return float(number) * QUANTITY_UNITS[text[len(number) :]]
    except (ValueError, KeyError):
        raise SetupError("BadSettings", f"a sandbox cannot request {text!r}: write it like 100m or 256Mi") from None


def statuses(pod: Json) -> dict[str, Json]:
    """Our containers' by name, each with the image that was asked for. A webhook may have added others."""
    containers = [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]
    images = {found["name"]: found["image"] for found in containers if found["name"] in {CONTAINER, COPIER, FILLER}}
    reported = [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]
    return {found["name"]: found | {"image": images[found["name"]]} for found in reported if found["name"] in images}


def lost(pod: Json) -> SandboxLost | None:
    """What the cluster did to a pod. That comes before what became of its container, which is killed either way."""
    name, status = pod["metadata"]["name"], pod["status"]
    if "deletionTimestamp" in pod["metadata"]:
        return SandboxLost("SandboxGone", f"the pod {name} was deleted")
    if _over_own_disk(status):
        return None
    for condition in status.get("conditions", []):
        if condition["type"] == "DisruptionTarget" and condition["status"] == "True":
            return SandboxLost("SandboxDisrupted", f"the pod {name} was disrupted: {condition.get('message', '')}")
    if reason := status.get("reason"):
        return SandboxLost("SandboxDisrupted", f"the pod {name} ended ({reason}): {status.get('message', '')}")
    return None


def _over_own_disk(status: Json) -> bool:
    return status.get("reason") == "Evicted" and any(words in status.get("message", "") for words in OWN_DISK_LIMIT)


def ending(pod: Json) -> UniverseError | None:
    """Why a pod that once ran is of no more use, if it is not."""
    name, status = pod["metadata"]["name"], pod["status"]
    if fault := lost(pod):
        return fault
    if _over_own_disk(status):
        return SandboxBroken("OutOfDisk", f"the sandbox passed its disk limit: {status['message']}")
    ended = statuses(pod).get(CONTAINER, {}).get("state", {}).get("terminated")
    if ended is None:
        return None
    if ended.get("reason") == "OOMKilled":
        return SandboxBroken("OutOfMemory", "the sandbox ran out of memory")
    # Nothing inside can send SIGKILL to the first process, so 137 without an OOM kill came from outside.
    if ended.get("reason") in {"Unknown", "ContainerStatusUnknown"} or ended["exitCode"] in {137, 255}:
        return SandboxLost("SandboxDisrupted", f"the node ended the container of the pod {name}")
    return SandboxBroken("SandboxKilled", f"the sandbox's first process ended with status {ended['exitCode']}")
