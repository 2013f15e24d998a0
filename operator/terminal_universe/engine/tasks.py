"""A SynthesisTask: an instruction, a verifier, the red check, and then its rollouts."""

import asyncio
from collections import Counter

from terminal_universe.api.documents import Task, Workspace
from terminal_universe.api.endings import Ending
from terminal_universe.api.environment import Environment
from terminal_universe.api.rollout import Rollout, RolloutSpec
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import Verification, VerificationSpec
from terminal_universe.engine.job import Ended, Job, stop_on_error
from terminal_universe.stages.author import write_verifier
from terminal_universe.stages.instruct import instruct


async def reconcile(job: Job[SynthesisTask]) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    workspace = await job.input(spec.workspace_digest, Environment, spec.environment, lambda it: it.status.workspace)
    await job.begin()
    if spec.rollouts.attempts:
        status.teachers = status.teachers or spec.rollouts.models or job.settings.teachers()
    status.task = await _make_task(job, await job.store.load(Workspace, workspace))
    status.set_condition("Ready", True, "VerifierRed" if spec.verify else "Unverified")
    await job.report("RollingOut")
    rollouts = await asyncio.gather(*map(job.child, _rollouts(job)))
    outcomes = Counter(rollout.status.outcome for rollout in rollouts)
    status.passed, status.failed, status.unverified = outcomes["Passed"], outcomes["Failed"], outcomes["Completed"]
    status.errored = outcomes["Errored"] + outcomes["Rejected"]
    stop_on_error(rollouts)
    kept = (
        f"{status.passed} of {len(rollouts)} rollouts passed"
        if spec.verify
        else f"{status.unverified} of {len(rollouts)} rollouts finished, unverified"
    )
    return Ending(outcome="Completed", reason="RolloutsFinished", message=kept)


async def _make_task(job: Job[SynthesisTask], workspace: Workspace) -> str:
    spec = job.resource.spec
    digest = await job.output("instruct", lambda stage: instruct(stage, spec, workspace))
    if not spec.verify:
        return digest
    task = await job.store.load(Task, digest)
    digest = await job.output("verifier", lambda stage: write_verifier(stage, task, spec.verifier))
    await job.report("CheckingRed")
    red = VerificationSpec(task=job.resource.metadata.name, task_digest=digest, expect="Red")
    check = await job.child(Verification(metadata=job.child_metadata("red"), spec=red))
    stop_on_error([check])
    if check.status.outcome != "Passed":
        raise Ended(Ending(outcome="Rejected", reason="VerifierNotRed", message=check.status.message or ""))
    return digest


def _rollouts(job: Job[SynthesisTask]) -> list[Rollout]:
    task, plan = job.resource, job.resource.spec.rollouts
    models = [model for model in task.status.teachers or [] for _ in range(plan.attempts)]
    return [
        Rollout(
            metadata=job.child_metadata(str(number)),
            spec=RolloutSpec(
                task=task.metadata.name,
                task_digest=task.status.task,
                model=model,
                scaffold=plan.scaffold,
                limits=plan.limits,
            ),
        )
        for number, model in enumerate(models, 1)
    ]
