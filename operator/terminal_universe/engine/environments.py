"""An Environment: replay, prepare, complete, judge, and then its tasks."""

import asyncio
from collections import Counter

from terminal_universe.api.documents import Workspace
from terminal_universe.api.endings import Ending
from terminal_universe.api.environment import Environment
from terminal_universe.api.seed import Seed
from terminal_universe.api.synthesis_task import SynthesisTask, SynthesisTaskSpec
from terminal_universe.engine.job import Job, output_of, stop_on_error
from terminal_universe.stages.complete import complete
from terminal_universe.stages.judge import judge
from terminal_universe.stages.prepare import prepare
from terminal_universe.stages.seed import recovered, replay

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
    spec, status = job.resource.spec, job.resource.status
    replayed = await job.stage("replay", lambda stage: replay(stage, spec))
    if replayed.output and not status.seed:
        seed = await job.store.load(Seed, replayed.output)
        status.seed = replayed.output
        status.replayed_files, status.replayed_lines = recovered(seed)
        for note in seed.notes[:SHOWN_NOTES]:
            await job.warn("TrajectoryDamaged", note)
    seed_digest = output_of(replayed)
    workspace = await job.store.load(
        Workspace, await job.output("prepare", lambda stage: prepare(stage, spec, seed_digest))
    )
    if spec.completion:
        workspace = await job.store.load(
            Workspace, await job.output("complete", lambda stage: complete(stage, workspace))
        )
    return await job.output("judge", lambda stage: judge(stage, workspace))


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
