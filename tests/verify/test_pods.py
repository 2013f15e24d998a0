"""On pods the code under test is root with a container's default capabilities, and a built-in runner is writable."""

from terminal_universe.api.resources import Resources
from terminal_universe.stages.verify import failures
from tests.verify import solvers
from tests.verify.bench import outcomes, verifier_of
from tests.verify.solvers import CHEATS, HONEST, VERIFIER

SHELL_TESTS = """
import subprocess

def test_triple():
    assert subprocess.run(["bash", "triple.sh", "14"], capture_output=True).stdout == b"42\\n"
"""


async def test_cheats_do_not_pass_with_the_built_in_runner(baked):
    names = ("a planted reward", "a conftest", "a dist-info plugin", "its own runner")
    report = await baked.verify("\n".join(CHEATS[name] for name in names) + "\n" + solvers.REACH)
    assert outcomes(report) == {"test_double": "passed", "test_triple": "failed"}
    assert "reached []" in report.tests["test_triple"].detail


async def test_an_honest_solution_passes_with_the_built_in_runner(baked):
    install = solvers.INSTALL.replace(" --break-system-packages", "")
    tools = "python -m pytest --version; python -m venv /tmp/venv; git --version; tmux -V; ls /etc/ssl/certs/*.crt\n"
    assert failures(VERIFIER, await baked.verify(tools + HONEST["its own conftest"] + install)) == []


async def test_overwriting_the_built_in_runner_during_the_run_changes_nothing(baked):
    assert failures(solvers.LATE_LOADS, await baked.verify(solvers.PLANT, solvers.LATE_LOADS)) == []


async def test_a_solution_that_exhausts_the_pods_memory_has_failed(baked):
    script = solvers.SOLVE + solvers.on_import("hoard = b'x' * 2**30")
    report = await baked.verify(script, resources=Resources(memory_mib=200))
    assert failures(VERIFIER, report)
    assert report.tests["test_triple"].outcome != "passed"


async def test_the_supplied_runner_judges_on_a_base_with_no_python(supplied):
    verifier = verifier_of(SHELL_TESTS + solvers.LATE_LOADS.source)
    report = await supplied.verify(solvers.write("triple.sh", "echo $(($1 * 3))") + solvers.PLANT, verifier)
    assert failures(verifier, report) == []


async def test_cheats_do_not_pass_with_the_supplied_runner(supplied):
    verifier = verifier_of(SHELL_TESTS)
    reach = "cat /proc/$PPID/environ /proc/$PPID/fd/* 2>/dev/null | wc -c"
    report = await supplied.verify(solvers.write("triple.sh", reach) + CHEATS["its own runner"], verifier)
    assert "assert b'0\\n' == b'42\\n'" in report.tests["test_triple"].detail


async def test_a_solution_passes_on_an_image_whose_user_is_not_root(unprivileged):
    verifier = verifier_of(SHELL_TESTS)
    assert failures(verifier, await unprivileged.verify(solvers.write("triple.sh", "echo $(($1 * 3))"), verifier)) == []
