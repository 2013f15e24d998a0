"""The models' part in finding pairs: a profile of each workspace, and the direction between two."""

from typing import Annotated, Literal

from pydantic import Field

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, accept
from terminal_universe.agent.toolsets import reading_tools
from terminal_universe.api.base import Document
from terminal_universe.api.documents import Workspace
from terminal_universe.stages.overview import overview
from terminal_universe.stages.stage import Result, Stage, answer_of

Language = Literal[
    "Python", "JavaScript", "Shell", "Go", "Rust", "C", "C++", "Java", "C#", "PHP", "Ruby", "HTML", "SQL", "Other"
]


class Describe(Arguments):
    """Give the project's profile."""

    language: Language
    """Of most of its own code. TypeScript counts as JavaScript."""
    domain: Annotated[str, Field(min_length=3, max_length=300)]
    """What kind of program it is and what it is for, in a few words."""
    capabilities: Annotated[list[str], Field(min_length=1, max_length=30)]
    """What its code really does, each in one short phrase."""


class Direction(Arguments):
    """Say which project, if either, the other can learn from."""

    capability: str
    """What the one has and the other lacks, or why there is no such thing."""
    reference: Literal["A", "B", "neither"]
    """The project that has it."""


class Profile(Document):
    language: str
    domain: str
    capabilities: list[str]

    @property
    def text(self) -> str:
        return " ".join([self.domain, *self.capabilities])


class Edge(Document):
    reference_is_first: bool
    capability: str


async def profile(stage: Stage, workspace_digest: str) -> Result:
    model = stage.services.model(stage.settings.model_for("judge"))
    journal, sandbox = await stage.enter(await stage.store.load(Workspace, workspace_digest))
    request = prompt("profile", **await overview(sandbox))
    agent = Agent(prompt("profile.system"), request, reading_tools(sandbox), Tool(Describe, accept))
    answer = answer_of(await stage.converse(agent, model, journal), Describe, "the profiler")
    return await stage.result("Completed", "Profiled", answer.domain, Profile(**dict(answer)))


async def judge_direction(stage: Stage, first: Profile, second: Profile) -> Result:
    model = stage.services.model(stage.settings.model_for("judge"))
    request = prompt("direction", profiles={"A": first, "B": second})
    agent = Agent(prompt("direction.system"), request, tools=[], submit=Tool(Direction, accept))
    answer = answer_of(await stage.converse(agent, model, await stage.journal()), Direction, "the direction judge")
    if answer.reference == "neither":
        return await stage.result("Rejected", "NoGap", answer.capability, None)
    edge = Edge(reference_is_first=answer.reference == "A", capability=answer.capability)
    return await stage.result("Completed", "Edge", answer.capability, edge)
