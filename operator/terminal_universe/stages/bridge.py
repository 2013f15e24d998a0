"""A CrossWorkspace instruction: give the target a capability that the reference has."""

from typing import Annotated, Literal

from pydantic import Field

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError
from terminal_universe.agent.toolsets import reading_tools
from terminal_universe.api.documents import Task
from terminal_universe.sandbox.protocol import Sandbox
from terminal_universe.stages.overview import overview
from terminal_universe.stages.stage import REFERENCE, TARGET, Result, Stage, answer_of

LEAST_FACTS = 3
SWAP = "Swap"
HOLDS = 'grep -rqFI -e "$2" -- "$1"'


class Fact(Arguments):
    fact: str
    """Something that a solution needs to know."""
    quote: Annotated[str, Field(min_length=4, max_length=200, pattern=r"^[^\n\x00]*$")]
    """A part of one line of the reference that shows it, copied exactly."""


class Decide(Arguments):
    """Hand in the task, or say why there is none."""

    decision: Literal["task", "swap", "reject"]
    reason: str
    """What the reference has and the target lacks, or why that is not so."""
    instruction: str = ""
    """The whole request. It is all that the engineer will read."""
    facts: list[Fact] = Field(default_factory=list)
    """What the engineer can learn only from the reference."""


async def bridge(stage: Stage, task: Task, *, may_swap: bool) -> Result:
    """Ends with the reason SWAP if the two should change places."""
    model = stage.services.model(stage.settings.model_for("task"))
    journal, sandbox = await stage.enter(task.workspace)

    async def check(answer: Decide, _once: str) -> str:
        if answer.decision == "task" and (faults := await _faults(sandbox, answer)):
            raise ToolError("\n".join(["the task is not accepted.", *faults]))
        return "Accepted"

    places = {"target": TARGET, "reference": REFERENCE}
    agent = Agent(
        system=prompt("bridge.system", **places, least_facts=LEAST_FACTS, may_swap=may_swap),
        request=prompt("bridge", **places, **await overview(sandbox)),
        tools=reading_tools(sandbox),
        submit=Tool(Decide, check),
    )
    answer = answer_of(await stage.converse(agent, model, journal), Decide, "the task writer", "NoValidTask")
    if answer.decision == "swap" and may_swap:
        return await stage.result("Completed", SWAP, answer.reason, None)
    if answer.decision != "task":
        return await stage.result("Rejected", "NoGap", answer.reason, None)
    written = task.model_copy(
        update={"instruction": answer.instruction, "criteria": [each.fact for each in answer.facts]}
    )
    return await stage.result("Completed", "CrossWorkspace", answer.reason, written)


async def _faults(sandbox: Sandbox, answer: Decide) -> list[str]:
    faults = []
    if REFERENCE not in answer.instruction:
        faults.append(f"The instruction must say that the reference is at {REFERENCE}.")
    if f"{REFERENCE}/" in answer.instruction.replace(f"{REFERENCE}/ ", ""):
        faults.append("The instruction must not name any file or folder inside the reference.")
    quotes = dict.fromkeys(fact.quote.strip() for fact in answer.facts)
    if len(quotes) < LEAST_FACTS:
        faults.append(f"Give at least {LEAST_FACTS} facts, each with its own quote.")
    for quote in quotes:
        if quote in answer.instruction:
            faults.append(f"The instruction gives {quote!r} away.")
        elif (await sandbox.script(HOLDS, REFERENCE, quote)).exit_code != 0:
            faults.append(f"{quote!r} is nowhere in the reference.")
        elif (await sandbox.script(HOLDS, TARGET, quote)).exit_code == 0:
            faults.append(f"{quote!r} is in the target as well.")
    return faults
