"""Applying twice, applying by hand, errors, retries and deletion."""

import asyncio

from terminal_universe.engine.slots import Slots
from terminal_universe.sandbox.protocol import Owner, SandboxSpec
from tests.support import greeter
from tests.support.endpoint import Raw, call, held_at, in_order, say
from tests.support.local import ending, universe, until

GIVEN = greeter.environment(tasks=[greeter.given_task()])


async def test_applying_again_costs_nothing_and_an_added_task_only_itself(tmp_path, server):
    async with universe(tmp_path, server) as local:
        first = await local.apply(GIVEN)
    server.asked.clear()
    async with universe(tmp_path, server) as local:
        again = await local.apply(GIVEN)
        assert (again.status.key, again.status.passed, server.asked) == (first.status.key, 1, [])
        changed = again.model_copy(deep=True)
        changed.metadata.generation += 1
        changed.spec.tasks *= 2
        assert (await local.engine.finish(changed)).status.passed == 2
    assert {asked.conversation for asked in server.asked} == {"greeter-given2-1.solve"}


async def test_more_attempts_add_rollouts_and_repeat_nothing(tmp_path, server):
    for attempts in (1, 2):
        server.asked.clear()
        task = {"mode": "Intent", "audit": greeter.NO_AUDIT, "rollouts": {"attempts": attempts}}
        async with universe(tmp_path, server) as local:
            await local.apply(greeter.environment(tasks=[task]))
            assert len(await local.exported()) == attempts
    assert {asked.conversation for asked in server.asked} == {"greeter-intent-2.solve"}


async def test_a_retry_takes_up_mended_settings(tmp_path, server):
    def picky(asked):
        refused = asked.body["model"] == "typo" or (asked.stage == "instruct" and asked.body["temperature"] > 1)
        merged = in_order(call("Intent", instruction="Add --shout to greet.sh."))
        return Raw(400, {}) if refused else greeter.script(instruct=merged)(asked)

    server.script, outcomes = picky, []
    environment = greeter.environment(inline=greeter.trajectory("Add --shout.", "For the name too."))
    for temperature, teacher in ((2, "typo"), (1, "typo"), (1, "right")):
        models = {name: {"baseUrl": server.url, "temperature": temperature} for name in ("other", teacher)}
        async with universe(
            tmp_path, server, models=models, roles={"default": "other", "teachers": [teacher]}
        ) as local:
            outcomes.append((await local.apply(environment)).status.outcome)
            rollout = local.get("Rollout", "greeter-intent-1")
    assert outcomes == ["Errored", "Errored", "Completed"]
    assert (rollout.spec.model, rollout.status.model, rollout.status.outcome) == (None, "right", "Passed")


async def test_each_kind_can_be_applied_by_hand(tmp_path, server):
    async with universe(tmp_path, server) as local:
        await local.apply(greeter.environment(tasks=[]))
        plan = greeter.given_task(rollouts={"attempts": 0})
        task = await local.apply(greeter.manifest("SynthesisTask", "shout", environment="greeter", **plan))
        rollout = await local.apply(greeter.manifest("Rollout", "try", task="shout"))
        again = await local.apply(greeter.manifest("Verification", "again", task="shout", rollout="try"))
        untouched = await local.apply(greeter.manifest("Verification", "untouched", task="shout"))
        lost = await local.apply(greeter.manifest("Rollout", "lost", task="typo"))
        unknown = await local.apply(greeter.manifest("Rollout", "unknown", task="shout", model="gpt-0"))
    assert [resource.status.outcome for resource in (task, rollout, again)] == ["Completed", "Passed", "Passed"]
    assert (untouched.status.outcome, untouched.status.tests, untouched.status.tests_passed) == ("Failed", 2, 1)
    assert lost.status.message == "there is no synthesistask/typo"
    assert (unknown.status.reason, unknown.status.model) == ("UnknownModel", None)


async def test_an_error_is_no_failure_and_a_retry_at_the_top_reaches_it(tmp_path, server):
    server.script = greeter.script(solve=lambda _: Raw(401, {"error": {"message": "expired"}}))
    async with universe(tmp_path, server) as local:
        environment = await local.apply(GIVEN)
        assert (*ending(environment), environment.status.failed) == ("Errored", "ModelKeyRefused", 0)
        assert len(server.of("solve")) == 1
        server.script = greeter.script()
        server.asked.clear()
        retried = environment.model_copy(deep=True)
        retried.metadata.generation += 1
        retried.spec.retry += 1
        assert (await local.engine.finish(retried)).status.passed == 1
    assert {asked.stage for asked in server.asked} == {"solve"}


async def test_a_lost_sandbox_starts_a_new_attempt_with_none_of_the_old_observations(tmp_path, server):
    steps = in_order(
        call("Bash", command="echo $RANDOM$RANDOM | tee mark"),
        call("Bash", command="cat mark"),
        greeter.SOLVE,
        say("Done."),
    )
    solve, reached, released = held_at(1, steps)
    server.script = greeter.script(solve=solve)
    async with universe(tmp_path, server) as local:
        applied = asyncio.create_task(local.apply(GIVEN))
        await until(reached.is_set)
        key = local.get("Rollout", "greeter-given-1").status.key
        await local.services.launcher.remove(SandboxSpec(f"tu-solve-{key[:16]}-1", Owner("Rollout", "default", "", "")))
        released.set()
        assert (await applied).status.passed == 1
    assert [asked.turn for asked in server.of("solve")] == [0, 1, 0, 1, 2, 3]
    written, read = [message["content"] for message in server.asked[-1].messages if message["role"] == "tool"][:2]
    assert written == read != server.of("solve")[1].last
    assert len(local.warnings) == 1


async def test_an_endpoint_that_is_away_costs_no_turn_and_no_attempt(tmp_path, server):
    outages = [Raw(503, {}, {"Retry-After": 1})] * 2
    steps = greeter.ROLES["solve"]
    server.script = greeter.script(solve=lambda asked: outages.pop() if asked.turn == 1 and outages else steps(asked))
    async with universe(tmp_path, server, models={"scripted": {"baseUrl": server.url, "retrySeconds": 1}}) as local:
        assert (await local.apply(GIVEN)).status.passed == 1
    assert [asked.turn for asked in server.of("solve")] == [0, 1, 1, 1]
    assert "will be tried again" in local.warnings[0]


async def test_a_deleted_rollout_stops_and_is_not_scored(tmp_path, server):
    solve, reached, released = held_at(1, greeter.ROLES["solve"])
    server.script = greeter.script(solve=solve)
    async with universe(tmp_path, server) as local:
        applied = asyncio.create_task(local.apply(GIVEN))
        await until(reached.is_set)
        local.delete("Rollout", "greeter-given-1")
        environment = await applied
        released.set()
    assert (*ending(environment), environment.status.failed) == ("Errored", "Deleted", 0)
    assert len(server.of("solve")) == 2


async def test_one_slot_is_enough_for_the_whole_chain(tmp_path, server):
    async with universe(tmp_path, server, limits={"concurrency": 1}) as local:
        assert (await local.apply(greeter.environment())).status.passed == 1


async def test_work_near_its_end_goes_first_and_a_cancelled_wait_loses_no_slot():
    slots, order = Slots(1), []

    async def work(stage):
        async with slots.hold(stage):
            order.append(stage)

    async with slots.hold("solve"):
        waiting = [asyncio.create_task(work(stage)) for stage in ("replay", "judge", "solve", "verify")]
        await asyncio.sleep(0)
        waiting[1].cancel()
    waiting[3].cancel()
    await asyncio.gather(*waiting, return_exceptions=True)
    assert (order, slots.free) == (["solve", "replay"], 1)
