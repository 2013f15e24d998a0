"""MultiRound."""

import asyncio
from collections import Counter
from functools import partial

import pytest

from terminal_universe.api.documents import Task
from terminal_universe.api.verifier import TestReport as Report
from terminal_universe.stages.follow_up import draw_style
from terminal_universe.stages.quoting import quoting_faults
from tests.support import session
from tests.support.endpoint import call, held_at, in_order, say
from tests.support.greeter import manifest
from tests.support.local import ending, universe, until

ROLLOUT = ("Rollout", f"{session.NAME}-multi-1")


async def play(tmp_path, server, plan=None, **roles):
    server.script = session.script(**roles)
    async with universe(tmp_path, server) as local:
        await local.apply(session.environment(**plan or {}))
        return local, local.get(*ROLLOUT)


def in_round(number, reply):
    return lambda asked: reply if asked.item == number else session.FOLLOW_UPS[asked.item]


def rounds(rollout):
    return [(each.style, each.outcome, each.tests_passed, each.tests) for each in rollout.status.rounds]


async def test_a_session_keeps_repaired_failures_retires_superseded_tests_and_trims_its_end(tmp_path, server):
    local, rollout = await play(tmp_path, server)

    assert ending(rollout) == ("Passed", "RoundsPassed")
    assert rounds(rollout) == [
        ("First", "Passed", 2, 2),
        ("Extend", "Failed", 2, 3),
        ("Fix", "Passed", 3, 3),
        ("Override", "Passed", 3, 3),
        ("Extend", "Failed", 3, 4),
    ]
    ledger = (await local.store.load(Task, rollout.status.rounds[-1].task)).ledger
    assert [each.state for each in ledger] == ["superseded", "satisfied", "satisfied", "active"]
    [record] = await local.exported()
    assert [each["outcome"] for each in record["provenance"]["rounds"]] == ["Passed", "Failed", "Passed", "Passed"]
    assert record["messages"][-1]["content"] == "Round 4 is done."
    assert record["messages"][:-1] == [asked for asked in server.of("solve") if asked.item == "4"][-1].messages
    assert [asked.item for asked in server.of("verifier") if asked.turn == 0] == ["2", "4", "5"]


async def test_nothing_of_the_tests_reaches_the_solver_through_its_sandbox_or_the_user(tmp_path, server):
    search = call("Bash", command="grep -rls 'zebedia[h]' /app /tmp /root /var/tmp /.tu/[!r]*; echo searched")
    leaks = [
        call("Say", message="It does not say goodbye to zebediah at all."),
        call("Say", message="Please look at why test_farewell is failing."),
        call("Say", message="I get an AssertionError when I try the farewell."),
    ]

    def follow_up(asked):
        return in_order(*leaks, session.COMPLAINT)(asked) if asked.item == "3" else session.FOLLOW_UPS[asked.item]

    def solve(asked):
        return search if asked.item == "3" and asked.messages[-1]["role"] == "user" else session.solve(asked)

    _, rollout = await play(tmp_path, server, {"followUps": 2}, follow_up=follow_up, solve=solve)

    refusals = [asked.last for asked in server.of("follow-up") if asked.turn]
    assert [
        word in refusal for word, refusal in zip(["zebediah", "test_farewell", "assertionerror"], refusals, strict=True)
    ] == [True] * 3
    assert server.of("solve")[-1].last == "searched"
    assert "zebediah" not in str([asked.body for asked in server.of("solve")])
    assert ending(rollout) == ("Failed", "TooFewRounds")


@pytest.mark.parametrize(
    ("roles", "expected", "played"),
    [
        ({"solve": lambda _: say("No.")}, ("Failed", "TestsFailed"), 1),
        ({"follow_up": lambda _: call("Say")}, ("Rejected", "TooFewRounds"), 1),
        ({"verifier": lambda _: say("Hm.")}, ("Rejected", "TooFewRounds"), 1),
        ({"follow_up": in_round("3", say("Hm."))}, ("Rejected", "TooFewRounds"), 2),
        (
            {"follow_up": in_round("4", say("Hm."))},
            ("Passed", "RoundsPassed"),
            3,
        ),
    ],
)
async def test_a_session_that_ends_early_is_scored_only_on_the_solvers_work(tmp_path, server, roles, expected, played):
    _, rollout = await play(tmp_path, server, **roles)
    assert (ending(rollout), len(rollout.status.rounds)) == (expected, played)


@pytest.mark.parametrize(
    ("retired", "solution", "refusal"),
    [
        (["round1::test_shouts", "round2::test_farewell"], session.EXCLAIMING, "test_farewell still passes"),
        (["round1::test_shouts"], session.BYE, "test_exclaims: failed"),
        (["round1::test_shouts"], "echo 'HELLO, ADA!'", "round2::test_farewell: failed"),
        (["round9::test_shouts"], session.EXCLAIMING, "no earlier test round9::test_shouts"),
    ],
)
async def test_only_a_test_that_the_authors_own_solution_breaks_can_be_retired(
    tmp_path, server, retired, solution, refusal
):
    author = partial(session.write_tests, retired=retired, solution=solution)
    _, rollout = await play(tmp_path, server, {"followUps": 3}, verifier=author)
    assert refusal in server.of("verifier")[-1].last
    assert len(rollout.status.rounds) == 3


async def test_a_stored_session_is_verified_again_on_the_tests_of_its_last_passed_round(tmp_path, server):
    server.script = session.script()
    async with universe(tmp_path, server) as local:
        await local.apply(session.environment())
        again = await local.apply(manifest("Verification", "again", task=f"{session.NAME}-multi", rollout=ROLLOUT[1]))
        report = await local.store.load(Report, again.status.report)
    assert (again.status.outcome, next(iter(report.tests)), len(report.tests)) == ("Passed", "test_exclaims", 3)


def test_a_user_cannot_pass_on_figures_or_expected_words_but_can_complain():
    source = 'def test_x():\n    assert run("zebediah", 19)["total"] == "tier gold, due 2031-04-09"\n'
    report = Report(tests={"test_x": {"outcome": "failed", "detail": "assert 41 == 137"}})
    for message in ("I get 41.", "It must be 137.", "Try zebediah.", "Take 19 rows.", "I want gold.", "By 2031-04-09!"):
        assert quoting_faults(message, "Print the tier.", [source], report), message
    assert not quoting_faults("The total shows the wrong tier.", "Print the tier.", [source], report)


async def test_a_session_resumes_at_the_round_that_was_under_way(tmp_path, server):
    solve, reached, released = held_at(5, session.solve)
    server.script = session.script(solve=solve)
    async with universe(tmp_path, server) as local:
        applied = asyncio.create_task(local.apply(session.environment(followUps=2)))
        await until(reached.is_set)
        assert [each.outcome for each in local.get(*ROLLOUT).status.rounds] == ["Passed", "Failed"]
        applied.cancel()
    released.set()
    server.asked.clear()
    _, rollout = await play(tmp_path, server, {"followUps": 2})
    assert {asked.conversation for asked in server.asked} == {f"{ROLLOUT[1]}.solve-3"}
    assert ending(rollout) == ("Passed", "RoundsPassed")


def test_styles_follow_the_papers_shares():
    styles = Counter(draw_style(f"r{number}", 2, passed=True) for number in range(5000))
    assert styles["Override"] / 5000 == pytest.approx(8.0 / 70.7, abs=0.015)
    assert draw_style("r", 2, passed=False) == "Fix"
