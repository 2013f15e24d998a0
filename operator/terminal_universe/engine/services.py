"""Opens what the stages need."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from terminal_universe.config.settings import Settings
from terminal_universe.kube.client import Kube
from terminal_universe.models.protocol import Model
from terminal_universe.sandbox.launchers import open_launcher
from terminal_universe.stages.stage import Services
from terminal_universe.stages.workers import Workers
from terminal_universe.store.folder import FolderStore


@asynccontextmanager
async def open_services(
    settings: Settings, store: FolderStore, models: Mapping[str, Model], kube: Kube | None = None
) -> AsyncIterator[Services]:
    launcher, workers = await open_launcher(settings.sandbox, store, kube), Workers()
    try:
        yield Services(settings, store, launcher, models, workers)
    finally:
        workers.close()
        await launcher.close()
