"""A Verification: one run of a verifier."""

from functools import partial

from terminal_universe.api.documents import Task
from terminal_universe.api.endings import Ending
from terminal_universe.api.rollout import Rollout
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import Verification, VerificationSpec
from terminal_universe.api.verifier import TestReport
from terminal_universe.engine.job import Ended, Job, Other, stop_on_error
from terminal_universe.stages.check import check


async def reconcile(job: Job[Verification]) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    digest = await job.input(spec.task_digest, SynthesisTask, spec.task, lambda it: it.status.task)
    snapshot = spec.snapshot
    if spec.rollout:
        snapshot = await job.input(None, Rollout, spec.rollout, lambda it: it.status.outcome and it.status.snapshot)
        digest = await job.input(None, Rollout, spec.rollout, partial(_tests_for, digest), part="task")
    task = await job.store.load(Task, digest)
    left = snapshot or task.workspace.snapshot
    await job.begin()
    red = spec.expect == "Red"
    name = "red-check" if red else "verify" if spec.runs == 1 else "repeat"
    checked = await job.stage(name, lambda stage: check(stage, task, left, red=red, runs=spec.runs))
    if checked.output:
        tests = (await job.store.load(TestReport, checked.output)).tests.values()
        status.report, status.tests = checked.output, len(tests)
        status.tests_passed = sum(test.outcome == "passed" for test in tests)
    return checked.ending


def _tests_for(named: str, rollout: Rollout) -> str | None:
    """A session's later rounds have tests of their own, and may have retired some of the task's."""
    return rollout.status.verified_task if rollout.status.task == named else named


async def verify(job: Job[Other], suffix: str, spec: VerificationSpec) -> Verification:
    """A child that ended with a verdict."""
    child = await job.child(Verification(metadata=job.child_metadata(suffix), spec=spec))
    stop_on_error([child])
    return child


async def require(job: Job[Other], suffix: str, spec: VerificationSpec, reason: str) -> None:
    """Reject the job's resource unless the child passes."""
    status = (await verify(job, suffix, spec)).status
    if status.outcome != "Passed":
        reason = "VerifierFlaky" if status.reason == "Flaky" else reason
        raise Ended(Ending(outcome="Rejected", reason=reason, message=status.message or ""))


async def require_red(job: Job[Other], suffix: str, task_name: str, digest: str, runs: int) -> None:
    await job.report("CheckingRed")
    spec = VerificationSpec(task=task_name, task_digest=digest, expect="Red", runs=runs)
    await require(job, suffix, spec, "VerifierNotRed")
