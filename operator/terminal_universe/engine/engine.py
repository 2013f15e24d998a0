"""Runs one task for each unfinished resource. Whoever watches the resources feeds it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, cast

from terminal_universe.api.endings import Ending
from terminal_universe.api.resource import AnyResource, Ref
from terminal_universe.engine import environments, rollouts, tasks, verifications
from terminal_universe.engine.job import Ended, Job, Other, Surroundings
from terminal_universe.engine.ledger import Ledger
from terminal_universe.engine.objects import Gone, Objects
from terminal_universe.engine.slots import Slots
from terminal_universe.errors import UniverseError
from terminal_universe.stages.stage import Services

log = logging.getLogger(__name__)

RECONCILERS: dict[str, Callable[[Job[Any]], Awaitable[Ending]]] = {
    "Environment": environments.reconcile,
    "SynthesisTask": tasks.reconcile,
    "Rollout": rollouts.reconcile,
    "Verification": verifications.reconcile,
}
DELETED = Ending(outcome="Errored", reason="Deleted", message="it was deleted before it finished")


@dataclass
class _Entry:
    job: Job[Any]
    task: asyncio.Task[None] | None = None
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Engine:
    def __init__(self, services: Services, objects: Objects, *, names_may_appear: bool) -> None:
        self.ledger = Ledger(services.store)
        slots = Slots(services.settings.limits.concurrency)
        self._around = Surroundings(services, objects, self.ledger, slots, self, names_may_appear)
        self._entries: dict[Ref, _Entry] = {}
        self._watchers: dict[Ref, asyncio.Event] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def observe(self, resource: AnyResource) -> None:
        """Take note of a resource as it was seen. Stale news and echoes of our own writes change nothing."""
        if resource.metadata.deletion_timestamp:
            self.forget(resource.ref, resource.metadata.uid)
            return
        entry = self._entries.get(resource.ref)
        if entry and entry.job.resource.metadata.uid != resource.metadata.uid:
            self.forget(resource.ref, entry.job.resource.metadata.uid)
            entry = None
        if not entry:
            entry = self._entries[resource.ref] = _Entry(Job(resource, self._around))
            if resource.status.outcome and resource.status.observed_generation == resource.metadata.generation:
                entry.settled.set()
            else:
                self._start(entry)
            self.notify(resource.ref)
        elif resource.metadata.generation > (known := entry.job.resource).metadata.generation:
            known.metadata, known.spec = resource.metadata, resource.spec
            self._start(entry)

    def forget(self, ref: Ref, uid: str) -> None:
        """The resource is gone: stop its work and remove its sandboxes."""
        entry = self._entries.get(ref)
        if entry and entry.job.resource.metadata.uid == uid:
            del self._entries[ref]
            if not entry.settled.is_set():
                self._replace_task(entry, self._abandon)
            self.notify(ref)

    async def finish(self, resource: Other) -> Other:
        self.observe(resource)
        entry = self._entries[resource.ref]
        if entry.settled.is_set() and entry.job.resource.status.outcome == "Errored":
            self._start(entry)
        await entry.settled.wait()
        return cast(Other, entry.job.resource)

    def current(self, ref: Ref) -> AnyResource | None:
        entry = self._entries.get(ref)
        return entry.job.resource if entry else None

    async def changed(self, ref: Ref) -> None:
        await self._watchers.setdefault(ref, asyncio.Event()).wait()

    def notify(self, ref: Ref) -> None:
        if event := self._watchers.pop(ref, None):
            event.set()

    async def stop(self, *, keep_sandboxes: bool) -> None:
        """Sandboxes that are kept can be attached to by the next process."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if not keep_sandboxes:
            await asyncio.gather(*(entry.job.remove_sandboxes() for entry in self._entries.values()))

    def _start(self, entry: _Entry) -> None:
        entry.settled.clear()
        resource = entry.job.resource
        resource.status.observed_generation = resource.metadata.generation
        resource.status.progress("Starting")
        self._replace_task(entry, self._drive)

    def _replace_task(self, entry: _Entry, work: Callable[[_Entry], Awaitable[None]]) -> None:
        async def after(previous: asyncio.Task[None] | None) -> None:
            if previous:
                await asyncio.wait([previous])
            await work(entry)

        if entry.task:
            entry.task.cancel()
        entry.task = asyncio.create_task(after(entry.task), name=str(entry.job.resource.ref))
        self._tasks.add(entry.task)
        entry.task.add_done_callback(self._tasks.discard)

    async def _abandon(self, entry: _Entry) -> None:
        entry.job.resource.status.end(DELETED)
        entry.settled.set()
        await entry.job.remove_sandboxes()

    async def _drive(self, entry: _Entry) -> None:
        resource = entry.job.resource
        try:
            await self._end(entry.job, await _guarded(entry.job, RECONCILERS[resource.kind](entry.job)))
        except Gone:
            self.forget(resource.ref, resource.metadata.uid)
            return
        except Exception:  # whoever waits for it must still be let go
            log.exception("%s: its ending could not be written", resource.ref)
        entry.settled.set()

    async def _end(self, job: Job[Any], ending: Ending) -> None:
        """The record comes before the status, so that whoever sees Finished can export."""
        resource = job.resource
        await job.remove_sandboxes()

        async def record() -> Ending:
            resource.status.end(ending)
            if resource.status.key:
                await self.ledger.write(resource)
            return ending

        ending = await _guarded(job, record())
        resource.status.end(ending)
        await job.publish()
        log.info("%s: %s: %s %s", resource.ref, ending.outcome, ending.reason, ending.message)
        warning = ending.outcome in ("Rejected", "Errored")
        if warning or not resource.metadata.owner_references:
            await self._around.objects.announce(resource, ending.reason, ending.message, warning=warning)


async def _guarded(job: Job[Any], work: Awaitable[Ending]) -> Ending:
    try:
        return await work
    except Ended as ended:
        return ended.ending
    except UniverseError as error:
        return Ending.of(error)
    except Gone:
        raise
    except Exception as error:  # a bug must end one resource, and not the engine
        log.exception("%s: unexpected error", job.resource.ref)
        message = f"a bug in Terminal Universe ({type(error).__name__}): the log has the details"
        return Ending(outcome="Errored", reason="InternalError", message=message)
