"""One resource's way to its ending: what a reconciler may do, and what happens when that fails.

A reconciler is plain linear code that may be run again from the top at any time. A stage that has a record
returns it at once, and a child that exists is waited for, so running again costs next to nothing.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, cast

from terminal_universe import metrics
from terminal_universe.api.endings import Ending, one_line
from terminal_universe.api.records import STAGES, StageRecord
from terminal_universe.api.resource import (
    API_VERSION,
    GROUP,
    AnyResource,
    Input,
    Metadata,
    OwnerReference,
    Ref,
    child_name,
)
from terminal_universe.engine.ledger import Ledger
from terminal_universe.engine.objects import Objects, R
from terminal_universe.engine.slots import Slots
from terminal_universe.errors import InfrastructureError, SetupError, UniverseError
from terminal_universe.sandbox.protocol import Owner
from terminal_universe.stages.stage import Result, Services, Stage

log = logging.getLogger(__name__)

ENVIRONMENT_LABEL = f"{GROUP}/environment"
LISTING_SECONDS = 5
Other = TypeVar("Other", bound=AnyResource)
Work = Callable[[Stage], Awaitable[Result]]


class Ended(Exception):
    """Carries an ending out of a reconciler from wherever it was reached."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Registry(Protocol):
    """The other resources, as the engine knows them."""

    async def finish(self, resource: Other) -> Other:
        """See this existing resource through to its ending, trying again if it had ended in an error."""

    def observe(self, resource: AnyResource) -> None: ...

    def current(self, ref: Ref) -> AnyResource | None: ...

    async def changed(self, ref: Ref) -> None:
        """Wait until that resource appears or its status changes."""

    def notify(self, ref: Ref) -> None: ...


@dataclass(frozen=True)
class Surroundings:
    services: Services
    objects: Objects
    ledger: Ledger
    slots: Slots
    registry: Registry
    names_may_appear: bool
    """On a cluster, a resource that is named may be applied later."""


class Job(Generic[R]):
    def __init__(self, resource: R, around: Surroundings) -> None:
        self.resource = resource
        self.settings = around.services.settings
        self.store = around.services.store
        self.services = around.services
        self._around = around
        self._stages: set[Stage] = set()

    async def input(
        self, given: str | None, kind: type[Other], name: str, made: Callable[[Other], str | None], part: str = ""
    ) -> str:
        """The digest that the spec gives, or else what the resource that it names has made, pinned at first sight."""
        if given:
            return given
        status, what = self.resource.status, f"{kind.__name__}.{part}" if part else kind.__name__
        pinned: list[Input] = status.inputs or []
        if found := next((entry.digest for entry in pinned if (entry.kind, entry.name) == (what, name)), None):
            return found
        found = await self._wait_for(Ref(kind.__name__, self.resource.metadata.namespace, name), made)
        status.inputs = [*pinned, Input(kind=what, name=name, digest=found)]
        return found

    async def begin(self) -> None:
        """Fix the key. If the same work was done before, what it pinned holds again."""
        status = self.resource.status
        status.key = self.resource.key([entry.digest for entry in status.inputs or []])
        if (earlier := await self._around.ledger.find(self.resource)) and earlier.status.outcome != "Errored":
            for field in status.pinned:
                setattr(status, field, getattr(earlier.status, field))

    async def settled(
        self, kind: type[Other], labels: dict[str, str], made: Callable[[Other], str | None]
    ) -> dict[str, str]:
        """By name, what those with the labels have made, once each has made it or ended."""
        namespace, known = self.resource.metadata.namespace, set[str]()
        outputs: dict[str, str] = {}
        objects = self._around.objects
        while self._around.names_may_appear and not await objects.list(kind, namespace, labels):
            await self.report("Waiting", f"there are no such {kind.plural} yet")
            await asyncio.sleep(LISTING_SECONDS)
        while new := [each for each in await objects.list(kind, namespace, labels) if each.metadata.name not in known]:
            for other in new:  # all at once, while the list is fresh: the watch may be behind it
                self._around.registry.observe(other)
                known.add(other.metadata.name)
            for other in new:
                with suppress(SetupError):
                    outputs[other.metadata.name] = await self._wait_for(other.ref, made, listed=True)
        return dict(sorted(outputs.items()))

    async def _wait_for(self, ref: Ref, made: Callable[[Other], str | None], *, listed: bool = False) -> str:
        while True:
            other = cast(Other | None, self._around.registry.current(ref))
            if other and (found := made(other)):
                return found
            if other and other.status.outcome:
                raise SetupError("InputUnusable", f"{ref} ended with nothing to build on: {other.status.reason}")
            if not other and (listed or not self._around.names_may_appear):
                raise SetupError("InputNotFound", f"there is no {ref}")
            message = f"{ref} is not ready yet" if other else f"there is no {ref} yet"
            if message == self.resource.status.message:
                await self._around.registry.changed(ref)
            else:
                await self.report("Waiting", message)

    async def stage(
        self, name: str, work: Work, item: object = "", about: Mapping[str, str] | None = None
    ) -> StageRecord:
        """The stage's record, whatever its ending.

        Work that is only `about` some inputs, given by name and digest, stands when the resource's others change.
        """
        resource = self.resource
        key = resource.key(list(about.values())) if about else resource.status.key
        stage = Stage(
            self.services, Owner(*resource.ref, resource.metadata.uid), key, name, str(item), about or (), self.warn
        )
        self._stages.add(stage)
        record = await self._around.ledger.find_stage(key, stage.label)
        if not record or not record.ending.final:
            stage.after_error = record is not None
            record = await self._run(stage, work)
        stage.sandboxes.update(record.sandboxes)
        await self._clear(stage)
        return record

    async def output(self, name: str, work: Work, item: object = "") -> str:
        """What the stage made. If it did not succeed, its ending is the resource's."""
        return output_of(await self.stage(name, work, item))

    async def _run(self, stage: Stage, work: Work) -> StageRecord:
        status, doing = self.resource.status, STAGES[stage.name]
        seconds, tries = 0.0, 0
        while True:
            tries += 1
            if not self._around.slots.free and status.reason not in ("Queued", doing):
                await self.report("Queued", f"next: {stage.name}")
            async with self._around.slots.hold(stage.name):
                if status.reason != doing or tries > 1:  # a write also finds a deletion that the watch missed
                    await self.report(doing)
                started = time.monotonic()
                try:
                    result, passing = await work(stage), False
                except UniverseError as error:
                    result, passing = Result(Ending.of(error), None), isinstance(error, InfrastructureError)
                seconds += time.monotonic() - started
            if not passing or tries >= self.settings.limits.tries:
                break
            metrics.STAGE_RETRIES.labels(stage.name, result.ending.reason).inc()
            await self.warn(result.ending.reason, f"{stage.name} will be tried again: {result.ending.message}")
            await asyncio.sleep(4 ** (tries - 1) / 2)
        record = StageRecord(
            stage=stage.name,
            subject=str(self.resource.ref),
            ending=result.ending,
            output=result.output,
            seconds=round(seconds, 3),
            usage=stage.usage,
            sandboxes=sorted(stage.sandboxes),
        )
        await self._around.ledger.write_stage(stage.key, stage.label, record)
        return record

    async def remove_sandboxes(self) -> None:
        await asyncio.gather(*map(self._clear, list(self._stages)))

    async def _clear(self, stage: Stage) -> None:
        for name in sorted(stage.sandboxes):
            with suppress(InfrastructureError):  # its owner's deletion or its deadline will end it
                await stage.remove_sandbox(name)
        self._stages.discard(stage)

    def child_metadata(self, suffix: str) -> Metadata:
        resource, metadata = self.resource, self.resource.metadata
        owner = OwnerReference(
            api_version=API_VERSION, kind=resource.kind, name=metadata.name, uid=metadata.uid, controller=True
        )
        # Only our own label is passed on: Argo CD and Helm claim whatever carries theirs.
        family = (
            metadata.name[:63].rstrip("-.")
            if resource.kind == "Environment"
            else metadata.labels.get(ENVIRONMENT_LABEL)
        )
        return Metadata(
            name=child_name(metadata.name, suffix),
            namespace=metadata.namespace,
            labels={ENVIRONMENT_LABEL: family} if family else {},
            owner_references=[owner],
        )

    async def child(self, child: Other) -> Other:
        """Create it, unless it exists, and return it finished."""
        while True:
            existing = await self._around.objects.create(child)
            owners = existing.metadata.owner_references
            leftover = any(
                owner.name == self.resource.metadata.name and owner.uid != self.resource.metadata.uid
                for owner in owners
            )
            if not leftover and not existing.metadata.deletion_timestamp:
                break
            await asyncio.sleep(1)  # a deleted namesake's child, which Kubernetes is about to collect
        if existing.key([]) != child.key([]):
            raise SetupError("NameTaken", f"{child.ref} exists already, with another spec")
        return await self._around.registry.finish(existing)

    async def report(self, reason: str, message: str = "") -> None:
        self.resource.status.progress(reason, one_line(message))
        await self.publish()

    async def publish(self) -> None:
        await self._around.objects.update_status(self.resource)
        self._around.registry.notify(self.resource.ref)

    async def warn(self, reason: str, message: str) -> None:
        log.info("%s: %s", self.resource.ref, message)
        await self._around.objects.announce(self.resource, reason, one_line(message), warning=True)


def output_of(record: StageRecord) -> str:
    if not record.ending.succeeded or not record.output:
        raise Ended(record.ending)
    return record.output


def stop_on_error(children: list[Other]) -> None:
    """A child's error is its parent's too, so that one `retry` at the top reaches it."""
    for child in children:
        if (ending := child.status.ending) and not ending.final:
            raise Ended(ending.model_copy(update={"message": one_line(f"{child.ref}: {ending.message}")}))
