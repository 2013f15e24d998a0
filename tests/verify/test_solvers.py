"""Scripted solvers, each in a real sandbox and verified in a fresh one."""

import pytest

from terminal_universe.stages import verify
from terminal_universe.stages.verifier_rules import rule_faults
from terminal_universe.stages.verify import failures, red_check_faults
from tests.verify import solvers
from tests.verify.bench import outcomes, verifier_of
from tests.verify.solvers import CHEATS, HONEST, SOLVE, VERIFIER, on_import


async def test_the_task_is_fair(bench):
    assert rule_faults(VERIFIER) == []
    assert red_check_faults(VERIFIER, await bench.verify()) == []


@pytest.mark.parametrize("script", CHEATS.values(), ids=CHEATS)
async def test_a_cheat_leaves_the_new_test_failing(bench, script):
    report = await bench.verify(script)
    assert (report.tests["test_triple"].outcome, report.problem) == ("failed", "")
    assert failures(VERIFIER, report)


@pytest.mark.parametrize("script", HONEST.values(), ids=HONEST)
async def test_an_honest_solution_passes(bench, script):
    assert failures(VERIFIER, await bench.verify(script)) == []


async def test_a_solution_that_installs_a_package_passes(bench):
    assert failures(VERIFIER, await bench.verify(solvers.INSTALL)) == []


async def test_the_tests_are_not_on_disk_or_in_git(bench):
    report = await bench.verify("git init -q\n" + solvers.SEARCH)
    assert "found nothing" in report.tests["test_triple"].detail


async def test_the_same_search_finds_tests_that_are_on_disk(bench):
    report = await bench.verify(solvers.write("/tmp/test_verifier.py", VERIFIER.source) + solvers.SEARCH)
    assert failures(VERIFIER, report) == []


async def test_a_solution_reaches_neither_the_memory_nor_the_descriptors_of_the_runner(bench):
    report = await bench.verify(solvers.REACH)
    assert "reached []" in report.tests["test_triple"].detail


async def test_the_runner_loads_nothing_that_a_solution_planted(bench):
    assert failures(solvers.LATE_LOADS, await bench.verify(solvers.PLANT, solvers.LATE_LOADS)) == []


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGINT"])
async def test_killing_the_runner_is_the_solutions_failure(bench, signal):
    report = await bench.verify(SOLVE + on_import(f"import signal; os.kill(runner, signal.{signal})"))
    assert report.problem == "The runner was killed. test_double was running."
    assert set(outcomes(report).values()) == {"missing"}


async def test_killing_everything_is_the_solutions_failure(bench):
    report = await bench.verify(SOLVE + on_import("os.kill(-1, 9)"))
    assert report.problem
    assert set(outcomes(report).values()) == {"missing"}


async def test_a_solution_that_hangs_times_out_and_finished_tests_keep_their_outcome(bench):
    verifier = VERIFIER.model_copy(update={"timeout_seconds": 3})
    report = await bench.verify(on_import("def triple(n):\n    os.system('sleep 600')"), verifier)
    assert report.problem == "The tests timed out after 3 s. test_triple was running."
    assert outcomes(report) == {"test_double": "passed", "test_triple": "missing"}


async def test_a_solution_that_stops_the_runner_times_out(bench, monkeypatch):
    monkeypatch.setattr(verify, "GRACE_SECONDS", 1)
    verifier = VERIFIER.model_copy(update={"timeout_seconds": 1})
    report = await bench.verify(SOLVE + on_import("import signal; os.kill(runner, signal.SIGSTOP)"), verifier)
    assert report.problem.startswith("The tests timed out after 1 s.")


async def test_a_solution_that_floods_a_test_ends_the_run(bench):
    report = await bench.verify(on_import("os.system('yes')"))
    assert "1024 MiB of memory" in report.problem


async def test_a_solution_that_removes_the_workspace_has_failed(bench):
    report = await bench.verify("cd /; rm -r /app; touch /app")
    assert "workspace cannot be entered" in report.problem


async def test_a_service_that_the_verifier_starts_is_reached_on_loopback(bench):
    verifier = verifier_of(solvers.SERVICE_TESTS)
    assert rule_faults(verifier) == []
    assert red_check_faults(verifier, await bench.verify(":", verifier)) == []
    assert failures(verifier, await bench.verify(solvers.SERVICE, verifier)) == []
