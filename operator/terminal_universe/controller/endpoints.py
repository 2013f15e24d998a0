"""What the operator serves: metrics and probes to the cluster, and the store on loopback to `tu`."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from terminal_universe import metrics
from terminal_universe.errors import UniverseError
from terminal_universe.kube.client import ApiError, Kube
from terminal_universe.store.base import Store, blob_path, digest_of

MONITORING_PORT = 8080
STORE_PORT = 8081
SANDBOX_SELECTOR = "app.kubernetes.io/name=terminal-universe-sandbox"
PHASES = ("Pending", "Running", "Succeeded", "Failed", "Unknown")
STORE_PATH = re.compile(r"[\w-]+(/[\w-][\w.-]*)*")


def monitoring_app(kube: Kube, namespaces: list[str], ready: asyncio.Event) -> web.Application:
    async def scrape(_: web.Request) -> web.Response:
        if not ready.is_set():  # half-counted records would look like a reset followed by a burst
            raise web.HTTPServiceUnavailable(text="starting")
        with suppress(ApiError, TimeoutError):
            await asyncio.wait_for(_count_pods(kube, namespaces), 3)
        return web.Response(body=generate_latest(metrics.REGISTRY), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def readiness(_: web.Request) -> web.Response:
        return web.Response(text="ok") if ready.is_set() else web.Response(status=503, text="starting")

    app = web.Application()
    app.add_routes([web.get("/metrics", scrape), web.get("/healthz", alive), web.get("/readyz", readiness)])
    return app


async def _count_pods(kube: Kube, namespaces: list[str]) -> None:
    phases: Counter[str] = Counter()
    for namespace in namespaces:
        query = {"labelSelector": SANDBOX_SELECTOR, "resourceVersion": "0"}  # from the API server's cache
        pods = await kube.request("GET", f"/api/v1/namespaces/{namespace}/pods", query=query)
        phases.update(pod["status"]["phase"] for pod in pods["items"] if "deletionTimestamp" not in pod["metadata"])
    for phase in PHASES:
        metrics.PODS.labels(phase).set(phases[phase])


def store_app(store: Store, upload_bytes: int) -> web.Application:
    """Reads anything, and writes only blobs, which cannot replace other content."""

    async def handle(request: web.Request) -> web.Response:
        path = request.match_info["path"]
        if not STORE_PATH.fullmatch(path):
            raise web.HTTPBadRequest(text="not a path in the store")
        try:
            if request.method == "PUT":
                blob = await request.read()
                if path != blob_path(digest_of(blob)):
                    raise web.HTTPBadRequest(text="the content does not match its path")
                return web.Response(text=await store.put_blob(blob))
            if "list" in request.query:
                return web.json_response(await store.paths(path))
            data = await store.get(path)
        except UniverseError as error:
            raise web.HTTPServiceUnavailable(text=error.message) from error
        return web.Response(status=404) if data is None else web.Response(body=data)

    app = web.Application(client_max_size=upload_bytes)
    app.add_routes([web.put("/{path:.+}", handle), web.get("/{path:.+}", handle)])
    return app


@asynccontextmanager
async def serve(app: web.Application, host: str | None, port: int) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()
