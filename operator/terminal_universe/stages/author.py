"""An agent writes a task's verifier. It sees the task and the initial workspace, and never a solution."""

import ast

from pydantic import Field

from terminal_universe.agent.file_tools import read_text
from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError, shorten
from terminal_universe.agent.toolsets import working_tools
from terminal_universe.api.documents import EarlierTests, Task
from terminal_universe.api.synthesis_task import GivenVerifier
from terminal_universe.api.verifier import TestReport, Verifier
from terminal_universe.errors import Rejection
from terminal_universe.redaction.text import redact
from terminal_universe.stages.check import run_afresh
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
    verifier = _verifier(redact(given.source), given.preserved_tests)
    if faults := rule_faults(verifier):
        raise Rejection("VerifierBrokeRules", " ".join(faults))
    task = task.model_copy(update={"verifier": await stage.store.save(verifier)})
    return await stage.result("Completed", "Given", _summary(verifier), task)


async def write_verifier(stage: Stage, task: Task, *, may_retire: bool = False) -> Result:
    model = stage.services.model(stage.settings.model_for("verifier"))
    earlier = {each.round: await stage.store.load(Verifier, each.verifier) for each in task.earlier_tests}
    journal, sandbox = await stage.enter(task.workspace, snapshots=True)

    async def trial(preserved: list[str], once: str, *, on_changes: bool = False) -> tuple[Verifier, TestReport]:
        verifier = _verifier(await read_text(sandbox, PATH, once, FILE_BYTES), preserved)
        _refuse(rule_faults(verifier))
        snapshot = await sandbox.snapshot() if on_changes else task.workspace.snapshot
        return verifier, await run_afresh(stage, task.workspace, verifier, snapshot)

    async def run_tests(call: RunTests, once: str) -> str:
        _verifier, report = await trial([], once, on_changes=call.on_my_changes)
        lines = [
            f"{name}: {test.outcome}\n{shorten(test.detail, DETAIL_CHARACTERS)}".strip()
            for name, test in report.tests.items()
        ]
        return shorten("\n\n".join(filter(None, [report.problem, *lines])))

    async def submit(answer: Submit, once: str) -> str:
        kept = _retire(earlier, answer.retired_tests if isinstance(answer, SubmitAndRetire) else [])
        verifier, report = await trial(answer.preserved_tests, once)
        _refuse(red_check_faults(verifier, report))
        written = task.model_copy(update={"verifier": await stage.store.save(verifier), "verifier_author": model.name})
        written.earlier_tests = [EarlierTests(round=key, verifier=await stage.store.save(kept[key])) for key in kept]
        return await stage.store.save(written)

    sources = {number: verifier.source for number, verifier in earlier.items()}
    agent = Agent(
        system=prompt("verifier.system", path=PATH, most_tests=MAX_TESTS),
        request=prompt(
            "verifier", task=task, earlier_sources=sources, may_retire=may_retire, target=TARGET, reference=REFERENCE
        ),
        tools=[*working_tools(sandbox), Tool(RunTests, run_tests)],
        submit=Tool(SubmitAndRetire if may_retire else Submit, submit),
    )
    conclusion = await stage.converse(agent, model, journal)
    answer_of(conclusion, Submit, "the verifier's author", "VerifierRefused")
    task = await stage.store.load(Task, conclusion.receipt)
    return await stage.result(
        "Completed", "Written", _summary(await stage.store.load(Verifier, task.verifier or "")), task
    )


def _verifier(source: str, preserved: list[str]) -> Verifier:
    new = [name for name in defined_tests(source) if name not in preserved]
    return Verifier(source=source, new_tests=new, preserved_tests=list(dict.fromkeys(preserved)))


def _summary(verifier: Verifier) -> str:
    return f"{len(verifier.new_tests)} new and {len(verifier.preserved_tests)} preserved tests"


def _retire(earlier: dict[int, Verifier], retired: list[str]) -> dict[int, Verifier]:
    """A retired test is cut out of its file, since it might now hang or harm the others."""
    kept, unknown = {}, set(retired)
    for number, verifier in earlier.items():
        named = [*verifier.new_tests, *verifier.preserved_tests]
        gone = {name for name in named if f"round{number}::{name}" in retired}
        unknown -= {f"round{number}::{name}" for name in gone}
        if not gone:
            kept[number] = verifier
        elif len(gone) < len(named):
            tree = ast.parse(verifier.source)
            tree.body = [node for node in tree.body if getattr(node, "name", "") not in gone]
            preserved = [name for name in verifier.preserved_tests if name not in gone]
            kept[number] = _verifier(ast.unparse(tree), preserved)
    _refuse([f"There is no earlier test {name}." for name in sorted(unknown)])
    return kept


def _refuse(faults: list[str]) -> None:
    if faults:
        raise ToolError(shorten("\n".join(["the file is not accepted.", *faults])))
