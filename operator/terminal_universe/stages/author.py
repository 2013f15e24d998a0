"""An agent writes a task's verifier. It sees the task and the initial workspace, and never a solution."""

import re

from pydantic import Field

from terminal_universe.agent.file_tools import read_text
from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError, shorten
from terminal_universe.agent.toolsets import working_tools
from terminal_universe.api.documents import Task
from terminal_universe.api.synthesis_task import GivenVerifier
from terminal_universe.api.verifier import TestReport, Verifier
from terminal_universe.errors import Rejection
from terminal_universe.redaction.text import redact
from terminal_universe.stages.check import run_afresh
from terminal_universe.stages.stage import Result, Stage, answer_of
from terminal_universe.stages.verifier_rules import MAX_TESTS, rule_faults
from terminal_universe.stages.verify import red_check_faults

PATH = "/tmp/verifier/test_task.py"
FILE_BYTES = 256 * 2**10


class RunTests(Arguments):
    """Run your file on the untouched project in a fresh sandbox, and show each test's outcome."""


class Submit(Arguments):
    """Hand in your file. It is run once more, and comes back to you if a test does not do what you say."""

    preserved_tests: list[str] = Field(default_factory=list)
    """The names of the preserved tests. Every other test counts as new."""


async def write_verifier(stage: Stage, task: Task, given: GivenVerifier | None) -> Result:
    if given:
        author, verifier = None, _verifier(redact(given.source), given.preserved_tests)
        if faults := rule_faults(verifier):
            raise Rejection("VerifierBrokeRules", " ".join(faults))
    else:
        author = stage.settings.model_for("verifier")
        verifier = await _ask_author(stage, task, author)
    task = task.model_copy(update={"verifier": await stage.store.save(verifier), "verifier_author": author})
    message = f"{len(verifier.new_tests)} new and {len(verifier.preserved_tests)} preserved tests"
    return await stage.result("Completed", "Given" if given else "Written", message, task)


def _verifier(source: str, preserved: list[str]) -> Verifier:
    new = [name for name in re.findall(r"^def (test\w*)", source, re.M) if name not in preserved]
    return Verifier(source=source, new_tests=new, preserved_tests=list(dict.fromkeys(preserved)))


async def _ask_author(stage: Stage, task: Task, model_name: str) -> Verifier:
    model = stage.services.model(model_name)
    journal, sandbox = await stage.enter(task.workspace)

    async def trial(preserved: list[str], once: str) -> tuple[Verifier, TestReport]:
        verifier = _verifier(await read_text(sandbox, PATH, once, FILE_BYTES), preserved)
        _refuse(rule_faults(verifier))
        return verifier, await run_afresh(stage, task.workspace, verifier, task.workspace.snapshot)

    async def run_tests(_: RunTests, once: str) -> str:
        _verifier, report = await trial([], once)
        lines = [f"{name}: {test.outcome}\n{test.detail}".strip() for name, test in report.tests.items()]
        return shorten("\n\n".join(filter(None, [report.problem, *lines])))

    async def submit(answer: Submit, once: str) -> str:
        verifier, report = await trial(answer.preserved_tests, once)
        _refuse(red_check_faults(verifier, report))
        return await stage.store.save(verifier)

    agent = Agent(
        system=prompt("verifier.system", path=PATH, most_tests=MAX_TESTS),
        request=prompt("verifier", instruction=task.instruction),
        tools=[*working_tools(sandbox), Tool(RunTests, run_tests)],
        submit=Tool(Submit, submit),
    )
    conclusion = await stage.converse(agent, model, journal)
    answer_of(conclusion, Submit, "the verifier's author", "VerifierRefused")
    return await stage.store.load(Verifier, conclusion.receipt)


def _refuse(faults: list[str]) -> None:
    if faults:
        raise ToolError(shorten("\n".join(["the file is not accepted.", *faults])))
