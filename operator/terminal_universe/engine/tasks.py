"""A SynthesisTask: an instruction, a verifier, the red check, its rollouts, and then an audit of the verifier."""

import asyncio
from collections import Counter
from functools import partial

from terminal_universe.api.documents import Strength, Task, Workspace
from terminal_universe.api.endings import Ending
from terminal_universe.api.environment import Environment
from terminal_universe.api.rollout import Rollout, RolloutSpec
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import VerificationSpec
from terminal_universe.engine import pairs
from terminal_universe.engine.job import Job, output_of, stop_on_error
from terminal_universe.engine.verifications import require, require_red
from terminal_universe.stages.author import take_verifier, write_verifier
from terminal_universe.stages.bridge import SWAP, bridge
from terminal_universe.stages.combine import combine
from terminal_universe.stages.instruct import blank_task, instruct
from terminal_universe.stages.mutate import measure_strength
from terminal_universe.stages.recover import recover
from terminal_universe.stages.reference import run_reference


async def reconcile(job: Job[SynthesisTask]) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    if spec.pairing:
        return await pairs.reconcile(job, spec.pairing)
    workspace = await _workspace(job, spec.workspace_digest, spec.environment or "")
    reference = await _workspace(job, spec.reference_digest, spec.reference) if spec.reference else None
    await job.begin()
    if spec.rollouts.attempts:
        status.teachers = spec.rollouts.models or _known(job, status.teachers) or job.settings.teachers()

    if spec.mode == "Recovered":
        digest = await _recover(job, workspace)
    else:
        digest = await _write_instruction(job, workspace, reference)
        digest = await _add_verifier(job, digest) if spec.verify else digest
    task = await job.store.load(Task, digest)
    status.verifier_origin = task.verifier_origin
    if task.solution:
        await require(job, "solution", _passing(job, digest, task.solution), "SolutionFails")
        status.solvable = True
    status.task = digest
    status.set_condition("Ready", True, "VerifierRed" if spec.verify else "Unverified")

    rollouts = await _roll_out(job)
    if solution := task.solution or next(filter(None, map(_solution_of, rollouts)), None):
        status.solvable = True
        await _audit(job, digest, task, solution)
    stop_on_error(rollouts)
    done = f"{status.passed} passed" if spec.verify else f"{status.unverified} finished, unverified"
    return Ending(outcome="Completed", reason="RolloutsFinished", message=f"of {len(rollouts)} rollouts, {done}")


def _known(job: Job[SynthesisTask], names: list[str] | None) -> list[str] | None:
    """A teacher that the settings no longer have was a mistake, or is gone."""
    return names if names and job.services.models.keys() >= set(names) else None


async def _workspace(job: Job[SynthesisTask], digest: str | None, name: str) -> Workspace:
    return await job.store.load(Workspace, await job.input(digest, Environment, name, lambda it: it.status.workspace))


async def _recover(job: Job[SynthesisTask], workspace: Workspace) -> str:
    blank = blank_task(job.resource.metadata.name, job.resource.spec, workspace)
    digest = await job.output("recover", partial(recover, task=blank))
    await require_red(job, "red", blank.name, digest, blank.repeats)
    return digest


async def _write_instruction(job: Job[SynthesisTask], workspace: Workspace, reference: Workspace | None) -> str:
    blank = partial(blank_task, job.resource.metadata.name, job.resource.spec)
    if not reference:
        return await job.output("instruct", partial(instruct, task=blank(workspace)))
    for item, target, other in (("", workspace, reference), ("swapped", reference, workspace)):
        pair = await job.store.load(
            Workspace, await job.output("combine", partial(combine, target=target, reference=other), item)
        )
        record = await job.stage("instruct", partial(bridge, task=blank(pair), may_swap=not item), item)
        if record.ending.reason != SWAP:
            break
    return output_of(record)


async def _add_verifier(job: Job[SynthesisTask], digest: str) -> str:
    spec, task = job.resource.spec, await job.store.load(Task, digest)
    author = partial(take_verifier, given=spec.verifier) if spec.verifier else write_verifier
    digest = await job.output("verifier", partial(author, task=task))
    await require_red(job, "red", job.resource.metadata.name, digest, task.repeats)
    if spec.solution:
        task = await job.store.load(Task, digest)
        digest = await job.output("reference", partial(run_reference, task=task, script=spec.solution))
    return digest


async def _roll_out(job: Job[SynthesisTask]) -> list[Rollout]:
    task, plan, status = job.resource, job.resource.spec.rollouts, job.resource.status
    await job.report("RollingOut")
    # A child's spec is frozen, so the only teacher is left unnamed: a mended setting then reaches it.
    teachers = status.teachers or []
    named: list[str | None] = [*teachers] if plan.models or len(teachers) != 1 else [None]
    specs = [
        RolloutSpec(
            task=task.metadata.name, task_digest=status.task, model=model, scaffold=plan.scaffold, limits=plan.limits
        )
        for model in named
        for _ in range(plan.attempts)
    ]
    children = (Rollout(metadata=job.child_metadata(str(number)), spec=spec) for number, spec in enumerate(specs, 1))
    rollouts = await asyncio.gather(*map(job.child, children))
    outcomes = Counter(rollout.status.outcome for rollout in rollouts)
    status.passed, status.failed, status.unverified = outcomes["Passed"], outcomes["Failed"], outcomes["Completed"]
    status.errored = outcomes["Errored"] + outcomes["Rejected"]
    if scored := status.passed + status.failed:
        status.pass_percent = round(100 * status.passed / scored)
    return rollouts


def _solution_of(rollout: Rollout) -> str | None:
    status = rollout.status
    first = status.rounds[0] if status.rounds else status
    return first.snapshot if first.outcome == "Passed" else None


def _passing(job: Job[SynthesisTask], digest: str, snapshot: str, runs: int = 1) -> VerificationSpec:
    return VerificationSpec(task=job.resource.metadata.name, task_digest=digest, snapshot=snapshot, runs=runs)


async def _audit(job: Job[SynthesisTask], digest: str, task: Task, solution: str) -> None:
    """On the initial workspace a flaky test fails every time, so it shows only once something has passed."""
    audit, status = job.resource.spec.audit, job.resource.status
    if audit.repeats > 1:
        await job.report("VerifyingAgain")
        await require(job, "again", _passing(job, digest, solution, audit.repeats), "VerifierFlaky")
    status.audited = True
    if audit.mutants:
        measure = partial(measure_strength, task=task, solution=solution, most=audit.mutants)
        caught = (await job.store.load(Strength, await job.output("mutate", measure))).caught
        status.mutants, status.mutants_caught = len(caught), sum(caught.values())
