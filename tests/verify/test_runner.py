"""What a verifier can count on, and how its run is reported."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import pytest

from terminal_universe.errors import InfrastructureError
from terminal_universe.runner import bundle, image
from terminal_universe.sandbox.protocol import SandboxLost
from terminal_universe.stages.verify import failures, red_check_faults, run_verifier
from tests.support.needs import ROOT
from tests.verify.bench import outcomes, verifier_of
from tests.verify.solvers import SOLVE, VERIFIER, on_import

OUTCOMES = """
import subprocess, threading
import pytest

@pytest.fixture
def broken():
    raise KeyError("typo")

@pytest.fixture
def judging():
    assert 1 == 2

@pytest.fixture
def bad_teardown():
    yield
    raise KeyError("late")

def test_passes(): pass
def test_fails(): assert {"total": "7%"} == {"total": "8%"}
def test_raises(): subprocess.run("echo on the way; exit 3", shell=True, check=True)
def test_misspelt(): nothing
def test_broken_fixture(broken): pass
def test_judging_fixture(judging): pass
def test_teardown(bad_teardown): pass
def test_unknown_fixture(unknown): pass
def test_skips(): pytest.skip()
@pytest.mark.skip
def test_marked(): pass
@pytest.mark.xfail
def test_expected_to_fail(): assert False
@pytest.mark.parametrize("n", [1, 2, 1])
def test_one_case_fails(n): assert n == 1
@pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.skip)])
def test_one_case_skips(n): pass
@pytest.mark.parametrize("n", [])
def test_no_cases(n): pass
def test_exits(): raise SystemExit(0)
def test_fails_in_a_thread():
    thread = threading.Thread(target=pytest.fail)
    thread.start()
    thread.join()
def test_floods():
    subprocess.run("head -c 50000000 /dev/zero | tr '\\\\0' x", shell=True)
    raise ValueError("\\udcff" * 1_000_000)
"""

SURROUNDINGS = """
import asyncio, concurrent.futures, dataclasses, os, shutil, subprocess, sys, tempfile, typing

def test_subprocesses_get_the_images_environment():
    assert os.getcwd() == "/app"
    names = {line.partition("=")[0] for line in subprocess.check_output("env", text=True).splitlines()}
    assert "PATH" in names and not [name for name in names if name.startswith(("PYTEST", "OPENSSL", "LC_", "LD_"))]
    assert subprocess.check_output("cat") == b""

def test_python_is_the_workspaces():
    assert sys.executable == "/usr/local/sbin/python3"

def test_communicate_is_as_ever():
    text = "é\\n" * 300_000
    done = subprocess.run("tee /dev/stderr", shell=True, input=text, capture_output=True, text=True, timeout=30)
    assert done.stdout == done.stderr == text
    assert subprocess.check_output("(sleep 0.2; echo late) &", shell=True) == b"late\\n"

def test_the_standard_library_works(tmp_path):
    @dataclasses.dataclass
    class Row:
        n: "int"
    class Pair(typing.NamedTuple):
        n: int
    assert Row(1).n == Pair(1).n == concurrent.futures.ThreadPoolExecutor().submit(int, "1").result()
    assert asyncio.run(asyncio.sleep(0, "done")) == "done"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree("/app", folder + "/app")
    (tmp_path / "a").write_text("é")
"""


async def test_each_function_gets_the_worst_outcome_of_its_cases(bench):
    verifier = verifier_of(OUTCOMES, preserved_tests=["test_absent"])
    verifier.new_tests.remove("test_passes")
    report = await bench.verify(verifier=verifier)
    expected = {
        "passed": "passes",
        "failed": "fails raises judging_fixture expected_to_fail one_case_fails exits fails_in_a_thread floods",
        "error": "misspelt broken_fixture teardown unknown_fixture",
        "skipped": "skips marked one_case_skips no_cases",
        "missing": "absent",
    }
    assert outcomes(report) == {f"test_{name}": word for word, names in expected.items() for name in names.split()}
    assert report.problem == ""
    assert "{'total': '7%'} != {'total': '8%'}" in report.tests["test_fails"].detail
    assert "Printed:\non the way" in report.tests["test_raises"].detail
    assert "test_one_case_fails[2]" in report.tests["test_one_case_fails"].detail
    assert len(report.model_dump_json()) < 10_000


async def test_a_verifier_finds_the_workspaces_own_surroundings(bench):
    verifier = verifier_of(SURROUNDINGS)
    report = await bench.verify('ln -s "$(command -v python3)" /usr/local/sbin/python3', verifier)
    assert failures(verifier, report) == []


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("def (", "could not be collected: SyntaxError"),
        ("import calc", "No module named 'calc'"),
        ("import sys; sys.path.insert(0, '/app'); import calc", "No module named 'calc'"),
        ("import pytest; pytest.skip(allow_module_level=True)", "could not be collected"),
        ("import pytest\ndef test_first(): pytest.exit('enough', returncode=0)", "stopped early"),
    ],
)
async def test_a_file_that_cannot_be_collected_is_neither_red_nor_passed(bench, top, words):
    verifier = verifier_of(f"{top}\ndef test_a(): pass")
    report = await bench.verify(verifier=verifier)
    assert words in report.problem
    assert report.tests["test_a"].outcome == "missing"
    assert report.problem in red_check_faults(verifier, report)


async def test_what_the_rules_cannot_see_is_refused_at_run_time(bench):
    attempts = {
        "exec": "getattr(builtins, 'ex' + 'ec')(open('calc.py').read())",
        "runpy": "runpy.run_path('calc.py')",
        "loader": "importlib.machinery.SourceFileLoader('calc', 'calc.py').exec_module(type(os)('calc'))",
        "extension": "importlib.util.module_from_spec(importlib.util.spec_from_file_location('a', '/app/a.so'))",
        "library": "ctypes.CDLL('/app/a.so')",
        "pickle": "pickle.loads(b'cos\\ngetpid\\n(tR.')",
        "write": "open(os.getcwd() + '/new.txt', 'w')",
        "remove": "os.remove('legacy.txt')",
        "rename": "os.rename('calc.py', '/tmp/calc.py')",
    }
    source = "import builtins, ctypes, importlib.machinery, importlib.util, os, pickle, runpy, pytest\n" + "".join(
        f"def test_{name}():\n    with pytest.raises(RuntimeError, match='The verifier tried'):\n        {attempt}\n"
        for name, attempt in attempts.items()
    )
    report = await bench.verify(verifier=verifier_of(source))
    assert outcomes(report) == {f"test_{name}": "passed" for name in attempts}
    assert "tried to load code" in report.problem


async def test_a_sandbox_without_the_runner_is_not_the_solutions_fault(bench):
    snapshot = await bench.solve(SOLVE)
    async with bench.sandbox() as sandbox:
        with pytest.raises(InfrastructureError, match="did not start"):
            await run_verifier(sandbox, VERIFIER, snapshot)


async def test_a_sandbox_that_is_lost_in_the_middle_gives_no_verdict(bench):
    snapshot = await bench.solve(on_import("os.system('touch /tmp/began; sleep 600')"))
    async with bench.for_tests() as sandbox:
        run = asyncio.create_task(run_verifier(sandbox, VERIFIER, snapshot))
        while (await sandbox.script("sleep 0.05; test -e /tmp/began")).exit_code:
            assert not run.done()
        await bench.launcher.remove(bench.spec)
        with pytest.raises(SandboxLost):
            await run


@pytest.mark.parametrize(
    "tamper",
    [lambda line: line.replace(b'"failed"', b'"passed"'), lambda line: b"" if b'"failed"' in line else line],
    ids=["changed", "dropped"],
)
async def test_a_report_that_was_altered_on_its_way_is_not_believed(bench, monkeypatch, tamper):
    snapshot = await bench.solve()
    async with bench.for_tests() as sandbox:
        spawn = sandbox.spawn

        @asynccontextmanager
        async def tapped(argv):
            async with spawn(argv) as stream:
                receive = stream.receive

                async def altered():
                    return b"".join(map(tamper, (await receive()).splitlines(keepends=True))) or await altered()

                monkeypatch.setattr(stream, "receive", altered)
                yield stream

        monkeypatch.setattr(sandbox, "spawn", tapped)
        report = await run_verifier(sandbox, VERIFIER, snapshot)
    assert report.problem.startswith("Something other than the runner")
    assert report.tests["test_triple"].outcome == "missing"


def test_the_bundle_is_built_once_and_runs_where_nothing_else_exists(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ThreadPoolExecutor() as pool:
        (folder,) = set(pool.map(lambda _: bundle.cached_bundle(), range(3)))
    program = "import pytest, sqlite3, ssl, sys; print(pytest.__version__, sys.version)"
    alone = ["bwrap", "--unshare-all", "--ro-bind", folder, "/elsewhere", *bundle.command("/elsewhere", program)]
    assert subprocess.check_output(alone, text=True) == f"{pytest.__version__} {sys.version}\n"


def test_the_build_context_holds_the_dockerfile_and_all_that_it_copies(tmp_path):
    image.workspace_context(tmp_path)
    dockerfile = (tmp_path / "Dockerfile").read_text()
    assert dockerfile == (ROOT / "images/workspace/Dockerfile").read_text()
    (copied,) = [line.split()[1] for line in dockerfile.splitlines() if line.startswith("COPY")]
    assert (tmp_path / copied).read_bytes() == (ROOT / copied).read_bytes()
