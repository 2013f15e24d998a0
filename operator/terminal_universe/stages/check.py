"""Run a task's verifier on a snapshot, in a sandbox that nothing else has touched."""

from terminal_universe.api.documents import Task, Workspace
from terminal_universe.api.verifier import TestReport, Verifier
from terminal_universe.errors import Rejection
from terminal_universe.stages.stage import Result, Stage
from terminal_universe.stages.verify import failures, red_check_faults, run_verifier

SANDBOX_LABEL = "tests"


async def run_afresh(stage: Stage, workspace: Workspace, verifier: Verifier, snapshot: str) -> TestReport:
    spec = stage.sandbox_spec(SANDBOX_LABEL, workspace.image, workspace.resources, runner=True)
    return await run_verifier(await stage.start_sandbox(spec), verifier, snapshot)


async def check(stage: Stage, task: Task, snapshot: str, *, red: bool) -> Result:
    if not task.verifier:
        raise Rejection("NoVerifier", f"the task {task.name} was made without a verifier")
    verifier = await stage.store.load(Verifier, task.verifier)
    report = await run_afresh(stage, task.workspace, verifier, snapshot)
    if red and (faults := red_check_faults(verifier, report)):
        return await stage.result("Failed", "NotRed", " ".join(faults), report)
    if red:
        message = f"{len(verifier.new_tests)} new tests fail, {len(verifier.preserved_tests)} preserved tests pass"
        return await stage.result("Passed", "Red", message, report)
    if faults := failures(verifier, report):
        return await stage.result("Failed", "TestsFailed", " ".join(faults), report)
    return await stage.result("Passed", "TestsPassed", f"all {len(report.tests)} tests passed", report)
