"""Sandboxes that are pods."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from functools import partial

from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.kube.client import ApiError, Json, Kube
from terminal_universe.kube.exec import ExecStream
from terminal_universe.sandbox.base import BaseLauncher, Key, key_of
from terminal_universe.sandbox.mounting import fill
from terminal_universe.sandbox.pod_spec import (
    CONTAINER,
    COPIER,
    END_FILLER,
    FILLER,
    NAME_LABEL,
    ending,
    lost,
    pod_for,
    statuses,
)
from terminal_universe.sandbox.protocol import SandboxLost, SandboxSpec
from terminal_universe.sandbox.references import pinned
from terminal_universe.sandbox.session import Session
from terminal_universe.sandbox.transport import Channel, Transport, working_folders
from terminal_universe.store.folder import FolderStore

DEFAULT_IMAGE = "ubuntu:24.04"
WATCH_SECONDS = 10
PULL_FAULTS = {"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}
PASSING_PULL_FAULTS = ("qps exceeded", "toomanyrequests", "too many requests", "service unavailable", "bad gateway")


def _pods(namespace: str) -> str:
    return f"/api/v1/namespaces/{namespace}/pods"


class PodLauncher(BaseLauncher):
    def __init__(self, settings: SandboxSettings, store: FolderStore, kube: Kube) -> None:
        super().__init__(settings, store)
        self._kube = kube
        self._made: dict[Key, Json] = {}
        """Spares a search, which an API server may answer by reading every pod of the namespace."""
        self._runner_images = {settings.runner_image}
        self._unusable: set[tuple[str, str]] = set()
        """Each image with each working folder that it must be lent."""

    @property
    def description(self) -> str:
        return "pods"

    async def start(self, spec: SandboxSpec) -> Session:
        session = await super().start(spec)
        # Only root can make a missing /app. Whether an image's user is root shows only once it runs.
        if folders := session.link.unusable:
            self._unusable |= {(image, folder) for image in (self._image(spec), session.image) for folder in folders}
            return await super().start(spec)
        return session

    def _image(self, spec: SandboxSpec) -> str:
        return spec.image or self._settings.image or DEFAULT_IMAGE

    async def _create(self, spec: SandboxSpec) -> Transport:
        image = self._image(spec)
        copy_runner = spec.runner and image not in self._runner_images
        if copy_runner and not self._settings.runner_image:
            raise SetupError("NoRunner", f"tests cannot run on {image}: the setting sandbox.runnerImage is empty")
        lent = [folder for folder in working_folders(spec) if (image, folder) in self._unusable]
        manifest = pod_for(spec, self._settings, image, copy_runner=copy_runner, lent=lent)
        await self._destroy(key_of(spec), from_cache=True)  # a pod that this process did not make is no recent one
        pod = self._made[key_of(spec)] = await self._admitted(spec, manifest)
        if spec.mount:
            await self._running(pod, FILLER)
            await fill(self._store, spec.mount, partial(self._exec, pod, FILLER), END_FILLER)
        pod = await self._running(pod, CONTAINER)
        for status in statuses(pod).values():
            if status["image"] == self._settings.runner_image:
                self._runner_images.add(pinned(status["image"], [_image_id(status)]))
        return self._transport(spec, pod)

    async def _admitted(self, spec: SandboxSpec, manifest: Json) -> Json:
        pause = 0.05
        while True:
            try:
                return await self._kube.request("POST", _pods(spec.owner.namespace), manifest)
            except ApiError as error:
                if "being terminated" in error.message or error.status == 404:
                    raise SandboxLost("SandboxGone", f"the namespace is gone: {error}") from error
                if error.status in {400, 401, 403, 422} and not _will_pass(error.message):
                    raise SetupError("PodRefused", f"the cluster refuses a sandbox's pod: {error}") from error
                if error.status not in {403, 409, 429}:
                    raise
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 5)

    async def _running(self, pod: Json, container: str) -> Json:
        name, uid, scheduled = pod["metadata"]["name"], pod["metadata"]["uid"], None
        async with aclosing(self._states(pod)) as states:
            async for state in states:
                if state is None or state["metadata"]["uid"] != uid:
                    break
                if fault := lost(state):
                    raise fault
                if _has_started(state, container):
                    return state
                if "nodeName" in state["spec"]:
                    scheduled = scheduled or time.monotonic()
                    if time.monotonic() - scheduled > self._settings.start_timeout_seconds:
                        waits = [found["state"].get("waiting") for found in statuses(state).values()]
                        raise InfrastructureError("SandboxStartTimeout", f"the pod {name} has not started: {waits}")
        raise SandboxLost("SandboxGone", f"the pod {name} was deleted before it started")

    async def _states(self, pod: Json) -> AsyncGenerator[Json | None]:
        """Each watch opens with the pod as it stands, so there is a state at least every WATCH_SECONDS."""
        namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        # With no version, an API server on an old etcd stalls for seconds, waiting for its cache to be the newest.
        query = {"fieldSelector": f"metadata.name={name}", "resourceVersion": "0"}
        while True:
            async with aclosing(self._kube.watch(_pods(namespace), query, WATCH_SECONDS)) as events:
                async for event in events:
                    if event["type"] != "ERROR":
                        yield None if event["type"] == "DELETED" else event["object"]
            yield await self._if_there("GET", pod)

    async def _find(self, spec: SandboxSpec, identity: str) -> Transport:
        pods = {pod["metadata"]["uid"]: pod for pod in await self._labelled(key_of(spec))}
        return self._transport(spec, _alive(spec, pods.get(identity)))

    async def _destroy(self, key: Key, *, from_cache: bool = False) -> None:
        made = self._made.pop(key, None)
        for pod in [made] if made else await self._labelled(key, from_cache=from_cache):
            if "deletionTimestamp" not in pod["metadata"]:
                await self._if_there("DELETE", pod)

    async def _labelled(self, key: Key, *, from_cache: bool = False) -> list[Json]:
        query = {"labelSelector": f"{NAME_LABEL}={key[1]}", "resourceVersion": "0" if from_cache else ""}
        return list((await self._kube.request("GET", _pods(key[0]), query=query))["items"])

    async def _if_there(self, method: str, pod: Json) -> Json | None:
        try:
            return await self._kube.request(method, f"{_pods(pod['metadata']['namespace'])}/{pod['metadata']['name']}")
        except ApiError as error:
            if error.status != 404:
                raise
        return None

    async def _exec(self, pod: Json, container: str, argv: Sequence[str]) -> Channel:
        namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        try:
            return await ExecStream.open(self._kube, namespace, name, container, argv)
        except ApiError as error:
            if error.status == 403:
                raise SetupError("PodRefused", f"this account may not run commands in pods: {error}") from error
            raise

    def _transport(self, spec: SandboxSpec, pod: Json) -> Transport:
        uid, status = pod["metadata"]["uid"], statuses(pod)[CONTAINER]
        open_stream = partial(self._exec, pod, CONTAINER)

        async def check() -> None:
            _alive(spec, await self._if_there("GET", pod))

        image_id = _image_id(status)
        return Transport(uid, pinned(status["image"], [image_id]), image_id.rpartition("@")[2], open_stream, check)


def _alive(spec: SandboxSpec, pod: Json | None) -> Json:
    if pod is None:
        raise SandboxLost("SandboxGone", f"the pod of the sandbox {spec.name} was deleted")
    if fault := ending(pod):
        raise fault
    return pod


def _image_id(status: Json) -> str:
    return str(status["imageID"]).rpartition("://")[2]


def _will_pass(refusal: str) -> bool:
    return any(words in refusal for words in ("exceeded quota", "status unknown for quota", "service account"))


def _has_started(pod: Json, container: str) -> bool:
    for name, status in statuses(pod).items():
        image, waiting, ended = status["image"], status["state"].get("waiting"), status["state"].get("terminated")
        if waiting and waiting.get("reason") in PULL_FAULTS:
            message = waiting.get("message", "")
            if any(words in message.lower() for words in PASSING_PULL_FAULTS):
                raise InfrastructureError("RegistryBusy", f"the image {image} cannot be pulled just now: {message}")
            raise SetupError("ImageUnavailable", f"the image {image} cannot be pulled: {message}")
        if ended and (ended["exitCode"] or name == CONTAINER):
            said = ended.get("message") or f"it ended with status {ended['exitCode']}"
            if ended["exitCode"] in {137, 143, 255} or (ended["exitCode"] == 128 and "exec" not in said):
                raise SandboxLost("SandboxDisrupted", f"the node could not start {image}: {said}")
            needs = "the test runner" if name == COPIER else "bash"
            raise SetupError("ImageUnfit", f"{image} must have {needs}, and could not be started: {said}")
    return "running" in statuses(pod).get(container, {}).get("state", {})
