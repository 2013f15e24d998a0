"""An agent that can only read says whether the workspace holds enough for the request."""

from pydantic import Field

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, accept
from terminal_universe.agent.toolsets import reading_tools
from terminal_universe.api.documents import Workspace
from terminal_universe.api.seed import Seed
from terminal_universe.replay.render import GAP_MARK
from terminal_universe.stages.checkout import checked_out
from terminal_universe.stages.overview import overview
from terminal_universe.stages.stage import Result, Stage, answer_of


class Verdict(Arguments):
    """Give your verdict on the workspace."""

    reason: str
    """In two or three sentences."""
    missing: list[str] = Field(default_factory=list)
    """What the request needs and the workspace lacks. Empty if it is sufficient."""
    sufficient: bool


async def judge(stage: Stage, workspace: Workspace) -> Result:
    model = stage.services.model(stage.settings.model_for("judge"))
    seed = await stage.store.load(Seed, workspace.seed)
    recovered = {path for path, file in seed.files.items() if file.spans or file.complete}
    recovered |= (await checked_out(stage.store, workspace)).keys()
    journal, sandbox = await stage.enter(workspace)
    agent = Agent(
        system=prompt("judge.system", gap_mark=GAP_MARK),
        request=prompt("judge", requests=workspace.requests, recovered=recovered, **await overview(sandbox)),
        tools=reading_tools(sandbox),
        submit=Tool(Verdict, accept),
    )
    verdict = answer_of(await stage.converse(agent, model, journal), Verdict, "the judge")
    if verdict.sufficient:
        return await stage.result("Completed", "Sufficient", verdict.reason, workspace)
    missing = f" Missing: {'; '.join(verdict.missing)}" if verdict.missing else ""
    return await stage.result("Rejected", "InsufficientWorkspace", verdict.reason + missing, workspace)
