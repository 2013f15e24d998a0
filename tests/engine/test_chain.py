"""One Environment through every stage, in real sandboxes."""

import pytest

from terminal_universe.api.documents import Task
from tests.support import greeter
from tests.support.endpoint import call, in_order, say
from tests.support.local import ending

NO_TASKS = {"tasks": []}


async def test_only_rollouts_that_pass_become_records(run):
    def solve(asked):
        return greeter.ROLES["solve"](asked) if asked.conversation.endswith("-1.solve") else say("It is done.")

    tasks = [{"mode": "Intent", "rollouts": {"attempts": 2}}, {"mode": "SingleWorkspace"}]
    environment = await run({"tasks": tasks}, solve=solve)

    assert ending(environment) == ("Completed", "TasksFinished")
    assert (environment.status.tasks, environment.status.passed, environment.status.failed) == (2, 2, 1)
    assert ending(run.local.get("Rollout", "greeter-intent-2")) == ("Failed", "TestsFailed")
    intent, single = await run.local.exported()
    assert [intent["provenance"]["rollout"], single["provenance"]["mode"]] == ["greeter-intent-1", "SingleWorkspace"]
    assert intent["verified"] is True
    assert intent["messages"][1]["content"] == greeter.REQUEST.replace("/srv/greeter", "/app")
    assert intent["messages"][2]["reasoning_content"] == "Bash can change case."
    last_asked = [asked for asked in run.server.asked if asked.conversation == "greeter-intent-1.solve"][-1]
    assert (intent["messages"][:-1], intent["tools"]) == (last_asked.messages, last_asked.body["tools"])


async def test_the_solver_finds_the_old_root_and_no_secret_history_or_test(run, tmp_path):
    look = "ls -A /srv/greeter/; cat .env; grep -rls 'def test_[s]houts' /app /tmp /.tu/[!r]* /root /srv; echo end"
    await run(
        complete=in_order(greeter.FILL, call("Bash", command="mkdir .git; echo x >.git/HEAD"), greeter.SUBMIT),
        solve=in_order(call("Bash", command=look), say("Seen.")),
    )
    *files, variable, end = run.server.of("solve")[-1].last.split("\n")
    assert (files, end) == ([".env", "greet.sh", "words.sh"], "end")
    assert variable.startswith("GITHUB_TOKEN=")
    assert greeter.SECRET not in str([asked.body for asked in run.server.asked])
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and greeter.SECRET.encode() in path.read_bytes()]


async def test_no_role_is_shown_the_source_agents_solution(run):
    await run(solve=in_order(say("No.")))
    assert "HELLO^^" not in str([asked.body for asked in run.server.asked])


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("sed -i s/echo/printf/ greet.sh", "must stay exactly"),
        ("sed -i 1d words.sh", "must stay together"),
        ("mv /app /moved; ln -s /moved /app", "must stay a plain file"),
        ("rm greet.sh", "must stay a plain file"),
        ("mv greet.sh /tmp; ln -s /tmp/greet.sh .", "must stay a plain file"),
        (f"cat >>words.sh <<'END'\n{greeter.SOLUTION_LINE}\nEND", "carries out the request"),
    ],
)
async def test_completion_that_breaks_a_rule_is_rejected(run, command, fault):
    environment = await run(complete=in_order(greeter.FILL, call("Bash", command=command), greeter.SUBMIT))
    assert ending(environment) == ("Rejected", "CompletionBrokeRules")
    assert fault in environment.status.message
    assert not run.server.of("judge")


async def test_completion_may_mend_what_was_refused(run):
    environment = await run(NO_TASKS, complete=in_order(greeter.SUBMIT, greeter.FILL, greeter.SUBMIT))
    assert "words.sh still has a line that stands for a gap" in run.server.of("complete")[1].last
    assert ending(environment) == ("Completed", "TasksFinished")


async def test_without_completion_the_judge_sees_the_gaps_and_may_reject(run):
    verdict = call("Verdict", reason="The words are unknown.", missing=["words.sh"], sufficient=False)
    environment = await run({"completion": False}, judge=in_order(call("Bash", command="ls"), verdict))
    assert ending(environment) == ("Rejected", "InsufficientWorkspace")
    assert environment.status.message == "The words are unknown. Missing: words.sh"
    assert {asked.stage for asked in run.server.asked} == {"judge"}
    assert "there is no tool 'Bash'. The tools are Read, Glob, Grep, Verdict." in run.server.asked[1].last


async def test_the_task_writer_can_only_read_and_only_grounded_tasks_are_drawn(run):
    invented = [proposal | {"grounded_in": ["nowhere.sh"]} for proposal in greeter.PROPOSALS]
    proposals = [*invented[:3], greeter.PROPOSALS[3], invented[4]]
    await run(
        {"tasks": [{"mode": "SingleWorkspace", "rollouts": {"attempts": 0}}]},
        instruct=in_order(call("Propose", tasks=invented), call("Propose", tasks=proposals)),
    )
    tools = [tool["function"]["name"] for tool in run.server.of("instruct")[0].body["tools"]]
    assert tools == ["Read", "Glob", "Grep", "Propose"]
    task = await run.local.store.load(Task, run.local.get("SynthesisTask", "greeter-single").status.task)
    assert task.instruction.startswith("Task 3.")


async def test_several_requests_are_merged_and_an_unverified_record_says_so(run):
    spec = {"inline": greeter.trajectory("Add --shout to greet.sh.", "Shout the name too.")}
    merged = call("Intent", instruction="Add --shout, for the name too.", constraints=["bash only"])
    await run(spec | {"tasks": [{"mode": "Intent", "verify": False}]}, instruct=in_order(merged))
    assert "Shout the name too." in run.server.of("instruct")[0].last
    assert not run.server.of("verifier")
    assert await run.local.exported() == []
    [record] = await run.local.exported(unverified=True)
    assert (record["verified"], record["messages"][1]["content"]) == (False, "Add --shout, for the name too.")


async def test_a_verifier_that_is_not_red_goes_back_and_then_ends_the_task(run):
    cheat = call(
        "Write", file_path="/app/greet.sh", content="echo broken"
    )  # the author's own sandbox counts for nothing
    environment = await run(verifier=in_order(greeter.WRITE_TESTS, cheat, call("Submit")))
    task = run.local.get("SynthesisTask", "greeter-intent")
    assert ending(task) == ("Rejected", "VerifierRefused")
    assert "test_still_greets already passes" in task.status.message
    assert (environment.status.outcome, environment.status.tasks, run.server.of("solve")) == ("Completed", 0, [])


async def test_the_author_can_try_its_tests_on_its_own_solution_which_goes_no_further(run):
    quoting = greeter.TESTS + '\n\nSAMPLE = """\ndef test_in_a_string(): pass\n"""\n'
    write = call("Write", file_path="/tmp/verifier/test_task.py", content=quoting)
    trials = [call("RunTests", on_my_changes=True), call("RunTests")]
    await run(verifier=in_order(write, greeter.SOLVE, *trials, greeter.SUBMIT_TESTS), solve=in_order(say("Nothing.")))
    solved, untouched = (asked.last for asked in run.server.of("verifier")[3:5])
    assert solved == "test_shouts: passed\n\ntest_still_greets: passed"
    assert untouched.startswith("test_shouts: failed")
    assert ending(run.local.get("Rollout", "greeter-intent-1")) == ("Failed", "TestsFailed")


async def test_a_given_verifier_meets_the_same_red_check(run):
    await run({"tasks": [greeter.given_task(verifier={"source": greeter.TESTS}), greeter.given_task()]})
    assert ending(run.local.get("SynthesisTask", "greeter-given")) == ("Rejected", "VerifierNotRed")
    assert ending(run.local.get("Rollout", "greeter-given2-1")) == ("Passed", "TestsPassed")


async def test_a_solver_that_runs_out_of_turns_has_failed_even_if_its_work_would_pass(run):
    await run({"tasks": [greeter.given_task(rollouts={"limits": {"turns": 2}})]}, solve=in_order(greeter.SOLVE))
    assert ending(run.local.get("Rollout", "greeter-given-1")) == ("Failed", "TurnLimit")


async def test_a_setup_script_runs_before_completion_and_its_failure_is_shown(run):
    look = call("Bash", command="cat made")
    await run({"setup": "echo here >made"} | NO_TASKS, complete=in_order(look, greeter.FILL, greeter.SUBMIT))
    assert run.server.asked[1].last == "here"
    broken = await run({"name": "broken", "setup": "echo no such package; false; true"})
    assert (*ending(broken), broken.status.message) == (
        "Errored",
        "SetupFailed",
        "the setup script exited with 1: no such package",
    )


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"inline": '{"hello": "world"}'}, "NotATrajectory"),
        ({"inline": " \n"}, "NotATrajectory"),
        ({"inline": '{"messages": [{"role": "user", "content": "Fix'}, "CutOff"),
        ({"seedFilter": {}}, "SeedTooSmall"),
    ],
)
async def test_an_unfit_trajectory_is_rejected_before_any_token_is_spent(run, spec, reason):
    assert ending(await run(spec)) == ("Rejected", reason)
    assert not run.server.asked


async def test_a_setup_script_that_holds_a_secret_is_refused_and_kept_nowhere(run, tmp_path):
    environment = await run({"setup": f"true\necho {greeter.SECRET} >token"})
    assert (*ending(environment), environment.status.message[:6]) == ("Rejected", "HoldsSecret", "line 2")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and greeter.SECRET.encode() in path.read_bytes()]


async def test_a_cache_that_the_trajectory_read_is_no_part_of_the_workspace(run):
    environment = await run({"inline": greeter.trajectory().replace("/.env", "/.pytest_cache/v/last")} | NO_TASKS)
    assert ending(environment) == ("Completed", "TasksFinished")


async def test_useless_replies_end_in_a_rejection(run):
    environment = await run(complete=in_order(say("As a language model, I like turtles.")))
    assert ending(environment) == ("Rejected", "NoUsableAnswer")
    assert len(run.server.asked) == 4
