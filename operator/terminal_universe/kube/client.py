"""Requests with plain dictionaries: the official client's typed models cost 25 times the JSON."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator, Mapping, Sequence
from typing import Any, Self

import aiohttp
from kubernetes.aio import client, config

from terminal_universe.errors import InfrastructureError, SetupError

Json = dict[str, Any]
Query = Mapping[str, str] | Sequence[tuple[str, str]]

REQUESTS_AT_ONCE = 32
REQUEST_SECONDS = 30
HEARTBEAT_SECONDS = 30


class ApiError(InfrastructureError):
    """The API server refused. `status` is 0 if it did not answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__("KubernetesError", message)
        self.status = status


class Kube:
    def __init__(self, configuration: client.Configuration, namespace: str) -> None:
        configuration.connection_pool_maxsize = 0  # a held stream keeps its connection, so a cap would queue silently
        self.namespace = namespace
        self.address: str = configuration.host
        self._configuration = configuration
        self._session: aiohttp.ClientSession = client.rest.RESTClientObject(configuration)._create_pool_manager()
        self._slots = asyncio.Semaphore(REQUESTS_AT_ONCE)

    @classmethod
    async def connect(cls, kubeconfig: str | None = None) -> Self:
        """By the given kubeconfig, the pod's service account, or the user's kubeconfig, in that order."""
        configuration = client.Configuration()
        try:
            if not kubeconfig and "KUBERNETES_SERVICE_HOST" in os.environ and "KUBECONFIG" not in os.environ:
                config.load_incluster_config(client_configuration=configuration)
                return cls(configuration, "default")
            await config.load_kube_config(kubeconfig, client_configuration=configuration)
            _, context = config.list_kube_config_contexts(kubeconfig)
        except (config.ConfigException, OSError) as error:
            raise SetupError("NoCluster", f"no cluster to talk to: {error}") from error
        return cls(configuration, context["context"].get("namespace", "default"))

    async def close(self) -> None:
        await self._session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def request(
        self, method: str, path: str, body: object = None, *, query: Query = (), content_type: str = "application/json"
    ) -> Json:
        try:
            async with self._slots:
                response = await self._open(method, path, body, query, content_type, REQUEST_SECONDS)
                answer: Json = json.loads(await response.read())
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _unreachable(error) from error
        return answer

    async def watch(self, path: str, query: Mapping[str, str], seconds: int = 300) -> AsyncGenerator[Json]:
        """Watch events, until the server ends the watch after `seconds`."""
        query = {**query, "watch": "1", "timeoutSeconds": str(seconds)}
        try:
            async with await self._open(
                "GET", path, None, query, "application/json", seconds + REQUEST_SECONDS
            ) as events:
                async for line in events.content:
                    yield json.loads(line)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _unreachable(error) from error

    async def websocket(self, path: str, query: Query, protocol: str) -> aiohttp.ClientWebSocketResponse:
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                return await self._session.ws_connect(
                    self.address + path,
                    params=query,
                    protocols=[protocol],
                    heartbeat=HEARTBEAT_SECONDS,
                    max_msg_size=0,
                    **await self._credentials(),
                )
        except aiohttp.WSServerHandshakeError as error:
            raise ApiError(error.status, f"the API server refused a stream to {path} with {error.status}") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _unreachable(error) from error

    async def _open(
        self, method: str, path: str, body: object, query: Query, content_type: str, seconds: int
    ) -> aiohttp.ClientResponse:
        options = await self._credentials()
        options["headers"]["Content-Type"] = content_type
        response = await self._session.request(
            method,
            self.address + path,
            params=query,
            data=None if body is None else json.dumps(body),
            timeout=aiohttp.ClientTimeout(total=seconds),
            **options,
        )
        if not response.ok:
            is_status = response.content_type == "application/json"
            raise ApiError(response.status, (await response.json())["message"] if is_status else await response.text())
        return response

    async def _credentials(self) -> Json:
        """Asked for each time, because tokens rotate."""
        schemes: Any = await self._configuration.auth_settings()
        return {
            "headers": {scheme["key"]: scheme["value"] for scheme in schemes.values() if scheme["value"]},
            "server_hostname": self._configuration.tls_server_name,
            "proxy": self._configuration.proxy,
        }


def _unreachable(error: Exception) -> ApiError:
    return ApiError(0, f"the API server did not answer: {str(error) or 'timed out'}")
