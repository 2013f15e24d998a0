"""Run the solution that a user gave with a task."""

from terminal_universe.api.documents import Task
from terminal_universe.stages.prepare import run_script
from terminal_universe.stages.stage import Result, Stage


async def run_reference(stage: Stage, task: Task, script: str) -> Result:
    sandbox = await stage.fresh(task.workspace, "1", network=True, snapshots=True)
    await run_script(sandbox, script, "solution")
    solved = task.model_copy(update={"solution": await sandbox.snapshot()})
    return await stage.result("Completed", "Ran", "", solved)
