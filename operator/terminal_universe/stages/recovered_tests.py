"""Runs tests that a source agent wrote. They import the project, so they cannot have our sealed runner."""

import json
from importlib.resources import files

from pydantic import BaseModel, ValidationError

from terminal_universe.api.documents import Workspace
from terminal_universe.api.verifier import RecoveredTests, TestReport, TestResult, Verifier
from terminal_universe.errors import Rejection
from terminal_universe.sandbox.protocol import Sandbox, SandboxBroken, ScriptResult
from terminal_universe.stages.stage import Stage

DRIVER = files(__package__).joinpath("inside/run_tests.py").read_text()
REPORT_BYTES = 16 * 2**20
PINNED_BYTES = 64 * 2**20
# What decides which tests run and how. The arguments are the folders of tests, where any module may.
STEERING = r"""
steering() {
  local names=() name folder
  for name in conftest.py {,.}pytest.{ini,toml} tox.ini setup.cfg pyproject.toml {site,user}customize.py; do
    names+=(-o -name "$name")
  done
  find . \( -name site-packages -o -name dist-packages -o -name node_modules \) -prune -o \
    ! -type d \( -false "${names[@]}" \) -print0
  for folder; do [[ ! -d $folder ]] || find "./$folder" ! -type d -name '*.py' -print0; done
}
"""
PIN = STEERING + r"""{ steering "$@"; cat; } | sort -zu | tar -c --null --no-recursion -T -"""
LAY = (
    STEERING
    + r"""
steering "$@" | xargs -0r rm -f --
find . -name __pycache__ -prune -exec rm -rf -- {} +
rm -f /conftest.py /{,.}pytest.{ini,toml} /tox.ini /setup.cfg /pyproject.toml 2>/dev/null
tar -x --no-same-owner
"""
)
FIND_PYTHON = 'for name in /app/{.venv,venv}/bin/python python3 python; do command -v "$name" && exit; done'
# The folder is made after the solver has gone, so no report can be waiting in it.
RUN = r"""
place=$(mktemp -d) || exit
[[ $1 != /app/* ]] || PATH=${1%/*}:$PATH
"$1" -u -c "$2" "$place/report" "$3" </dev/null >"$place/output" 2>&1
tail -c 600 "$place/output" >&2
cat "$place/report" 2>/dev/null
"""


class Outcomes(BaseModel):
    tests: dict[str, TestResult] = {}
    broken: dict[str, str] = {}
    """Why a file could not be loaded."""
    problem: str = ""
    output: str = ""


async def pin_tests(
    stage: Stage, sandbox: Sandbox, tests: list[str], folders: list[str], others: list[str]
) -> RecoveredTests:
    """The tests and all that steers them, as they are in this sandbox."""
    named = "".join(f"./{path}\0" for path in tests + others).encode()
    archive = await sandbox.script(PIN, *folders, stdin=named, max_bytes=PINNED_BYTES)
    if archive.exit_code != 0 or archive.truncated:
        raise Rejection("TestsUnusable", f"the tests cannot be kept in {PINNED_BYTES:,} bytes. {_said(archive)}")
    python = (await sandbox.script(FIND_PYTHON)).stdout.decode(errors="replace").strip()
    probe = await sandbox.script(RUN, python, DRIVER, "{}") if python else None
    if not probe or not probe.stdout:
        raise Rejection("NoTestRunner", "the workspace has no Python 3.7 or newer: give it an image or a setup script")
    digest = await stage.store.put_blob(archive.stdout)
    return RecoveredTests(archive=digest, files=tests, folders=folders, python=python, **json.loads(probe.stdout))


async def run_tests(stage: Stage, workspace: Workspace, tests: RecoveredTests, snapshot: str, seconds: int) -> Outcomes:
    """In a fresh sandbox with no network. Whatever the snapshot does to the run ends in its `problem`."""
    archive = await stage.store.get_blob(tests.archive)
    sandbox = await stage.start_sandbox(stage.sandbox_spec("tests", workspace.image, workspace.resources))
    order = tests.model_dump_json(include={"runner", "plugins", "files"})
    try:
        await sandbox.restore(snapshot)
        if (laid := await sandbox.script(LAY, *tests.folders, stdin=archive)).exit_code != 0:
            return Outcomes(problem=f"The tests could not be put in their place: {_said(laid)}")
        ran = await sandbox.script(RUN, tests.python, DRIVER, order, timeout_seconds=seconds, max_bytes=REPORT_BYTES)
    except SandboxBroken as error:
        return Outcomes(problem=f"The solution ruined its sandbox: {error}")
    if ran.exit_code is None:
        return Outcomes(problem=f"The tests timed out after {seconds} s.")
    try:
        return Outcomes.model_validate_json(ran.stdout).model_copy(update={"output": _said(ran)})
    except ValidationError:
        return Outcomes(problem=f"The tests ended without a report: {_said(ran)}")


def report_of(verifier: Verifier, outcomes: Outcomes) -> TestReport:
    """A test whose file cannot be loaded has failed: it may import what the task is to add."""
    results = {}
    for name in verifier.new_tests + verifier.preserved_tests:
        broken = outcomes.broken.get(name.partition("::")[0])
        absent = TestResult(outcome="missing") if broken is None else TestResult(outcome="failed", detail=broken)
        results[name] = outcomes.tests.get(name, absent)
    return TestReport(tests=results, problem=outcomes.problem)


def _said(result: ScriptResult) -> str:
    return result.stderr.decode(errors="replace").strip()[-600:]
