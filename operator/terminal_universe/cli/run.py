"""`tu run`: the whole chain on this machine."""

import asyncio
import fcntl
import logging
import signal
from argparse import Namespace
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from itertools import groupby
from pathlib import Path

from terminal_universe.api.records import DROPPED_ROWS, DroppedRows
from terminal_universe.api.resource import AnyResource
from terminal_universe.cli.corpus import Intake, rows_at
from terminal_universe.cli.export import STORE_FOLDER, export
from terminal_universe.cli.inputs import batch_labels, pairing_task, recovered_plan, repositories, sort_inputs, template
from terminal_universe.cli.progress import Progress
from terminal_universe.config.models import ModelSettings, Roles
from terminal_universe.config.settings import Settings, load_settings
from terminal_universe.engine.engine import Engine
from terminal_universe.engine.objects import LocalObjects
from terminal_universe.engine.services import open_services
from terminal_universe.errors import SetupError
from terminal_universe.export.selection import Filters
from terminal_universe.models.catalogue import open_models
from terminal_universe.models.protocol import Model
from terminal_universe.models.recording import Playback, Recorder
from terminal_universe.stages.stage import Services
from terminal_universe.store.folder import FolderStore

NAMESPACE = "default"
ENVIRONMENTS_FOR_EACH_SLOT = 2
WITH_A_MODEL = """\
No model is configured, so only what needs none was done. A model would fill each workspace's gaps, install its
dependencies and judge it, write new tasks and their verifiers, and attempt every task, which gives the records.
Set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL, and run the same command again to go on from here."""


def main(arguments: Namespace) -> int:
    logging.basicConfig(level=logging.WARNING, format="tu: %(message)s")
    try:
        return asyncio.run(_run(arguments))
    except asyncio.CancelledError:
        return 128 + signal.SIGTERM


async def _run(arguments: Namespace) -> int:
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    settings, progress = _settings(arguments), Progress()
    store = FolderStore(arguments.out / STORE_FOLDER)
    with _only_run_in(arguments.out):
        await _keep_playback_apart(store, arguments)
        async with _models(settings, arguments, progress) as models, open_services(settings, store, models) as services:
            progress.say(f"Commands run in {services.launcher.description}.")
            run = _LocalRun(services, progress)
            try:
                await run.everything(arguments)
            finally:
                await run.engine.stop(keep_sandboxes=False)
        await export(store, arguments.out, Filters(unverified=run.unverified))
    if not settings.models:
        print(WITH_A_MODEL)
    if progress.faults:
        print("Some inputs could not be read, or met an error: see above. Run again to retry only those.")
    return int(progress.faults > 0)


def _settings(arguments: Namespace) -> Settings:
    settings = load_settings(arguments.config)
    settings.repositories = repositories(arguments) + settings.repositories
    if arguments.concurrency:
        settings.limits.concurrency = arguments.concurrency
    if arguments.sandbox:
        settings.sandbox.launcher = arguments.sandbox
    if arguments.playback:
        settings.models, settings.roles = {Playback.name: ModelSettings()}, Roles()
    return settings


async def _keep_playback_apart(store: FolderStore, arguments: Namespace) -> None:
    """Finished work is never done again, so recorded replies would pass for a model's."""
    origin = b"playback" if arguments.playback else b"models"
    if (first := await store.create("replies-from", origin)) != origin:
        raise SetupError(
            "CannotWrite", f"{arguments.out} holds a run with replies from {first.decode()}: choose another --out"
        )


@contextmanager
def _only_run_in(folder: Path) -> Iterator[None]:
    try:
        lock = (folder / STORE_FOLDER / "lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        cause = "another `tu run` is using it" if isinstance(error, BlockingIOError) else error.strerror
        raise SetupError("CannotWrite", f"cannot work in {folder}: {cause}") from error
    with lock:
        yield


@asynccontextmanager
async def _models(settings: Settings, arguments: Namespace, progress: Progress) -> AsyncIterator[Mapping[str, Model]]:
    if arguments.playback:
        progress.say(f"No model is called: replies come from the model-written recording in {arguments.playback}.")
        yield {Playback.name: Playback(arguments.playback)}
        return
    async with open_models(settings.models) as models:
        await asyncio.gather(*(model.check_reachable() for model in models.values()))
        yield {name: Recorder(model, arguments.record) if arguments.record else model for name, model in models.items()}


class _LocalRun:
    def __init__(self, services: Services, progress: Progress) -> None:
        self.unverified = False
        """Whether anything in this run asked to go without a verifier."""
        self._services = services
        self._progress = progress
        self._objects = LocalObjects(progress)
        self.engine = Engine(services, self._objects, names_may_appear=False)

    async def everything(self, arguments: Namespace) -> None:
        spec, services = template(arguments), self._services
        resources, locations = sort_inputs(arguments.paths, NAMESPACE, self._progress)
        for _, of_one_kind in groupby(resources, lambda resource: resource.kind):
            await asyncio.gather(*map(self._finish, of_one_kind))

        # A corpus may not fit in memory, so only a window of it is in the engine, unless all must be paired.
        pairing = pairing_task(arguments, NAMESPACE) if services.models else None
        dropped = await services.store.find(DroppedRows, DROPPED_ROWS) or DroppedRows()
        intake = Intake(services.store, services.workers, self._progress, arguments.keep_benchmarks, dropped)
        intake.if_tests = recovered_plan(arguments, models=bool(services.models))
        window = asyncio.Semaphore(ENVIRONMENTS_FOR_EACH_SLOT * services.settings.limits.concurrency)

        async def pass_through(environment: AnyResource) -> None:
            await self._finish(environment)
            for deleted in () if pairing else self._objects.delete(environment.ref):
                self.engine.forget(deleted.ref, deleted.metadata.uid)
            window.release()

        running: set[asyncio.Task[None]] = set()
        rows = rows_at(locations, services.settings.limits.trajectory_bytes, arguments.out.resolve())
        async for environment in intake.environments(rows, spec, NAMESPACE, batch_labels(arguments)):
            await window.acquire()
            running.add(task := asyncio.create_task(pass_through(environment)))
            task.add_done_callback(running.discard)
        await services.store.put(DROPPED_ROWS, dropped.model_dump_json().encode())
        await asyncio.gather(*running)
        if pairing:
            await self._finish(pairing)

    async def _finish(self, resource: AnyResource) -> None:
        plans = getattr(resource.spec, "tasks", [resource.spec])
        self.unverified |= any(not getattr(plan, "verify", True) for plan in plans)
        await self.engine.finish(await self._objects.create(resource))
