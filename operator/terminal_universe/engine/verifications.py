"""A Verification: one run of a verifier."""

from terminal_universe.api.documents import Task
from terminal_universe.api.endings import Ending
from terminal_universe.api.rollout import Rollout
from terminal_universe.api.synthesis_task import SynthesisTask
from terminal_universe.api.verification import Verification
from terminal_universe.api.verifier import TestReport
from terminal_universe.engine.job import Job
from terminal_universe.stages.check import check


async def reconcile(job: Job[Verification]) -> Ending:
    spec, status = job.resource.spec, job.resource.status
    task = await job.store.load(
        Task, await job.input(spec.task_digest, SynthesisTask, spec.task, lambda it: it.status.task)
    )
    snapshot = spec.snapshot or task.workspace.snapshot
    if spec.rollout:
        snapshot = await job.input(None, Rollout, spec.rollout, lambda it: it.status.snapshot)
    await job.begin()
    name = "red-check" if spec.expect == "Red" else "verify"
    checked = await job.stage(name, lambda stage: check(stage, task, snapshot, red=spec.expect == "Red"))
    if checked.output:
        tests = (await job.store.load(TestReport, checked.output)).tests.values()
        status.report, status.tests = checked.output, len(tests)
        status.tests_passed = sum(test.outcome == "passed" for test in tests)
    return checked.ending
