"""An Environment: replay, prepare, complete, judge, and then its tasks."""

import asyncio
from collections import Counter
from functools import partial

from terminal_universe.api.documents import Merge, Workspace
from terminal_universe.api.endings import Ending, one_line
from terminal_universe.api.environment import MAX_CONFLICTS, Environment
from terminal_universe.api.seed import Seed
from terminal_universe.api.synthesis_task import SynthesisTask, SynthesisTaskSpec
from terminal_universe.engine.job import Job, stop_on_error
from terminal_universe.seeds.lines import recovered
from terminal_universe.stages.complete import complete
from terminal_universe.stages.judge import judge
from terminal_universe.stages.prepare import prepare
from terminal_universe.stages.seed import filter_size, merge_runs, replay

SHOWN_NOTES = 5
SUFFIXES = {
    "Intent": "intent",
    "SingleWorkspace": "single",
    "CrossWorkspace": "cross",
    "MultiRound": "multi",
    "Given": "given",
}


async def reconcile(job: Job[Environment]) -> Ending:
    await job.begin()
    status = job.resource.status
    status.workspace = await _make_workspace(job)
    status.set_condition("Ready", True, "Sufficient")
    await job.report("RunningTasks")
    tasks = await asyncio.gather(*map(job.child, _tasks(job)))
    status.tasks = sum(bool(task.status.task) and task.status.outcome != "Rejected" for task in tasks)
    status.passed = sum(task.status.passed or 0 for task in tasks)
    status.failed = sum(task.status.failed or 0 for task in tasks)
    stop_on_error(tasks)
    message = f"{status.tasks} of {len(tasks)} tasks kept; {status.passed} rollouts passed, {status.failed} failed"
    return Ending(outcome="Completed", reason="TasksFinished", message=message)


async def _make_workspace(job: Job[Environment]) -> str:
    spec = job.resource.spec
    seed, other_runs = await _make_seed(job)
    digest = await job.output("filter", partial(filter_size, seed=seed, checkout=None, least=spec.seed_filter))
    laying = partial(prepare, spec=spec, seed_digest=digest, other_runs=other_runs)
    workspace = await job.store.load(Workspace, await job.output("prepare", laying))
    if spec.completion:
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


async def _warn(job: Job[Environment], reason: str, notes: list[str]) -> None:
    for note in notes[:SHOWN_NOTES]:
        await job.warn(reason, note)


def _tasks(job: Job[Environment]) -> list[SynthesisTask]:
    environment, tasks = job.resource, []
    so_far: Counter[str] = Counter()
    for plan in environment.spec.tasks:
        so_far[plan.mode] += 1
        suffix = SUFFIXES[plan.mode] + (str(so_far[plan.mode]) if so_far[plan.mode] > 1 else "")
        spec = SynthesisTaskSpec(
            **dict(plan), environment=environment.metadata.name, workspace_digest=environment.status.workspace
        )
        tasks.append(SynthesisTask(metadata=job.child_metadata(suffix), spec=spec))
    return tasks
