"""From the rows of a corpus to Environments, by the seed rules. Only seeds without secrets reach a store."""

import asyncio
import hashlib
import re
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from terminal_universe.api.environment import (
    MAX_TRAJECTORIES,
    Environment,
    EnvironmentSpec,
    RepositorySource,
    Source,
    TrajectorySource,
)
from terminal_universe.api.records import DroppedRows
from terminal_universe.api.resource import Metadata
from terminal_universe.api.seed import Seed
from terminal_universe.api.synthesis_task import TaskPlan
from terminal_universe.cli.progress import Progress
from terminal_universe.config.settings import RepositorySettings
from terminal_universe.errors import Rejection
from terminal_universe.seeds.changes import written_tests
from terminal_universe.seeds.duplicates import Duplicates, Run
from terminal_universe.seeds.merging import merge
from terminal_universe.seeds.origins import refuse_benchmarks
from terminal_universe.seeds.repositories import mapped
from terminal_universe.stages.intake import take_in
from terminal_universe.stages.workers import Workers
from terminal_universe.store.base import Store, digest_of
from terminal_universe.trajectories.sources import Fault, Row, read_rows


def rows_at(locations: list[str], max_bytes: int, skip: Path | None = None) -> Iterator[Row | Fault]:
    """`skip` is the run's own folder, which may lie inside an input."""
    for location in locations:
        for row in read_rows(location, max_bytes=max_bytes):
            if not (
                skip
                and Path(row.place).resolve().is_relative_to(skip)
                and not Path(location).resolve().is_relative_to(skip)
            ):
                yield row


@dataclass
class Intake:
    store: Store
    workers: Workers
    progress: Progress
    keep_benchmarks: bool
    dropped: DroppedRows = field(default_factory=DroppedRows)
    repositories: list[RepositorySettings] = field(default_factory=list)
    """Mappings that the engine's own settings lack, so that each Environment must name its repository."""
    if_tests: TaskPlan | None = None
    """One more task, for a trajectory whose agent wrote tests."""

    async def environments(
        self, rows: Iterator[Row | Fault], spec: EnvironmentSpec, namespace: str, labels: dict[str, str]
    ) -> AsyncIterator[Environment]:
        async for place, seed, digests in self.chosen(rows):
            source = Source(trajectories=[TrajectorySource(digest=digest) for digest in digests])
            if found := mapped(self.repositories, seed.root):
                commit = found.commit or None
                source.repository = RepositorySource(url=found.url, directory=found.directory, commit=commit)
            metadata = Metadata(name=_name(seed, digests), namespace=namespace, labels=labels)
            self.progress.say(f"{place}: environment/{metadata.name}")
            tasks = [*spec.tasks, self.if_tests] if self.if_tests and written_tests(seed) else spec.tasks
            yield Environment(metadata=metadata, spec=spec.model_copy(update={"source": source, "tasks": tasks}))

    async def chosen(self, rows: Iterator[Row | Fault]) -> AsyncIterator[tuple[str, Seed, list[str]]]:
        """Each kept row's place and seed, and the digests of its own and those to merge with it.

        A row that may have a better duplicate waits, in the store, until all have been read.
        """
        duplicates, known = Duplicates(), set[str]()
        async for place, seed in self._seeds(rows):
            try:
                if not self.keep_benchmarks:
                    refuse_benchmarks(seed, place)
            except Rejection as rejection:
                self._drop(place, rejection.reason, f"{rejection.message} (--keep-benchmarks keeps it)")
                continue
            if (digest := await self.store.save(seed)) in known:
                self._drop(place, "Duplicate", "it is a copy of an earlier row")
            elif not duplicates.hold(place, digest, seed):
                yield place, seed, [digest]
            known.add(digest)
        for best, *others in duplicates.groups():
            seed = await self.store.load(Seed, best.digest)
            merged = await self._mergeable(seed, [run for run in others if run.shares_start_with(best)])
            for run in others:
                if run in merged:
                    self._drop(run.place, "DuplicateMerged", f"it is merged into {best.place}")
                else:
                    self._drop(run.place, "Duplicate", f"{best.place} exposes more of the same problem")
            yield best.place, seed, [run.digest for run in (best, *merged)]

    async def _mergeable(self, best: Seed, candidates: list[Run]) -> list[Run]:
        seeds = [await self.store.load(Seed, run.digest) for run in candidates[: MAX_TRAJECTORIES - 1]]
        places = (await self.workers.run(merge, [best, *seeds])).runs[1:] if seeds else []
        return [candidates[place - 1] for place in places]

    async def _seeds(self, rows: Iterator[Row | Fault]) -> AsyncIterator[tuple[str, Seed]]:
        pending: deque[tuple[str, asyncio.Task[Seed]]] = deque()
        met = set()
        while True:
            while len(pending) <= self.workers.size and (row := await asyncio.to_thread(next, rows, None)):
                key = _key(row.place)
                if (key, type(row)) not in met:  # a file may be named twice, or lie in a named folder
                    met.add((key, type(row)))
                    self.dropped.reasons.pop(key, None)
                    pending.append((row.place, asyncio.create_task(self.workers.run(take_in, row))))
            if not pending:
                return
            place, seed = pending.popleft()
            try:
                yield place, await seed
            except Rejection as rejection:
                self.progress.refused(place, rejection.message)
                self.dropped.reasons[_key(place)] = rejection.reason

    def _drop(self, place: str, reason: str, message: str) -> None:
        self.progress.say(f"{place}: dropped: {message}")
        self.dropped.reasons[_key(place)] = reason


def _key(place: str) -> str:
    """The same from whichever folder the command is run."""
    whole = place if "://" in place else str(Path(place).resolve())
    return hashlib.sha256(ascii(whole).encode()).hexdigest()[:32]


def _name(seed: Seed, digests: list[str]) -> str:
    """From the content alone, so that a trajectory that was moved or copied is the same work."""
    project = re.sub(r"[^a-z0-9]+", "-", PurePosixPath(seed.root).name.lower())[:24].strip("-")
    digest = digest_of("".join(digests).encode()) if len(digests) > 1 else digests[0]
    return f"{project or 'project'}-{digest.removeprefix('sha256:')[:10]}"
