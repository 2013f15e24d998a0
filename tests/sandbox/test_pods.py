import asyncio
import json
from contextlib import aclosing

import pytest

from terminal_universe.api.resources import Resources
from terminal_universe.config.sandbox import NetworkSettings, PodSettings, SandboxSettings
from terminal_universe.kube.client import Kube
from terminal_universe.sandbox.pod_spec import NAME_LABEL, ending, pod_for
from terminal_universe.sandbox.protocol import SandboxBroken, SandboxLost, SandboxSpec
from terminal_universe.sandbox.references import pinned
from tests.support.sandboxes import Platform, output_of


@pytest.mark.cluster
async def test_a_pod_outlives_its_launcher_and_holds_no_credentials(pod, store, cluster):
    platform, spec = (
        pod.but(network=NetworkSettings(proxy="http://u:s3cret-word@proxy.invalid")),
        pod.spec(network=True),
    )
    async with platform.launcher(store) as launcher:
        first = await launcher.start(spec)
        result = await first.run("kept=1; echo $RANDOM$RANDOM", timeout_seconds=30, once="0")
    async with platform.launcher(store) as launcher:
        second = await launcher.attach(spec, first.identity)
        assert await second.run("kept=2", timeout_seconds=30, once="0") == result
        assert await output_of(second, "echo $kept; [ ! -e /var/run/secrets/kubernetes.io ]") == "1\n"
        selected = ["pod", f"--selector={NAME_LABEL}={spec.name}", "--namespace", pod.namespace]
        text = cluster.kubectl("get", *selected, "--output=json")
        assert "s3cret" not in text
        assert json.loads(text)["items"][0]["metadata"]["labels"]["terminaluniverse.dev/network"] == "on"
        async with second.spawn(["cat"]) as stream:
            cluster.kubectl("delete", *selected, "--wait=false")
            with pytest.raises(SandboxLost):
                await stream.receive()


@pytest.mark.cluster
async def test_a_pod_is_deleted_gracefully_and_ends_on_the_kubelets_signal(pod, store, cluster):
    spec = pod.spec()
    async with pod.launcher(store) as launcher:
        await launcher.start(spec)
        path, query = f"/api/v1/namespaces/{pod.namespace}/pods", {"labelSelector": f"{NAME_LABEL}={spec.name}"}
        query["resourceVersion"] = "0"
        async with await Kube.connect(pod.kubeconfig) as kube, aclosing(kube.watch(path, query, 60)) as events:
            await anext(events)
            await launcher.remove(spec)
            assert (await anext(events))["object"]["metadata"]["deletionGracePeriodSeconds"] == 1
            last = await anext(event["object"] async for event in events if event["type"] == "DELETED")
    assert last["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"] == 143


@pytest.mark.cluster
async def test_a_later_launcher_replaces_and_removes_a_pod_by_its_name_alone(pod, store):
    spec = pod.spec()
    async with pod.launcher(store) as first, pod.launcher(store) as second, pod.launcher(store) as third:
        sandboxes = [await first.start(spec), await second.start(spec)]
        await third.remove(SandboxSpec(spec.name, spec.owner))
        for sandbox in sandboxes:
            with pytest.raises(SandboxLost):
                await third.attach(spec, sandbox.identity)


@pytest.mark.cluster
async def test_a_full_quota_means_waiting(pod, store, cluster, namespace):
    cluster.kubectl("create", "quota", "none", "--hard=pods=0", "--namespace", namespace)
    platform = Platform(pod.settings, namespace, pod.kubeconfig)
    async with platform.launcher(store) as launcher:
        starting = asyncio.create_task(launcher.start(platform.spec()))
        await asyncio.sleep(1)
        assert not starting.done()
        cluster.kubectl("delete", "quota", "none", "--namespace", namespace)
        assert await output_of(await starting, "echo started") == "started\n"


@pytest.mark.cluster
async def test_a_pod_that_reaches_its_deadline_is_lost(pod, store):
    async with pod.but(deadline_seconds=4).launcher(store) as launcher:
        with pytest.raises(SandboxLost):
            await (await launcher.start(pod.spec())).run("sleep 200", timeout_seconds=200)


@pytest.mark.cluster
async def test_a_pod_that_passes_its_disk_limit_is_broken(pod, store):
    async with pod.launcher(store) as launcher:
        sandbox = await launcher.start(pod.spec(resources=Resources(disk_mib=32)))
        with pytest.raises(SandboxBroken, match="disk limit"):
            await sandbox.run("head -c 64M /dev/zero >big; sleep 200", timeout_seconds=200)


def test_settings_shape_the_pod_and_no_request_passes_its_limit():
    placement = PodSettings(runtime_class_name="gvisor", node_selector={"a": "b"}, image_pull_secrets=["pull"])
    settings = SandboxSettings(pod=placement)
    spec = Platform(settings).spec(resources=Resources(memory_mib=64, gpus=2))
    manifest = pod_for(spec, settings, "image", copy_runner=False, lent=[])
    assert manifest["metadata"]["labels"]["terminaluniverse.dev/network"] == "off"
    made = manifest["spec"]
    assert made["containers"][0]["resources"] == {
        "limits": {"cpu": "2", "memory": "64Mi", "ephemeral-storage": "10240Mi", "nvidia.com/gpu": "2"},
        "requests": {"cpu": "100m", "memory": "64Mi", "ephemeral-storage": "256Mi"},
    }
    assert (made["runtimeClassName"], made["nodeSelector"]) == ("gvisor", {"a": "b"})
    assert made["imagePullSecrets"] == [{"name": "pull"}]


def test_settings_that_name_one_amount_keep_the_other_defaults():
    settings = SandboxSettings.model_validate({"resources": {"cpus": 4}, "pod": {"requests": {"cpu": "1"}}})
    assert settings.resources == Resources(cpus=4, memory_mib=4096, disk_mib=10240, gpus=0)
    assert settings.pod.requests == {"cpu": "1", "memory": "256Mi", "ephemeral-storage": "256Mi"}


def evicted(message):
    return {"reason": "Evicted", "message": message}


@pytest.mark.parametrize(
    ("status", "container", "expected"),
    [
        ({}, {"reason": "OOMKilled", "exitCode": 137}, SandboxBroken),
        ({}, {"reason": "Error", "exitCode": 139}, SandboxBroken),
        (evicted("Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. "), {}, SandboxBroken),
        (evicted("The node was low on resource: ephemeral-storage. "), {}, SandboxLost),
        ({"reason": "DeadlineExceeded"}, {}, SandboxLost),
        ({"conditions": [{"type": "DisruptionTarget", "status": "True"}]}, {"reason": "OOMKilled"}, SandboxLost),
        ({}, {"reason": "Unknown", "exitCode": 255}, SandboxLost),
        ({}, {}, SandboxLost),
    ],
)
def test_a_pods_ending_is_blamed_on_whoever_caused_it(status, container, expected):
    statuses = [{"name": "sandbox", "state": {"terminated": {"exitCode": 137} | container}}]
    containers = [{"name": "sandbox", "image": "image"}]
    pod = {"metadata": {"name": "p"}, "spec": {"containers": containers}}
    assert type(ending(pod | {"status": status | {"containerStatuses": statuses}})) is expected


@pytest.mark.parametrize(
    ("reference", "known", "expected"),
    [
        ("ubuntu:24.04", "docker.io/library/ubuntu@sha256:1", "ubuntu@sha256:1"),
        ("registry.test:5000/a/b", "registry.test:5000/a/b@sha256:1", "registry.test:5000/a/b@sha256:1"),
        ("ubuntu@sha256:2", "docker.io/library/ubuntu@sha256:1", "ubuntu@sha256:2"),
        ("loaded:1", "sha256:1", "loaded:1"),
        ("loaded:1", "docker.io/library/import-2026@sha256:1", "loaded:1"),
    ],
)
def test_an_image_is_pinned_only_by_a_digest_that_can_be_pulled(reference, known, expected):
    assert pinned(reference, [known]) == expected
