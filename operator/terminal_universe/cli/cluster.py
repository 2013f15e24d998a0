"""Reaching the operator with nothing but a kubeconfig."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from terminal_universe.controller.endpoints import STORE_PORT
from terminal_universe.errors import SetupError
from terminal_universe.kube.client import ApiError, Json, Kube
from terminal_universe.kube.forward import forward
from terminal_universe.store.remote import RemoteStore

OPERATOR = {"labelSelector": "app.kubernetes.io/name=terminal-universe", "fieldSelector": "status.phase=Running"}


@asynccontextmanager
async def operator_store(kube: Kube, namespace: str, *, must_watch: bool = False) -> AsyncIterator[RemoteStore]:
    operator = await _find_operator(kube, namespace)
    pod, options = operator["metadata"], operator["spec"]["containers"][0]["args"]
    watched = [option.removeprefix("--namespace=") for option in options if option.startswith("--namespace=")]
    if must_watch and namespace not in watched:
        raise SetupError("NoOperator", f"no operator watches the namespace {namespace}: try -n {' or '.join(watched)}")
    async with (
        forward(kube, pod["namespace"], pod["name"], STORE_PORT) as socket,
        aiohttp.ClientSession(connector=aiohttp.UnixConnector(socket)) as session,
    ):
        yield RemoteStore(session)


async def _find_operator(kube: Kube, namespace: str) -> Json:
    """The one in the namespace, or else the only one in the cluster."""
    pods = await _running(kube, f"/api/v1/namespaces/{namespace}/pods")
    if not pods:
        try:
            pods = await _running(kube, "/api/v1/pods")
        except ApiError as error:
            if error.status != 403:
                raise
    places = sorted({pod["metadata"]["namespace"] for pod in pods})
    if len(places) != 1:
        others = f"there are some in {', '.join(places)}" if places else "is the chart installed?"
        raise SetupError("NoOperator", f"no operator is running in the namespace {namespace}: {others}")
    return pods[0]


async def _running(kube: Kube, path: str) -> list[Json]:
    pods = (await kube.request("GET", path, query=OPERATOR))["items"]
    return [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
