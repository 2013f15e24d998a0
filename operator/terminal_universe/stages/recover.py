"""A task with no model: the user's request, the source agent's tests, and its other changes as the solution."""

from pathlib import PurePosixPath

from terminal_universe.api.documents import Task
from terminal_universe.api.seed import Seed
from terminal_universe.api.verifier import Verifier
from terminal_universe.errors import Rejection
from terminal_universe.sandbox.protocol import WORKSPACE, Sandbox
from terminal_universe.seeds.changes import TEST_FILE, final_text, folders_of_tests, written_tests
from terminal_universe.seeds.fairness import Versions, changed_tests, scratch_scripts, unstated
from terminal_universe.stages.recovered_tests import Outcomes, pin_tests, report_of, run_tests
from terminal_universe.stages.stage import Result, Stage

FILE_BYTES = 16 * 2**20


async def recover(stage: Stage, task: Task) -> Result:
    workspace, instruction = task.workspace, "\n\n".join(task.workspace.requests)
    seed = await stage.store.load(Seed, workspace.seed)
    if not (test_files := written_tests(seed)):
        raise Rejection("NoTests", "the trajectory shows no Python test that its agent wrote or extended, and kept")
    sandbox = await stage.fresh(workspace, "1", snapshots=True)
    changed, unknown = await _carry_out(sandbox, seed)
    if not (test_files := [path for path in test_files if path in changed]):
        raise Rejection("ChangesUnknown", "the source agent's edits of its tests do not fit the workspace")
    folders = folders_of_tests(test_files)
    test_side = {path: file for path, file in changed.items() if _belongs_to_tests(path, folders)}
    scratch = scratch_scripts(instruction, changed, test_side)
    await sandbox.script('rm -f -- "$@"', *scratch)
    solution = {path: file for path, file in changed.items() if path not in test_side and path not in scratch}
    if needed := await stage.services.workers.run(unstated, instruction, test_side, solution):
        raise Rejection("TestsNeedUnstatedNames", f"the request leaves out what the tests need: {', '.join(needed)}")

    solved = await sandbox.snapshot()
    tests = await pin_tests(stage, sandbox, test_files, folders, list(test_side))
    verifier = Verifier(source="", new_tests=[], recovered=tests)
    after = await run_tests(stage, workspace, tests, solved, verifier.timeout_seconds)
    if fault := _not_green(after, {path: changed_tests(changed[path]) for path in test_files}, tests.runner):
        if unknown:
            raise Rejection("ChangesUnknown", f"the trajectory does not show what became of {unknown[0]}, and {fault}")
        raise Rejection("SolutionFails", f"after the source agent's changes, {fault}")
    verifier.new_tests = [name for name, result in after.tests.items() if result.outcome == "passed"]
    before = report_of(verifier, await run_tests(stage, workspace, tests, workspace.snapshot, verifier.timeout_seconds))
    verifier.new_tests = [name for name, result in before.tests.items() if result.outcome == "failed"]
    verifier.preserved_tests = [name for name, result in before.tests.items() if result.outcome == "passed"]
    if not verifier.new_tests:
        raise Rejection("VerifierNotRed", before.problem or "none of the tests fails before the source agent's changes")

    made = {"instruction": instruction, "verifier": await stage.store.save(verifier), "solution": solved}
    message = f"{len(verifier.new_tests)} new and {len(verifier.preserved_tests)} preserved tests"
    return await stage.result("Completed", "Recovered", message, task.model_copy(update=made))


def _belongs_to_tests(path: str, folders: list[str]) -> bool:
    place = PurePosixPath(path)
    return bool(TEST_FILE.search(path)) or place.name == "conftest.py" or any(map(place.is_relative_to, folders))


async def _carry_out(sandbox: Sandbox, seed: Seed) -> tuple[dict[str, Versions], list[str]]:
    """Returns the files that were written, and the paths whose change could not be repeated."""
    changed, unknown = {}, []
    for path, change in sorted(seed.changes.items()):
        if change.deleted:
            await sandbox.script('rm -rf -- "$1"', f"{WORKSPACE}/{path}")
            continue
        try:
            before = await _text(sandbox, f"{WORKSPACE}/{path}")
            if (after := final_text(change, before)) is not None:
                await sandbox.write_file(f"{WORKSPACE}/{path}", after.encode(errors="surrogateescape"))
                changed[path] = Versions(before, after)
                continue
        except OSError:  # too large, or a folder
            pass
        unknown.append(path)
    return changed, unknown


async def _text(sandbox: Sandbox, path: str) -> str | None:
    try:
        return (await sandbox.read_file(path, max_bytes=FILE_BYTES)).decode(errors="surrogateescape")
    except FileNotFoundError:
        return None


def _not_green(after: Outcomes, agents_own: dict[str, set[str]], runner: str) -> str:
    """An older test in one of the files may fail for want of a network, and is then left out. The agent's may not."""
    if after.problem:
        return after.problem
    for path, why in after.broken.items():
        return f"{runner} cannot load {path}: {why[-400:]}"
    for name, result in after.tests.items():
        path, *_, function = name.partition("[")[0].split("::")
        if result.outcome == "failed" and function in agents_own.get(path, ()):
            return f"{name} fails: {result.detail[-400:]}"
    if not any(result.outcome == "passed" for result in after.tests.values()):
        return f"{runner} finds no test that passes. {after.output[-400:]}"
    return ""
