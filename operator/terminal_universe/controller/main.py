"""kopf observes, and the engine works. No handler does anything that takes time."""

import asyncio
import logging
from dataclasses import replace
from typing import Any

import kopf
from pydantic import ValidationError

from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import GROUP, VERSION, Ref
from terminal_universe.api.validation import explain
from terminal_universe.config.settings import Settings
from terminal_universe.controller import endpoints
from terminal_universe.controller.objects import ClusterObjects, collection_path
from terminal_universe.engine.engine import Engine
from terminal_universe.engine.services import open_services
from terminal_universe.errors import SetupError
from terminal_universe.kube.client import ApiError, Kube
from terminal_universe.models.catalogue import open_models
from terminal_universe.store.folder import FolderStore

log = logging.getLogger(__name__)


async def run_operator(settings: Settings, store: FolderStore, namespaces: list[str]) -> None:
    ready = asyncio.Event()
    async with (
        await Kube.connect() as kube,
        endpoints.serve(endpoints.monitoring_app(kube, namespaces, ready), None, endpoints.MONITORING_PORT),
        endpoints.serve(
            endpoints.store_app(store, settings.limits.trajectory_bytes), "127.0.0.1", endpoints.STORE_PORT
        ),
        open_models(settings.models) as models,
        open_services(settings, store, models, kube) as services,
    ):
        await _check_access(kube, namespaces)
        engine = Engine(services, ClusterObjects(kube), names_may_appear=True)
        await engine.ledger.recount()
        await kopf.operator(
            registry=_handlers(engine, kube.address),
            settings=_kopf_settings(),
            standalone=True,
            namespaces=namespaces,
            ready_flag=ready,
        )


async def _check_access(kube: Kube, namespaces: list[str]) -> None:
    """kopf would start, and watch nothing."""
    for namespace in namespaces:
        for kind in KINDS.values():
            try:
                await kube.request("GET", collection_path(kind, namespace), query={"limit": "1"})
            except ApiError as error:
                cause = "its CRD is not installed" if error.status == 404 else error.message
                raise SetupError("CannotWatch", f"cannot watch {kind.plural} in {namespace}: {cause}") from error


def _handlers(engine: Engine, api_address: str) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()

    async def observe(event: kopf.RawEvent, **_: Any) -> None:
        body = event["object"]
        ref = Ref(body["kind"], body["metadata"]["namespace"], body["metadata"]["name"])
        if event["type"] == "DELETED":
            engine.forget(ref, body["metadata"]["uid"])
            return
        try:
            engine.observe(KINDS[ref.kind].model_validate(body))
        except ValidationError as error:
            log.error("%s is ignored, because its CRD is of another release: %s", ref, explain(error))

    for kind in KINDS.values():
        kopf.on.event(GROUP, VERSION, kind.plural, registry=registry)(observe)

    @kopf.on.login(registry=registry)
    async def login(**arguments: Any) -> kopf.ConnectionInfo | None:
        account = kopf.login_with_service_account(**arguments)
        # kopf would go by the Service's name, and so depend on the cluster's DNS.
        return replace(account, server=api_address) if account else kopf.login_with_kubeconfig(**arguments)

    @kopf.on.cleanup(registry=registry)
    async def stop(**_: Any) -> None:
        await engine.stop(keep_sandboxes=True)

    return registry


def _kopf_settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.scanning.disabled = True  # watching CRDs and namespaces would need rights over the whole cluster
    settings.posting.enabled = False
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.connect_timeout = 10
    settings.watching.chunk_size = 500
    settings.networking.request_timeout = 30
    return settings
