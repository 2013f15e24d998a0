"""Run a task's tests on a snapshot, in sandboxes that nothing else has touched."""

from terminal_universe.api.documents import Task, Workspace
from terminal_universe.api.verifier import TestReport, Verifier
from terminal_universe.errors import Rejection
from terminal_universe.stages.combine import touches_reference
from terminal_universe.stages.recovered_tests import report_of, run_tests
from terminal_universe.stages.stage import REFERENCE, Result, Stage
from terminal_universe.stages.verify import How, failures, red_check_faults, run_verifier

SANDBOX_LABEL = "tests"


async def run_afresh(
    stage: Stage, workspace: Workspace, verifier: Verifier, snapshot: str, how: How = "whole"
) -> TestReport:
    """A reference is not mounted, so a solution that only imports from it or calls it cannot pass."""
    if verifier.recovered:
        outcomes = await run_tests(stage, workspace, verifier.recovered, snapshot, verifier.timeout_seconds)
        return report_of(verifier, outcomes)
    spec = stage.sandbox_spec(SANDBOX_LABEL, workspace.image, workspace.resources, runner=True)
    return await run_verifier(await stage.start_sandbox(spec), verifier, snapshot, how)


async def run_files(
    stage: Stage,
    workspace: Workspace,
    files: dict[str, Verifier],
    snapshot: str,
    how: How = "whole",
    *,
    red: bool = False,
) -> tuple[TestReport, list[str]]:
    """One report, with each file's key before its tests' names, and why it is not what was expected."""
    whole, faults = TestReport(tests={}), []
    for prefix, verifier in files.items():
        report = await run_afresh(stage, workspace, verifier, snapshot, how)
        faults += (red_check_faults if red else failures)(verifier, report)
        whole.tests |= {prefix + name: result for name, result in report.tests.items()}
        whole.problem = whole.problem or report.problem
    return whole, faults


async def run_suite(
    stage: Stage, task: Task, snapshot: str, how: How = "whole", *, red: bool = False
) -> tuple[TestReport, list[str]]:
    """Earlier rounds' tests must pass, but have been red already."""
    if not task.verifier:
        raise Rejection("NoVerifier", f"the task {task.name} was made without a verifier")
    digests = {"": task.verifier} | {f"round{each.round}::": each.verifier for each in task.earlier_tests if not red}
    files = {prefix: await stage.store.load(Verifier, digest) for prefix, digest in digests.items()}
    return await run_files(stage, task.workspace, files, snapshot, how, red=red)


async def gullibility_faults(stage: Stage, workspace: Workspace, verifier: Verifier) -> list[str]:
    """The rules catch the plain forms of this, and only a run catches them all."""
    tests = (await run_afresh(stage, workspace, verifier, workspace.snapshot, "silent")).tests
    if any(tests[name].outcome != "passed" for name in verifier.new_tests):
        return []
    return [
        "Every new test passes for a program that prints nothing and exits with 0. "
        "Let the subprocess print its results, and compare them in the test."
    ]


async def check(stage: Stage, task: Task, snapshot: str, *, red: bool, runs: int) -> Result:
    if task.workspace.reference and await touches_reference(stage.store, snapshot, task.workspace.snapshot):
        return await stage.result("Failed", "ReferenceChanged", f"{REFERENCE} was moved or replaced", None)
    report, faults = await run_suite(stage, task, snapshot, red=red)
    for _ in range(runs - 1):
        again, _faults = await run_suite(stage, task, snapshot, red=red)
        if differing := _differences(report, again):
            return await stage.result("Failed", "Flaky", f"two runs differ in {', '.join(differing)}", again)
    if faults:
        return await stage.result("Failed", "NotRed" if red else "TestsFailed", " ".join(faults), report)
    if red:
        failing = sum(test.outcome == "failed" for test in report.tests.values())
        message = f"{failing} new tests fail, {len(report.tests) - failing} preserved tests pass"
        return await stage.result("Passed", "Red", message, report)
    return await stage.result("Passed", "TestsPassed", f"all {len(report.tests)} tests passed", report)


def _differences(first: TestReport, second: TestReport) -> list[str]:
    outcomes = [{(name, test.outcome) for name, test in report.tests.items()} for report in (first, second)]
    ended_alike = bool(first.problem) == bool(second.problem)
    return sorted({name for name, _ in outcomes[0] ^ outcomes[1]}) + ([] if ended_alike else ["how they ended"])
