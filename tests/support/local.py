"""The engine on this machine, with real sandboxes and a scripted endpoint."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import Ref
from terminal_universe.config.settings import Settings
from terminal_universe.engine.engine import Engine
from terminal_universe.engine.objects import LocalObjects
from terminal_universe.engine.services import open_services
from terminal_universe.export.messages import write_messages
from terminal_universe.export.selection import Filters, select
from terminal_universe.models.catalogue import open_models
from terminal_universe.store.folder import FolderStore

TU = [sys.executable, "-c", "import sys; from terminal_universe.cli.main import main; sys.exit(main())"]


class Universe:
    def __init__(self, services):
        self.services = services
        self.store = services.store
        self.warnings = []
        self.objects = LocalObjects(self)
        self.engine = Engine(services, self.objects, names_may_appear=False)

    async def apply(self, manifest):
        """Returns the resource once it has finished."""
        return await self.engine.finish(await self.objects.create(KINDS[manifest["kind"]].model_validate(manifest)))

    async def exported(self, **filters):
        selected, _ = await select(self.store, Filters(**filters))
        with tempfile.TemporaryDirectory() as folder:
            await write_messages(self.store, selected, Path(folder, "sft.jsonl"))
            return [json.loads(line) for line in Path(folder, "sft.jsonl").read_text().splitlines()]

    def get(self, kind, name):
        return self.engine.current(Ref(kind, "default", name))

    def delete(self, kind, name):
        for resource in self.objects.delete(Ref(kind, "default", name)):
            self.engine.forget(resource.ref, resource.metadata.uid)

    def changed(self, resource):
        pass

    def warned(self, resource, message):
        self.warnings.append(message)


@asynccontextmanager
async def universe(folder, server, **settings):
    defaults = {"models": {"scripted": {"baseUrl": server.url}}, "sandbox": {"launcher": "bubblewrap"}}
    settings = Settings.model_validate(defaults | settings)
    async with open_models(settings.models) as models, open_services(settings, FolderStore(folder), models) as services:
        local = Universe(services)
        try:
            yield local
        finally:
            await local.engine.stop(keep_sandboxes=False)


def ending(resource):
    return resource.status.outcome, resource.status.reason


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


def model_variables(server, **overrides):
    return {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none", "OPENAI_MODEL": "scripted"} | overrides


def tu(*arguments, env=None):
    command = [*TU, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, timeout=300)
