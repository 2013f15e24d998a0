"""An agent writes a task's verifier. It sees the task and the initial workspace, and never a solution."""

from pydantic import Field

from terminal_universe.agent.file_tools import read_text
from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError, shorten
from terminal_universe.agent.toolsets import working_tools
from terminal_universe.api.documents import EarlierTests, Task
from terminal_universe.api.synthesis_task import GivenVerifier
from terminal_universe.api.verifier import Verifier
from terminal_universe.errors import Rejection
from terminal_universe.stages.check import gullibility_faults, run_afresh, run_files
from terminal_universe.stages.prepare import refuse_secrets
from terminal_universe.stages.retire import prefixed, retirement_faults, without
from terminal_universe.stages.stage import REFERENCE, TARGET, Result, Stage, answer_of
from terminal_universe.stages.verifier_rules import MAX_TESTS, defined_tests, rule_faults
from terminal_universe.stages.verify import red_check_faults

PATH = "/tmp/verifier/test_task.py"
DETAIL_CHARACTERS = 600
FILE_BYTES = 256 * 2**10


class RunTests(Arguments):
    """Run your file on the untouched project in a fresh sandbox, and show each test's outcome."""

    on_my_changes: bool = False
    """Run it on a copy of your sandbox instead."""


class Submit(Arguments):
    """Hand in your file. It is run once more, and comes back to you if a test does not do what you say."""

    preserved_tests: list[str] = Field(default_factory=list)
    """The names of the preserved tests. Every other test counts as new."""


class SubmitAndRetire(Submit):
    """Hand in your file. It is run once more, and comes back to you if a test does not do what you say."""

    retired_tests: list[str] = Field(default_factory=list)
    """Tests of earlier rounds that no longer hold, each as `round2::test_name`."""


async def take_verifier(stage: Stage, task: Task, given: GivenVerifier) -> Result:
    verifier = _verifier(given.source, given.preserved_tests)
    verifier.timeout_seconds = given.timeout_seconds
    refuse_secrets(verifier.source, "verifier")
    if faults := rule_faults(verifier) or await gullibility_faults(stage, task.workspace, verifier):
        raise Rejection("VerifierBrokeRules", " ".join(faults))
    task = task.model_copy(update={"verifier": await stage.store.save(verifier)})
    return await stage.result("Completed", "Given", _summary(verifier), task)


async def write_verifier(stage: Stage, task: Task) -> Result:
    model, workspace = stage.services.model(stage.settings.model_for("verifier")), task.workspace
    earlier = {each.round: await stage.store.load(Verifier, each.verifier) for each in task.earlier_tests}
    journal, sandbox = await stage.enter(workspace, snapshots=True)

    async def read(preserved: list[str], once: str) -> Verifier:
        verifier = _verifier(await read_text(sandbox, PATH, once, FILE_BYTES), preserved)
        _refuse(rule_faults(verifier))
        return verifier

    async def run_tests(call: RunTests, once: str) -> str:
        files = {"": await read([], once)} | (prefixed(earlier) if call.on_my_changes else {})
        snapshot = await sandbox.snapshot() if call.on_my_changes else workspace.snapshot
        report, _ = await run_files(stage, workspace, files, snapshot)
        lines = [
            f"{name}: {test.outcome}\n{shorten(test.detail, DETAIL_CHARACTERS)}".strip()
            for name, test in report.tests.items()
        ]
        return shorten("\n\n".join(filter(None, [report.problem, *lines])))

    async def submit(answer: Submit, once: str) -> str:
        verifier = await read(answer.preserved_tests, once)
        _refuse(red_check_faults(verifier, await run_afresh(stage, workspace, verifier, workspace.snapshot)))
        _refuse(await gullibility_faults(stage, workspace, verifier))
        retired = answer.retired_tests if isinstance(answer, SubmitAndRetire) else []
        if retired:
            _refuse(await retirement_faults(stage, task, verifier, earlier, retired, await sandbox.snapshot()))
        written = task.model_copy(update={"verifier": await stage.store.save(verifier), "verifier_author": model.name})
        written.earlier_tests = [
            EarlierTests(round=number, verifier=await stage.store.save(kept))
            for number, kept in without(earlier, retired).items()
        ]
        return await stage.store.save(written)

    sources = {number: verifier.source for number, verifier in earlier.items()}
    agent = Agent(
        system=prompt("verifier.system", path=PATH, most_tests=MAX_TESTS),
        request=prompt("verifier", task=task, earlier_sources=sources, target=TARGET, reference=REFERENCE),
        tools=[*working_tools(sandbox), Tool(RunTests, run_tests)],
        submit=Tool(SubmitAndRetire if earlier else Submit, submit),
    )
    conclusion = await stage.converse(agent, model, journal)
    answer_of(conclusion, Submit, "the verifier's author", "VerifierRefused")
    written = await stage.store.load(Task, conclusion.receipt)
    summary = _summary(await stage.store.load(Verifier, written.verifier or ""))
    return await stage.result("Completed", "Written", summary, written)


def _verifier(source: str, preserved: list[str]) -> Verifier:
    source = source.removeprefix("\ufeff")
    new = [name for name in defined_tests(source) if name not in preserved]
    return Verifier(source=source, new_tests=new, preserved_tests=list(dict.fromkeys(preserved)))


def _summary(verifier: Verifier) -> str:
    return f"{len(verifier.new_tests)} new and {len(verifier.preserved_tests)} preserved tests"


def _refuse(faults: list[str]) -> None:
    if faults:
        raise ToolError(shorten("\n".join(["the file is not accepted.", *faults])))
