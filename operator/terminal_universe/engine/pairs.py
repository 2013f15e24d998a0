"""A SynthesisTask with `pairing`: profile Environments, find pairs, and make one child task for each."""

import asyncio
import hashlib
from functools import partial

from terminal_universe.api.base import Digest, Document
from terminal_universe.api.endings import Ending
from terminal_universe.api.environment import Environment
from terminal_universe.api.records import StageRecord
from terminal_universe.api.resource import Input
from terminal_universe.api.synthesis_task import Pairing, SynthesisTask, SynthesisTaskSpec, TaskPlan
from terminal_universe.engine.job import Ended, Job, stop_on_error
from terminal_universe.errors import SetupError
from terminal_universe.stages.neighbours import candidate_pairs
from terminal_universe.stages.pair import Edge, Profile, judge_direction, profile

SUFFIX_LENGTH = 36


class Pool(Document):
    workspaces: dict[str, Digest]
    """By their Environments' names."""


class Pairs(Document):
    workspaces: list[tuple[Digest, Digest]] = []
    """Each target with its reference."""


async def reconcile(job: Job[SynthesisTask], pairing: Pairing) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    workspaces = await _pool(job, pairing)
    await job.begin()
    pairs = await _pairs(job, workspaces, pairing.neighbours)
    plan = {field: getattr(spec, field) for field in TaskPlan.model_fields if field != "reference"}
    children = [
        SynthesisTask(
            metadata=job.child_metadata(_suffix(target)),
            spec=SynthesisTaskSpec(
                **plan,
                environment=target,
                workspace_digest=workspaces[target],
                reference=reference,
                reference_digest=workspaces[reference],
            ),
        )
        for target, reference in pairs
    ]
    status.pairs = len(children)
    await job.report("RunningTasks")
    tasks = await asyncio.gather(*map(job.child, children))
    status.passed = sum(task.status.passed or 0 for task in tasks)
    status.failed = sum(task.status.failed or 0 for task in tasks)
    stop_on_error(tasks)
    return Ending(
        outcome="Completed", reason="Paired", message=f"{len(tasks)} pairs among {len(workspaces)} workspaces"
    )


async def _pool(job: Job[SynthesisTask], pairing: Pairing) -> dict[str, str]:
    status = job.resource.status
    if status.inputs:
        return (await job.store.load(Pool, status.inputs[0].digest)).workspaces
    workspaces = await job.settled(Environment, pairing.match_labels, lambda it: it.status.workspace)
    if len(workspaces) < 2:
        raise SetupError(
            "TooFewWorkspaces", f"pairing needs two Environments that are Ready, and found {len(workspaces)}"
        )
    status.inputs = [Input(kind="Environment", name="*", digest=await job.store.save(Pool(workspaces=workspaces)))]
    return workspaces


def _outputs(records: list[StageRecord]) -> list[str | None]:
    """An error stops the search, since going on without one item would give other pairs on a retry."""
    for record in records:
        if not record.ending.final:
            raise Ended(record.ending)
    return [record.output for record in records]


def _suffix(target: str) -> str:
    return target if len(target) <= SUFFIX_LENGTH else hashlib.sha256(target.encode()).hexdigest()[:SUFFIX_LENGTH]


async def _pairs(job: Job[SynthesisTask], workspaces: dict[str, str], neighbours: int) -> list[tuple[str, str]]:
    """Pairs that an earlier, smaller pool gave still stand, so that no workspace comes to join two."""
    path, names = f"pairs/{job.resource.key([])}.json", {digest: name for name, digest in workspaces.items()}
    known = (await job.store.find(Pairs, path) or Pairs()).workspaces
    taken = {digest for pair in known for digest in pair}
    free = {name: digest for name, digest in workspaces.items() if digest not in taken}
    found = await _match(job, free, await _profiles(job, free), neighbours)
    known += [(free[target], free[reference]) for target, reference in found]
    await job.store.put(path, Pairs(workspaces=known).model_dump_json().encode())
    return [(names[target], names[reference]) for target, reference in known if target in names and reference in names]


async def _profiles(job: Job[SynthesisTask], workspaces: dict[str, str]) -> dict[str, Profile]:
    stages = (
        job.stage("profile", partial(profile, workspace_digest=digest), about={name: digest})
        for name, digest in workspaces.items()
    )
    outputs = zip(workspaces, _outputs(await asyncio.gather(*stages)), strict=True)
    return {name: await job.store.load(Profile, output) for name, output in outputs if output}


async def _match(
    job: Job[SynthesisTask], workspaces: dict[str, str], by_name: dict[str, Profile], neighbours: int
) -> list[tuple[str, str]]:
    """Targets and their references. The candidates of one wave share no workspace, so each joins one pair."""
    names, profiles = list(by_name), list(by_name.values())

    async def judge(a: int, b: int) -> StageRecord:
        work = partial(judge_direction, first=profiles[a], second=profiles[b])
        return await job.stage("direction", work, about={name: workspaces[name] for name in (names[a], names[b])})

    languages, texts = [each.language for each in profiles], [each.text for each in profiles]
    candidates = await job.services.workers.run(candidate_pairs, languages, texts, neighbours)
    pairs, paired = [], set[int]()
    while candidates:
        wave, later, busy = [], [], set[int]()
        for candidate in candidates:
            if busy.isdisjoint(candidate):
                wave.append(candidate)
                busy.update(candidate)
            else:
                later.append(candidate)
        judged = await asyncio.gather(*(judge(a, b) for a, b in wave))
        for (a, b), output in zip(wave, _outputs(judged), strict=True):
            if output:
                edge = await job.store.load(Edge, output)
                pairs.append((names[b], names[a]) if edge.reference_is_first else (names[a], names[b]))
                paired.update((a, b))
        candidates = [candidate for candidate in later if paired.isdisjoint(candidate)]
    return pairs
