"""An agent plays the user of a multi-round session, and keeps the ledger of what has been asked for."""

import random

from pydantic import Field

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError
from terminal_universe.agent.toolsets import reading_tools
from terminal_universe.api.documents import EarlierTests, Requirement, Task, Transcript
from terminal_universe.api.rollout import Style
from terminal_universe.api.verifier import TestReport, Verifier
from terminal_universe.stages.quoting import quoting_faults
from terminal_universe.stages.stage import Result, Stage, answer_of

AFTER_A_PASS: dict[Style, float] = {"Extend": 62.7, "Override": 8.0}
"""The paper's shares of all follow-ups. The rest are fixes."""
SHORTEST_MESSAGE = 20


class Say(Arguments):
    """Send your next message, or end the session."""

    message: str = ""
    """All that the engineer will read. Leave it empty to end the session."""
    adds: list[str] = Field(default_factory=list)
    """For the ledger: each new requirement that the message states, in full."""
    supersedes: list[str] = Field(default_factory=list)
    """For the ledger: the ids of the requirements that no longer hold."""


def draw_style(rollout: str, number: int, *, passed: bool) -> Style:
    if not passed:
        return "Fix"
    return random.Random(f"{rollout}/{number}").choices(list(AFTER_A_PASS), list(AFTER_A_PASS.values()))[0]


async def follow_up(
    stage: Stage, last: Task, snapshot: str, transcript: Transcript, report: TestReport, style: Style, number: int
) -> Result:
    """The next round's task. It has no verifier yet unless it is a fix, and there is none if the user stops."""
    model = stage.services.model(stage.settings.model_for("user"))
    workspace = last.workspace.model_copy(update={"snapshot": snapshot})
    ledger = _ledger_after(last, passed=style != "Fix")
    tested = [*last.earlier_tests, EarlierTests(round=last.round, verifier=last.verifier or "")]
    sources = [(await stage.store.load(Verifier, each.verifier)).source for each in tested if style == "Fix"]
    failures = {name: test.detail for name, test in report.tests.items() if test.outcome != "passed"}
    journal, sandbox = await stage.enter(workspace)

    async def check(answer: Say, _once: str) -> str:
        said_before = "\n".join(transcript.requests)
        faults = _ledger_faults(answer, style, ledger) if answer.message.strip() else []
        faults += quoting_faults(answer.message, said_before, sources, report if style == "Fix" else None)
        if faults:
            raise ToolError("\n".join(["the message is not accepted.", *faults[:10]]))
        return "Accepted"

    request = prompt(
        "follow_up",
        requests=transcript.requests,
        reply=transcript.segments[-1].messages[-1]["content"],
        ledger=ledger,
        style=style,
        failures=failures,
        problem=report.problem,
    )
    agent = Agent(prompt("follow_up.system"), request, reading_tools(sandbox), Tool(Say, check))
    answer = answer_of(await stage.converse(agent, model, journal), Say, "the simulated user", "FollowUpRefused")
    if not answer.message.strip():
        return await stage.result("Completed", "Stopped", "the user asked for nothing more", None)
    task = last.model_copy(
        update={"workspace": workspace, "instruction": answer.message, "ledger": _amended(ledger, answer)}
    )
    if style != "Fix":
        task.round, task.verifier, task.earlier_tests = number, None, tested
    return await stage.result("Completed", style, answer.message[:160], task)


def _ledger_after(task: Task, *, passed: bool) -> list[Requirement]:
    ledger = task.ledger or [Requirement(id="R1", text=task.instruction)]
    return [
        each.model_copy(update={"state": "satisfied"}) if passed and each.state == "active" else each for each in ledger
    ]


def _amended(ledger: list[Requirement], answer: Say) -> list[Requirement]:
    kept = [
        each.model_copy(update={"state": "superseded"}) if each.id in answer.supersedes else each for each in ledger
    ]
    return kept + [Requirement(id=f"R{number}", text=text) for number, text in enumerate(answer.adds, len(ledger) + 1)]


def _ledger_faults(answer: Say, style: Style, ledger: list[Requirement]) -> list[str]:
    standing = {each.id for each in ledger if each.state != "superseded"}
    rules = {
        "The message is too short to act on.": len(answer.message) < SHORTEST_MESSAGE,
        "A complaint changes no requirement.": style == "Fix" and bool(answer.adds or answer.supersedes),
        "List the new requirements under adds.": style != "Fix" and not answer.adds,
        "An extension supersedes nothing.": style == "Extend" and bool(answer.supersedes),
        "Name the requirement that you change under supersedes.": style == "Override" and not answer.supersedes,
        f"Only these can be superseded: {', '.join(sorted(standing))}.": not standing.issuperset(answer.supersedes),
    }
    return [fault for fault, broken in rules.items() if broken]
