"""A teacher attempts a task. Its sandbox never holds the verifier."""

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.toolsets import working_tools
from terminal_universe.api.documents import Solution, Task, Transcript
from terminal_universe.api.rollout import AgentLimits
from terminal_universe.sandbox.protocol import SandboxBroken
from terminal_universe.stages.stage import Result, Stage


async def solve(stage: Stage, task: Task, model_name: str, limits: AgentLimits, earlier: Transcript | None) -> Result:
    model = stage.services.model(model_name)
    solution = None
    try:
        journal, sandbox = await stage.enter(task.workspace, network=True, snapshots=True)
        agent = Agent(prompt("solver"), task.instruction, working_tools(sandbox), limits=limits, earlier=earlier)
        transcript = (await stage.converse(agent, model, journal)).transcript
        solution = Solution(
            transcript=await stage.store.save(transcript),
            model=transcript.model,
            stop_reason=transcript.stop_reason,
            turns=transcript.turns,
        )
        if transcript.stop_reason != "Finished":
            return await stage.result("Failed", transcript.stop_reason, transcript.stop_detail, solution)
        solution.snapshot = await sandbox.snapshot()
    except SandboxBroken as error:
        return await stage.result("Failed", "SandboxBroken", error.message, solution)
    return await stage.result("Completed", "Finished", f"{transcript.turns} turns", solution)
