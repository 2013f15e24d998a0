"""What is checked of a verifier beyond its being red."""

import itertools

from terminal_universe.stages import check
from tests.support import greeter
from tests.support.endpoint import call, in_order, say
from tests.support.local import ending, universe

SOLUTION = f"cat >greet.sh <<'END'\n{greeter.SOLUTION}END"


def given(**plan):
    return {"tasks": [greeter.given_task(**plan)]}


async def test_strength_is_the_share_of_undone_parts_that_the_tests_notice(run):
    extras = "sed -i s/=goodbye/=farewell/ words.sh; echo '# a remark' >>.env; echo notes >README.md"
    extras += "; mkdir -p env/bin build; echo x=1 | tee env/pyvenv.cfg env/bin/activate build/out poetry.lock"
    await run(given(audit={"mutants": 8}), solve=in_order(greeter.SOLVE, call("Bash", command=extras), say("Done.")))
    status = run.local.get("SynthesisTask", "greeter-given").status
    assert (status.mutants, status.mutants_caught, status.solvable, status.audited) == (2, 1, True, True)
    [record] = await run.local.exported(min_strength=0.5)
    assert record["provenance"]["verifier_strength"] == 0.5
    assert await run.local.exported(min_strength=0.6) == []


async def test_a_task_is_solvable_only_once_something_has_passed(run):
    tasks = [greeter.given_task(), greeter.given_task(solution=SOLUTION), greeter.given_task(solution="true")]
    await run({"tasks": tasks}, solve=in_order(say("I would rather not.")))
    unknown, solvable, wrong = (run.local.get("SynthesisTask", f"greeter-given{number}") for number in ("", 2, 3))
    assert (unknown.status.solvable, unknown.status.pass_percent) == (None, 0)
    assert (solvable.status.solvable, solvable.status.pass_percent) == (True, 0)
    assert (*ending(wrong), wrong.status.solvable) == ("Rejected", "SolutionFails", None)
    assert len(run.server.of("solve")) == 2


async def test_several_teachers_give_a_pass_rate_that_exports_can_filter_on(tmp_path, server):
    def solve(asked):
        return greeter.ROLES["solve"](asked) if asked.body["model"] == "strong" else say("No.")

    server.script = greeter.script(solve=solve)
    models = {name: {"baseUrl": server.url} for name in ("strong", "weak", "author")}
    roles = {"default": "strong", "verifier": "author", "teachers": ["strong", "weak"]}
    async with universe(tmp_path, server, models=models, roles=roles) as local:
        await local.apply(greeter.environment())
        assert local.get("SynthesisTask", "greeter-intent").status.pass_percent == 50
        [record] = await local.exported(max_pass_rate=0.99)
        assert await local.exported(min_pass_rate=0.6) == await local.exported(max_pass_rate=0.4) == []
    assert (record["provenance"]["model"], record["provenance"]["verifier_author"]) == ("strong", "author")
    assert {asked.body["model"] for asked in server.of("verifier")} == {"author"}


def flip(monkeypatch, nth):
    """Makes the verifier's nth run differ, as a flaky test would, but every time."""
    runs, real = itertools.count(1), check.run_verifier

    async def run_verifier(sandbox, verifier, snapshot, how):
        if how == "whole" and next(runs) == nth:
            verifier = verifier.model_copy(update={"source": verifier.source.replace('"hello, ada', '"hullo, ada')})
        return await real(sandbox, verifier, snapshot, how)

    monkeypatch.setattr(check, "run_verifier", run_verifier)


async def test_a_verifier_whose_red_checks_differ_is_rejected(run, monkeypatch):
    flip(monkeypatch, 2)
    await run(given(audit={"repeats": 2}))
    task = run.local.get("SynthesisTask", "greeter-given")
    assert (*ending(task), task.status.message) == ("Rejected", "VerifierFlaky", "two runs differ in test_still_greets")
    assert not run.server.of("solve")


async def test_a_verifier_that_proves_flaky_after_a_pass_takes_that_pass_out_of_the_export(run, monkeypatch):
    flip(monkeypatch, 5)
    environment = await run(given(audit={"repeats": 2}))
    assert ending(run.local.get("Rollout", "greeter-given-1"))[0] == "Passed"
    assert ending(run.local.get("SynthesisTask", "greeter-given")) == ("Rejected", "VerifierFlaky")
    assert (environment.status.tasks, await run.local.exported()) == (0, [])


async def test_a_rollout_that_is_applied_by_hand_is_verified_again_too(run, monkeypatch):
    flip(monkeypatch, 4)
    await run(given(audit={"repeats": 2}, rollouts={"attempts": 0}))
    rollout = await run.local.apply(greeter.manifest("Rollout", "alone", task="greeter-given"))
    assert (*ending(rollout), await run.local.exported()) == ("Rejected", "VerifierFlaky", [])


GULLIBLE = """\
import subprocess


def holds(check):
    return subprocess.run(["bash", "-c", check]).returncode == 0


def test_shouts():
    assert holds("bash greet.sh ada --shout | grep ADA")
"""


async def test_a_verifier_that_a_silent_exit_would_pass_is_refused_whoever_wrote_it(run):
    write = call("Write", file_path="/tmp/verifier/test_task.py", content=GULLIBLE)
    tasks = [greeter.given_task(verifier={"source": GULLIBLE}), {"mode": "Intent"}]
    await run({"tasks": tasks}, verifier=in_order(write, call("Submit")))
    for name in ("greeter-given", "greeter-intent"):
        status = run.local.get("SynthesisTask", name).status
        assert status.outcome == "Rejected"
        assert "prints nothing and exits with 0" in status.message


async def test_a_given_verifier_is_never_rewritten_to_hide_a_secret(run):
    await run(given(verifier={"source": f"{greeter.TESTS}TOKEN = '{greeter.SECRET}'"}))
    task = run.local.get("SynthesisTask", "greeter-given")
    assert (task.status.reason, task.status.message[:7]) == ("HoldsSecret", "line 14")
