"""An Environment: replay, merge, check out, prepare, complete, judge, and then its tasks.

With no model it stops after prepare, and makes only the tasks that need none.
"""

import asyncio
from collections import Counter
from contextlib import suppress
from functools import partial

from terminal_universe.api.documents import Checkout, Merge, Workspace
from terminal_universe.api.endings import Ending, one_line
from terminal_universe.api.environment import MAX_CONFLICTS, Environment
from terminal_universe.api.resource import Input
from terminal_universe.api.seed import Seed
from terminal_universe.api.synthesis_task import RolloutPlan, SynthesisTask, SynthesisTaskSpec
from terminal_universe.config.settings import RepositorySettings
from terminal_universe.engine.job import Job, stop_on_error
from terminal_universe.errors import Rejection
from terminal_universe.seeds.lines import recovered
from terminal_universe.seeds.repositories import allowed, mapped
from terminal_universe.stages.checkout import take_checkout
from terminal_universe.stages.complete import complete
from terminal_universe.stages.judge import judge
from terminal_universe.stages.prepare import prepare
from terminal_universe.stages.seed import filter_size, merge_runs, replay, seed_of
from terminal_universe.store.base import digest_of

SHOWN_NOTES = 5
SUFFIXES = {
    "Intent": "intent",
    "SingleWorkspace": "single",
    "CrossWorkspace": "cross",
    "MultiRound": "multi",
    "Given": "given",
    "Recovered": "recovered",
}


async def reconcile(job: Job[Environment]) -> Ending:
    repository = await _repository(job)
    await job.begin()
    status = job.resource.status
    workspace = await _prepare(job, repository)
    if job.settings.models:
        status.workspace = workspace = await _complete_and_judge(job, await job.store.load(Workspace, workspace))
        status.set_condition("Ready", True, "Sufficient")
    await job.report("RunningTasks")
    tasks = await asyncio.gather(*map(job.child, _tasks(job, workspace)))
    status.tasks = sum(bool(task.status.task) and task.status.outcome != "Rejected" for task in tasks)
    status.passed = sum(task.status.passed or 0 for task in tasks)
    status.failed = sum(task.status.failed or 0 for task in tasks)
    stop_on_error(tasks)
    kept = f"{status.tasks} of {len(tasks)} tasks kept"
    if not job.settings.models:
        return Ending(outcome="Completed", reason="NeedsModel", message=f"{kept}; the rest needs a model")
    message = f"{kept}; {status.passed} rollouts passed, {status.failed} failed"
    return Ending(outcome="Completed", reason="TasksFinished", message=message)


async def _repository(job: Job[Environment]) -> RepositorySettings | None:
    """One that the settings map is an input, so that work done without it is not taken for work done with it."""
    source, status, entries = job.resource.spec.source, job.resource.status, job.settings.repositories
    if source.repository:
        return allowed(entries, source.repository)
    if any(entry.directory for entry in entries) and (status.inputs or not status.key):
        with suppress(Rejection):  # replay will report it
            if found := mapped(entries, (await seed_of(job.services, source.trajectories[0])).root):
                digest = digest_of(ascii([found.url, found.directory, found.commit]).encode())
                status.inputs = status.inputs or [Input(kind="Repository", name=found.directory[-253:], digest=digest)]
                return found
    return None


async def _prepare(job: Job[Environment], repository: RepositorySettings | None) -> str:
    spec = job.resource.spec
    seed, other_runs = await _make_seed(job)
    checkout = await _check_out(job, seed, repository) if repository else None
    digest = await job.output("filter", partial(filter_size, seed=seed, checkout=checkout, least=spec.seed_filter))
    laying = partial(prepare, spec=spec, seed_digest=digest, other_runs=other_runs, checkout=checkout)
    return await job.output("prepare", laying)


async def _complete_and_judge(job: Job[Environment], workspace: Workspace) -> str:
    if job.resource.spec.completion:
        workspace = await job.store.load(
            Workspace, await job.output("complete", lambda stage: complete(stage, workspace))
        )
    return await job.output("judge", lambda stage: judge(stage, workspace))


async def _make_seed(job: Job[Environment]) -> tuple[Seed, list[str]]:
    """And the digests of the other runs' own seeds."""
    status, (first, *others) = job.resource.status, job.resource.spec.source.trajectories
    digest = await job.output("replay", partial(replay, source=first))
    seed, other_runs, conflicts = await job.store.load(Seed, digest), [], []
    if others:
        merge = await job.store.load(Merge, await job.output("merge", partial(merge_runs, first=seed, others=others)))
        digest, other_runs, conflicts = merge.seed, merge.other_runs, merge.conflicts
        seed = await job.store.load(Seed, digest)
        status.merged, status.conflicts = merge.merged, list(map(one_line, conflicts[:MAX_CONFLICTS])) or None
    if not status.seed:
        status.seed = digest
        status.replayed_files, status.replayed_lines = recovered(seed)
        await _warn(job, "TrajectoryDamaged", seed.notes)
        await _warn(job, "MergeConflict", conflicts)
    return seed, other_runs


async def _check_out(job: Job[Environment], seed: Seed, repository: RepositorySettings) -> Checkout:
    digest = await job.output("checkout", partial(take_checkout, seed=seed, mapping=repository))
    checkout, status = await job.store.load(Checkout, digest), job.resource.status
    if not status.commit:
        status.commit = checkout.commit
        await _warn(job, "CheckoutDiffers", checkout.notes)
    return checkout


async def _warn(job: Job[Environment], reason: str, notes: list[str]) -> None:
    for note in notes[:SHOWN_NOTES]:
        await job.warn(reason, note)


def _tasks(job: Job[Environment], workspace: str) -> list[SynthesisTask]:
    environment, tasks = job.resource, []
    so_far: Counter[str] = Counter()
    for plan in environment.spec.tasks:
        so_far[plan.mode] += 1
        suffix = SUFFIXES[plan.mode] + (str(so_far[plan.mode]) if so_far[plan.mode] > 1 else "")
        if not job.settings.models:
            if plan.mode != "Recovered":
                continue
            # Under a name of its own, because with a model the task is made again, on the completed workspace.
            suffix, plan = f"{suffix}-early", plan.model_copy(update={"rollouts": RolloutPlan(attempts=0)})
        spec = SynthesisTaskSpec(**dict(plan), environment=environment.metadata.name, workspace_digest=workspace)
        tasks.append(SynthesisTask(metadata=job.child_metadata(suffix), spec=spec))
    return tasks
