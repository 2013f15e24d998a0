"""A task's instruction: the user's own, the trajectory's, or a new one."""

import random
from typing import Annotated

from pydantic import Field

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError, accept
from terminal_universe.agent.toolsets import reading_tools
from terminal_universe.api.documents import Task, Workspace
from terminal_universe.api.synthesis_task import MAX_FOLLOW_UPS, TaskPlan
from terminal_universe.redaction.text import redact
from terminal_universe.sandbox.protocol import WORKSPACE
from terminal_universe.stages.overview import overview
from terminal_universe.stages.stage import Result, Stage, answer_of

PROPOSALS = 5
SHORTEST_INSTRUCTION = 80
EXISTING = r"""cd /app; while IFS= read -rd '' path; do [[ -e $path ]] && printf '%s\0' "$path"; done; true"""


class Intent(Arguments):
    """Give the merged request."""

    instruction: Annotated[str, Field(min_length=10)]
    """The whole request. It is all that the engineer will read."""
    success_criteria: list[str] = Field(default_factory=list)
    """What the user said must hold in the end, for our records."""
    constraints: list[str] = Field(default_factory=list)
    """What the user ruled in or out, for our records."""


class Proposal(Arguments):
    instruction: str
    """The whole request. It is all that the engineer will read."""
    grounded_in: list[str]
    """Paths of the existing files that the task builds on, for our records."""


class Propose(Arguments):
    """Hand in the tasks."""

    tasks: Annotated[list[Proposal], Field(min_length=1, max_length=PROPOSALS)]


def blank_task(name: str, plan: TaskPlan, workspace: Workspace) -> Task:
    return Task(
        name=name,
        mode=plan.mode,
        workspace=workspace,
        instruction=redact(plan.instruction or ""),
        follow_ups=plan.follow_ups or MAX_FOLLOW_UPS if plan.mode == "MultiRound" else 0,
        repeats=plan.audit.repeats,
    )


async def instruct(stage: Stage, task: Task) -> Result:
    requests, task = task.workspace.requests, task.model_copy()
    if task.mode == "Intent" and len(requests) == 1:
        task.instruction = requests[0]
    elif task.mode == "Intent":
        intent = await _merge(stage, requests)
        task.instruction, task.criteria = intent.instruction, intent.success_criteria
        task.constraints = intent.constraints
    elif not task.instruction:
        task.instruction = await _invent(stage, task.workspace)
    return await stage.result("Completed", task.mode, task.instruction[:160], task)


async def _merge(stage: Stage, requests: list[str]) -> Intent:
    model = stage.services.model(stage.settings.model_for("task"))
    agent = Agent(prompt("intent.system"), prompt("intent", requests=requests), tools=[], submit=Tool(Intent, accept))
    return answer_of(await stage.converse(agent, model, await stage.journal()), Intent, "the task writer")


async def _invent(stage: Stage, workspace: Workspace) -> str:
    model = stage.services.model(stage.settings.model_for("task"))
    journal, sandbox = await stage.enter(workspace)

    async def draw(answer: Propose, _once: str) -> str:
        named = "".join(f"{path}\0" for proposal in answer.tasks for path in proposal.grounded_in)
        existing = set((await sandbox.script(EXISTING, stdin=named.encode())).stdout.decode().split("\0")[:-1])
        valid = [
            proposal.instruction.strip()
            for proposal in answer.tasks
            if len(proposal.instruction) >= SHORTEST_INSTRUCTION
            and proposal.grounded_in
            and existing.issuperset(proposal.grounded_in)
        ]
        if not valid:
            raise ToolError(f"each task needs a full instruction, and must name only files that exist in {WORKSPACE}")
        return random.Random(stage.owner.name).choice(valid)

    agent = Agent(
        system=prompt("propose.system", count=PROPOSALS),
        request=prompt("propose", count=PROPOSALS, **await overview(sandbox)),
        tools=reading_tools(sandbox),
        submit=Tool(Propose, draw),
    )
    conclusion = await stage.converse(agent, model, journal)
    answer_of(conclusion, Propose, "the task writer", "NoValidTask")
    return conclusion.receipt
