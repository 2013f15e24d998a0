"""An agent fills the gaps of a replayed workspace, so that the request can be carried out but has not been.

A checkout has no gaps, so there it only installs the dependencies.
"""

from posixpath import basename

from terminal_universe.agent.loop import Agent
from terminal_universe.agent.prompting import prompt
from terminal_universe.agent.tools import Arguments, Tool, ToolError
from terminal_universe.agent.toolsets import working_tools
from terminal_universe.api.documents import Workspace
from terminal_universe.api.seed import Seed, SeedFile
from terminal_universe.replay.render import GAP_MARK
from terminal_universe.sandbox.protocol import WORKSPACE, Sandbox
from terminal_universe.sandbox.snapshots import changed_files
from terminal_universe.seeds.archives import File
from terminal_universe.stages.checkout import altered, checked_out
from terminal_universe.stages.completion_guard import WithheldSolution, recovered_line_faults
from terminal_universe.stages.overview import nearest_to_root, overview
from terminal_universe.stages.prepare import TIDY, laid_files
from terminal_universe.stages.stage import Result, Stage, answer_of
from terminal_universe.store.folder import FolderStore

UNSEEN_FILES = 100
SHOWN_FAULTS = 20
CHECKED_BYTES = 64 * 2**20
NOT_PLAIN_FILES = r"""
while IFS= read -rd '' path; do
  part=$path; while [[ $part && ! -L $part ]]; do part=${part%/*}; done
  [[ -f $path && ! $part ]] || printf '%s\0' "$path"
done
"""


class Submit(Arguments):
    """Hand in the workspace as it is now."""

    summary: str
    """What you added, and what you had to leave out."""
    setup_script: str = ""
    """The bash commands that install the dependencies on a fresh system, run in /app. Empty if there are none."""


async def complete(stage: Stage, workspace: Workspace) -> Result:
    model = stage.services.model(stage.settings.model_for("completion"))
    seed = await stage.store.load(Seed, workspace.seed)
    other_runs = [await stage.store.load(Seed, run) for run in workspace.other_runs]
    real = await checked_out(stage.store, workspace)
    solution = WithheldSolution(seed, other_runs, _lines_of_namesakes(real, [seed, *other_runs]), real)
    journal, sandbox = await stage.enter(workspace, network=True, snapshots=True)

    async def check(_: Submit, _once: str) -> str:
        await sandbox.script(TIDY)
        snapshot = await sandbox.snapshot()
        if real:
            faults = await _checkout_faults(stage.store, real, solution, snapshot)
        else:
            faults = await _faults(stage.store, sandbox, seed, solution, snapshot)
        if faults:
            more = [f"And {len(faults) - SHOWN_FAULTS} more."] if len(faults) > SHOWN_FAULTS else []
            raise ToolError("\n".join(["the workspace is not accepted.", *faults[:SHOWN_FAULTS], *more]))
        return snapshot

    if real:
        system = prompt("install.system")
        request = prompt("install", requests=workspace.requests, **await overview(sandbox))
    else:
        system = prompt("complete.system", gap_mark=GAP_MARK)
        request = prompt("complete", requests=workspace.requests, **inventory(seed))
    agent = Agent(system=system, request=request, tools=working_tools(sandbox), submit=Tool(Submit, check))
    conclusion = await stage.converse(agent, model, journal)
    answer = answer_of(conclusion, Submit, "the completion agent", "CompletionBrokeRules")
    setup = [*workspace.setup, *filter(None, [answer.setup_script.strip()])]
    completed = workspace.model_copy(
        update={"snapshot": conclusion.receipt, "setup": setup, "completed_by": model.name}
    )
    return await stage.result("Completed", "Completed", answer.summary, completed)


def _lines_of_namesakes(real: dict[str, File], runs: list[Seed]) -> list[str]:
    """An installed copy of the project has these lines too, though a run that never saw them may have written some."""
    names = {basename(path) for run in runs for path in run.changes}
    texts = (file.data.decode(errors="replace") for path, file in real.items() if basename(path) in names)
    return [line for text in texts for line in text.split("\n")]


async def _checkout_faults(
    store: FolderStore, real: dict[str, File], solution: WithheldSolution, snapshot: str
) -> list[str]:
    faults = [f"{path} is the project's own, and must stay as it was." for path in await altered(store, real, snapshot)]
    async for path, content in changed_files(store, snapshot, max_bytes=CHECKED_BYTES):
        faults += solution.faults(path, content)
    return list(dict.fromkeys(faults))


async def _faults(
    store: FolderStore, sandbox: Sandbox, seed: Seed, solution: WithheldSolution, snapshot: str
) -> list[str]:
    """Content is read from the snapshot, because that is what later stages get."""
    recovered = {f"{WORKSPACE}/{path}": file.data for path, file in laid_files(seed).items()}
    listing = await sandbox.script(NOT_PLAIN_FILES, stdin="".join(f"{path}\0" for path in recovered).encode())
    gone = listing.stdout.decode(errors="replace").split("\0")[:-1]
    faults = [f"{path} was recovered, and must stay a plain file in its place." for path in gone]
    async for path, content in changed_files(store, snapshot, max_bytes=CHECKED_BYTES):
        faults += solution.faults(path, content)
        if path in recovered:
            recovered[path] = content or b""
    for path, content in recovered.items():
        faults += recovered_line_faults(path, seed.files[path.removeprefix(f"{WORKSPACE}/")], content)
    return list(dict.fromkeys(faults))


def inventory(seed: Seed) -> dict[str, object]:
    """A listing may have named thousands of files, so those nearest to the root stand for the rest."""
    unseen = [path for path, file in seed.files.items() if not (file.spans or file.complete)]
    recovered = {path: _state(seed.files[path]) for path in sorted(laid_files(seed))}
    return {"recovered": recovered, "unseen": nearest_to_root(unseen, UNSEEN_FILES)}


def _state(file: SeedFile) -> str:
    if file.complete:
        return "whole"
    known = sum(len(span.lines) for span in file.spans)
    return f"has gaps, {known} of {file.line_count or 'an unknown number of'} lines recovered"
