"""CrossWorkspace."""

import asyncio

import pytest

from terminal_universe.stages.neighbours import candidate_pairs
from tests.support import crossing, greeter
from tests.support.crossing import REFERENCE, TABLE, TARGET, solver
from tests.support.endpoint import call, in_order
from tests.support.local import ending


@pytest.fixture
def cross(run):
    async def cross(environment="greeter", reference="translator", **roles):
        run.server.script = crossing.script(**roles)
        await asyncio.gather(run.local.apply(greeter.environment(tasks=[])), run.local.apply(crossing.translator()))
        task = await run.local.apply(crossing.task(environment=environment, reference=reference))
        return task, run.local.get("Rollout", "cross-1")

    return cross


async def test_the_reference_can_be_read_and_cannot_be_written(run, cross):
    attempts = "echo x >>table.sh; chmod +w .; touch new; rm table.sh; mount -o remount,rw ."
    look = call("Bash", command=f"cd {REFERENCE}; {{ {attempts}; }} &>/dev/null; ls . {TARGET} /app; cat table.sh")
    _, rollout = await cross(solve=solver(TABLE, look))
    files = "greet.sh\nwords.sh"
    seen = f".:\ngreet.sh\ntable.sh\nwords.sh\n\n/app:\n{files}\nworkspaces\n\n{TARGET}:\n{files}\n{TABLE}"
    assert run.server.of("solve")[1].last == seen
    assert ending(rollout) == ("Passed", "TestsPassed")
    [record] = await run.local.exported()
    assert (record["provenance"]["mode"], record["provenance"]["reference"]) == ("CrossWorkspace", "translator")


async def test_a_project_that_knows_its_old_place_still_works(cross):
    _, rollout = await cross(solve=solver(f"{TABLE}; source /srv/greeter/words.sh || exit"))
    assert ending(rollout) == ("Passed", "TestsPassed")


async def test_a_solution_that_only_imports_from_the_reference_fails(run, cross):
    _, rollout = await cross(solve=solver(f"source {REFERENCE}/table.sh"))
    assert ending(rollout) == ("Failed", "TestsFailed")


async def test_a_solution_that_puts_something_in_the_references_place_fails(cross):
    swap = f"cd /app; mv workspaces old; mkdir -p {REFERENCE}; cp -r old/repo0 {TARGET}; cp old/repo1/* {REFERENCE}"
    _, rollout = await cross(solve=solver(f"source {REFERENCE}/table.sh", call("Bash", command=swap)))
    assert rollout.status.outcome == "Failed"


async def test_the_writer_may_swap_the_two_once(run, cross):
    def instruct(asked):
        return crossing.DECIDE if asked.item else call("Decide", decision="swap", reason="It is the other way round.")

    _, rollout = await cross("translator", "greeter", instruct=instruct)
    assert ending(rollout) == ("Passed", "TestsPassed")
    [record] = await run.local.exported()
    assert (record["provenance"]["environment"], record["provenance"]["reference"]) == ("greeter", "translator")


def decide(instruction=crossing.INSTRUCTION, quote="ciao"):
    facts = [*crossing.FACTS[:2], {"fact": "f", "quote": quote}]
    return call("Decide", decision="task", reason="r", instruction=instruction, facts=facts)


@pytest.mark.parametrize(
    ("answer", "reason", "message"),
    [
        (call("Decide", decision="reject", reason="They do the same."), "NoGap", "They do the same."),
        (call("Decide", decision="swap", reason="Again."), "NoGap", "Again."),
        (decide(quote="hola"), "NoValidTask", "nowhere in the reference"),
        (decide(quote="GOODBYE"), "NoValidTask", "in the target as well"),
        (decide(quote="hallo"), "NoValidTask", "at least 3 facts"),
        (decide(crossing.INSTRUCTION + " Say ciao."), "NoValidTask", "gives 'ciao' away"),
        (decide(f"Copy {REFERENCE}/table.sh."), "NoValidTask", "must not name any file"),
    ],
)
async def test_a_task_that_does_not_need_the_reference_is_rejected(cross, answer, reason, message):
    task, _ = await cross(instruct=in_order(answer))
    assert ending(task) == ("Rejected", reason)
    assert message in task.status.message


async def test_pairs_are_found_and_each_workspace_joins_one(run):
    profiles = {
        "a": ("Shell", "greeting tool", ["prints greetings"]),
        "b": ("Shell", "greeting tool", ["prints greetings"]),
        "c": ("Go", "greeting tool", ["prints greetings", "translates greetings"]),
        "d": ("Shell", "greeting tool", ["prints greetings", "translates greetings"]),
    }

    def profile(asked):
        language, domain, capabilities = profiles[asked.conversation.split(".")[1]]
        return call("Describe", language=language, domain=domain, capabilities=capabilities)

    def direction(asked):
        first, _, second = ("translates" in part for part in asked.last.partition("Project B"))
        return call("Direction", capability="translation", reference="A" if first else "B" if second else "neither")

    run.server.script = crossing.script(profile=profile, direction=direction)
    environments = [greeter.environment(name, tasks=[]) for name in ("a", "b")]
    environments += [crossing.translator("c"), crossing.translator("d"), greeter.environment("e", inline="junk")]
    *_, task = await asyncio.gather(*map(run.local.apply, [*environments, crossing.task(pairing={})]))

    assert (*ending(task), task.status.pairs, task.status.passed) == ("Completed", "Paired", 1, 1)
    assert [asked.conversation for asked in run.server.of("direction")] == [
        "cross.a.b.direction",
        "cross.a.d.direction",
    ]
    pair = run.local.get("SynthesisTask", "cross-a").spec
    assert (pair.environment, pair.reference) == ("a", "d")

    profiles["0"] = profiles["d"]
    run.local.delete("SynthesisTask", "cross")
    await run.local.apply(crossing.translator("0"))
    run.server.asked.clear()
    assert (await run.local.apply(crossing.task(pairing={}))).status.pairs == 2
    assert {asked.conversation.split(".")[0] for asked in run.server.asked} == {"cross", "cross-b", "cross-b-1"}
    assert [asked.conversation for asked in run.server.of("profile")] == ["cross.0.profile"]
    assert [each["provenance"]["reference"] for each in await run.local.exported()] == ["d", "0"]


def test_neighbours_share_a_language_and_come_most_alike_first():
    texts = [
        "cron scheduler retries",
        "cron scheduler retries backoff",
        "cron parser",
        "ledger",
        "cron scheduler",
        "the",
    ]
    assert candidate_pairs(["Go", "Go", "Go", "Go", "C", "PHP"], texts, 1) == [(0, 1), (0, 2)]
