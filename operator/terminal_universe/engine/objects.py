"""Where resources live: Kubernetes on a cluster, a dictionary on a laptop."""

import uuid
from collections.abc import Sequence
from typing import Protocol, TypeVar, cast

from terminal_universe.api.resource import AnyResource, Ref

R = TypeVar("R", bound=AnyResource)


class Gone(Exception):
    """The resource has been deleted."""


class Objects(Protocol):
    async def create(self, resource: R) -> R:
        """Returns whatever has that name afterwards, which may be an earlier resource."""

    async def list(self, kind: type[R], namespace: str, labels: dict[str, str]) -> Sequence[R]: ...

    async def update_status(self, resource: AnyResource) -> None:
        """Raises Gone."""

    async def announce(self, resource: AnyResource, reason: str, message: str, *, warning: bool) -> None:
        """Tell people. It never fails."""


class Listener(Protocol):
    def changed(self, resource: AnyResource) -> None: ...

    def warned(self, resource: AnyResource, message: str) -> None: ...


class LocalObjects:
    def __init__(self, listener: Listener) -> None:
        self._resources: dict[Ref, AnyResource] = {}
        self._listener = listener

    async def create(self, resource: R) -> R:
        if resource.ref not in self._resources:
            metadata = resource.metadata.model_copy(update={"uid": str(uuid.uuid4()), "generation": 1})
            self._resources[resource.ref] = resource.model_copy(
                update={"metadata": metadata, "status": type(resource.status)()}
            )
        return cast(R, self._resources[resource.ref])

    async def list(self, kind: type[R], namespace: str, labels: dict[str, str]) -> Sequence[R]:
        return [
            resource
            for resource in self._resources.values()
            if isinstance(resource, kind)
            and resource.metadata.namespace == namespace
            and labels.items() <= resource.metadata.labels.items()
        ]

    async def update_status(self, resource: AnyResource) -> None:
        if resource.ref not in self._resources:
            raise Gone
        self._listener.changed(resource)

    async def announce(self, resource: AnyResource, reason: str, message: str, *, warning: bool) -> None:
        if warning and not resource.status.outcome:  # the listener has heard of an ending already
            self._listener.warned(resource, message)

    def delete(self, ref: Ref) -> Sequence[AnyResource]:
        """Delete a resource and all that it owns, and return them."""
        resource = self._resources.pop(ref)
        owned = [
            child.ref
            for child in self._resources.values()
            if any(owner.uid == resource.metadata.uid for owner in child.metadata.owner_references)
        ]
        return [resource, *(deleted for child in owned for deleted in self.delete(child))]
