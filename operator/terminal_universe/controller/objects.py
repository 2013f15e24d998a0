"""Resources in Kubernetes."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from terminal_universe.api.resource import API_VERSION, AnyResource
from terminal_universe.engine.objects import Gone, R
from terminal_universe.errors import SetupError
from terminal_universe.kube.client import ApiError, Json, Kube

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 15


def collection_path(kind: type[AnyResource], namespace: str) -> str:
    return f"/apis/{API_VERSION}/namespaces/{namespace}/{kind.plural}"


def _siblings_path(resource: AnyResource) -> str:
    return collection_path(type(resource), resource.metadata.namespace)


class ClusterObjects:
    def __init__(self, kube: Kube) -> None:
        self._kube = kube

    async def create(self, resource: R) -> R:
        body = resource.manifest() | {"metadata": resource.metadata.model_dump(exclude_defaults=True)}
        while True:
            try:
                return type(resource).model_validate(await self._persist("POST", _siblings_path(resource), body))
            except ApiError as error:
                if error.status != 409:
                    raise SetupError("CreationRefused", f"{resource.ref} cannot be created: {error}") from error
            if existing := await self._get(resource):
                return type(resource).model_validate(existing)

    async def list(self, kind: type[R], namespace: str, labels: dict[str, str]) -> Sequence[R]:
        listing = await self._persist("GET", collection_path(kind, namespace))
        resources = map(kind.model_validate, listing["items"])
        return [resource for resource in resources if labels.items() <= resource.metadata.labels.items()]

    async def update_status(self, resource: AnyResource) -> None:
        patch = [
            {"op": "test", "path": "/metadata/uid", "value": resource.metadata.uid},  # never a namesake's status
            {"op": "add", "path": "/status", "value": resource.status.model_dump(mode="json", exclude_none=True)},
        ]
        path = f"{_siblings_path(resource)}/{resource.metadata.name}/status"
        try:
            await self._persist("PATCH", path, patch, "application/json-patch+json")
        except ApiError as error:
            existing = await self._get(resource)
            if not existing or existing["metadata"]["uid"] != resource.metadata.uid:
                raise Gone from error
            raise

    async def announce(self, resource: AnyResource, reason: str, message: str, *, warning: bool) -> None:
        metadata, now = resource.metadata, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        event = {
            "metadata": {"generateName": f"{metadata.name[:200]}-"},
            "involvedObject": {"apiVersion": API_VERSION, "kind": resource.kind}
            | metadata.model_dump(include={"name", "namespace", "uid"}),
            "type": "Warning" if warning else "Normal",
            "reason": reason,
            "message": message,
            "source": {"component": "terminal-universe"},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        try:
            await self._kube.request("POST", f"/api/v1/namespaces/{metadata.namespace}/events", event)
        except ApiError as error:
            log.warning("%s: an Event was not posted: %s", resource.ref, error)

    async def _get(self, resource: AnyResource) -> Json | None:
        try:
            return await self._persist("GET", f"{_siblings_path(resource)}/{resource.metadata.name}")
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    async def _persist(
        self, method: str, path: str, body: object = None, content_type: str = "application/json"
    ) -> Json:
        """Nothing can go on without the API server, so wait for as long as it is away or over its quota."""
        pause = 0.25
        while True:
            try:
                return await self._kube.request(method, path, body, content_type=content_type)
            except ApiError as error:
                if error.status not in (0, 429) and error.status < 500 and "exceeded quota" not in error.message:
                    raise
                log.warning("%s %s will be tried again: %s", method, path, error)
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
