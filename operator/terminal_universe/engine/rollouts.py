"""A Rollout: the solver, and then a Verification of what it left."""

from terminal_universe.api.documents import Solution, Task
from terminal_universe.api.endings import Ending
from terminal_universe.api.rollout import Rollout
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import Verification, VerificationSpec
from terminal_universe.engine.job import Job, stop_on_error
from terminal_universe.stages.solve import solve


async def reconcile(job: Job[Rollout]) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    task_digest = await job.input(spec.task_digest, SynthesisTask, spec.task, lambda it: it.status.task)
    await job.begin()
    task = await job.store.load(Task, task_digest)
    model = status.model or spec.model or job.settings.teachers()[0]
    status.task, status.mode = task_digest, task.mode
    if model in job.services.models:  # it becomes a metric's label, so it must be one that we know
        status.model = model

    solved = await job.stage("solve", lambda stage: solve(stage, task, model, spec.limits))
    status.prompt_tokens, status.completion_tokens = solved.usage.prompt_tokens, solved.usage.completion_tokens
    if solved.output:
        solution = await job.store.load(Solution, solved.output)
        status.transcript, status.snapshot = solution.transcript, solution.snapshot
        status.stop_reason, status.turns = solution.stop_reason, solution.turns
    if not solved.ending.succeeded:
        return solved.ending
    if not task.verifier:
        return Ending(outcome="Completed", reason="Unverified", message="the task has no verifier")

    await job.report("Verifying")
    passing = VerificationSpec(task=spec.task, task_digest=task_digest, snapshot=status.snapshot)
    check = await job.child(Verification(metadata=job.child_metadata("verify"), spec=passing))
    stop_on_error([check])
    status.report = check.status.report
    assert check.status.ending, "a finished child has an ending"
    return check.status.ending
