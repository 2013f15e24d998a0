from unittest.mock import AsyncMock

import pytest

from terminal_universe.agent.loop import Agent, converse
from terminal_universe.agent.tools import Arguments, Tool, ToolError
from terminal_universe.api.rollout import AgentLimits
from terminal_universe.config.models import ModelSettings
from terminal_universe.errors import SetupError
from terminal_universe.models.catalogue import open_models
from terminal_universe.sandbox.protocol import SandboxBroken
from terminal_universe.store.folder import FolderStore
from terminal_universe.store.journal import Journal
from tests.support.endpoint import Raw, call, endpoint, in_order, raw_call, say

OVERFLOW = Raw(400, {"error": {"message": "maximum context length exceeded"}})


class Echo(Arguments):
    """Repeats."""

    text: str


class Answer(Arguments):
    """Answers."""

    value: int


@pytest.fixture
def talk(tmp_path):
    async def echo(arguments, once):
        if arguments.text == "boom":
            raise SandboxBroken("OutOfMemory", "it ran out of memory")
        talk.ran.append(once)
        return arguments.text

    async def talk(script, submit=None, settings=None, **limits):
        agent = Agent("system", "request", [Tool(Echo, echo)], submit, AgentLimits(**limits))
        journal = await Journal.latest(FolderStore(tmp_path), "key", "solve")
        with endpoint(script) as server:
            talk.asked = server.asked
            async with open_models({"m": ModelSettings(base_url=server.url, **settings or {})}) as models:
                return await converse(agent, models["m"], journal, "c.solve", AsyncMock())

    talk.ran = []
    return talk


def wants_summary(asked):
    return "replaced by your notes" in asked.last


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_reasoning_goes_back_under_the_name_it_came_with(talk, field):
    conclusion = await talk(in_order(call("Echo", text="a") | {field: "think"}, say("done")))
    assert talk.asked[1].messages[2][field] == "think"
    assert conclusion.transcript.segments[0].messages[:-1] == talk.asked[1].messages
    assert (conclusion.transcript.stop_reason, conclusion.transcript.turns) == ("Finished", 2)


@pytest.mark.parametrize(
    ("malformed", "feedback"),
    [
        (raw_call("Echo", '{"text": "a'), "Invalid JSON"),
        (raw_call("Echo", "[]"), "not valid"),
        (call("Echo", txet="a"), "text: Field required"),
        (call("Nope"), "no tool 'Nope'"),
        (call("Echo", text="half") | {"finish_reason": "length"}, "cut off"),
        (say("half", finish_reason="length"), "cut off"),
        (say(""), "empty"),
        (say('<tool_call>{"name": "Echo"}</tool_call>'), "plain text"),
    ],
)
async def test_a_malformed_reply_runs_nothing_and_is_explained(talk, malformed, feedback):
    transcript = (await talk(in_order(malformed, say("done")))).transcript
    assert feedback in talk.asked[1].last
    assert (transcript.stop_reason, transcript.segments[0].malformed, talk.ran) == ("Finished", [2], [])


async def test_broken_json_is_never_sent_back_to_the_server(talk):
    await talk(in_order(raw_call("Echo", '{"text": "a'), say("done")))
    assert talk.asked[1].messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


async def test_calls_with_the_same_id_get_their_own(talk):
    await talk(in_order({"tool_calls": call("Echo", text="a")["tool_calls"] * 2}, say("done")))
    assistant, *results = talk.asked[1].messages[2:]
    assert len({result["tool_call_id"] for result in results}) == 2
    assert [result["tool_call_id"] for result in results] == [made["id"] for made in assistant["tool_calls"]]


@pytest.mark.parametrize(
    ("reply", "limits", "stop"),
    [
        (say(""), {}, "MalformedReplies"),
        (call("Echo", text="a"), {"turns": 3}, "TurnLimit"),
        (call("Echo", text="boom"), {}, "SandboxBroken"),
    ],
)
async def test_every_ending_has_its_reason(talk, reply, limits, stop):
    assert (await talk(lambda _: reply, **limits)).transcript.stop_reason == stop
    assert len(talk.asked) <= 4


async def test_a_context_too_small_for_the_first_prompt_is_not_the_models_failure(talk):
    with pytest.raises(SetupError, match="first prompt does not fit"):
        await talk(lambda _: OVERFLOW)
    assert (await talk(in_order(call("Echo", text="a"), OVERFLOW))).transcript.stop_reason == "ContextLimit"


async def test_a_refused_answer_goes_back_a_bounded_number_of_times(talk):
    async def refuse(_answer, _once):
        raise ToolError("not that")

    conclusion = await talk(lambda _: call("Answer", value=1), Tool(Answer, refuse))
    assert (conclusion.transcript.stop_reason, conclusion.answer, len(talk.asked)) == ("AnswerRefused", None, 4)
    assert talk.asked[1].last == "Error: not that"


async def test_a_long_conversation_is_summarised_and_split_there(talk):
    def script(asked):
        if wants_summary(asked):
            return say("I echoed twice.")
        return say("done") if "I echoed twice." in asked.messages[1]["content"] else call("Echo", text="x" * 1000)

    first, second = (await talk(script, summarise_at_tokens=1000)).transcript.segments
    assert first.messages[:-1] == talk.asked[-2].messages
    assert second.messages[:-1] == talk.asked[-1].messages
    assert second.messages[1]["content"].startswith("request")


async def test_an_overflow_that_comes_early_is_summarised_from_a_shorter_copy(talk):
    def script(asked):
        if len(str(asked.messages)) > 20_000:
            return OVERFLOW
        if wants_summary(asked):
            return say("notes")
        return say("done") if "<notes>" in asked.messages[1]["content"] else call("Echo", text="x" * 3000)

    transcript = (await talk(script)).transcript
    assert (transcript.stop_reason, len(transcript.segments)) == ("Finished", 2)


async def test_after_a_crash_nothing_is_asked_or_run_twice_and_the_settings_stay(talk):
    steps = [call("Echo", text="a"), call("Echo", text="b")]
    with pytest.raises(SetupError):
        await talk(in_order(*steps, Raw(401, {})), settings={"temperature": 0.5})
    transcript = (await talk(in_order(*steps, say("done")), settings={"temperature": 0.9})).transcript
    [asked] = talk.asked
    assert (asked.turn, asked.body["temperature"]) == (2, 0.5)
    assert len(talk.ran) == len(set(talk.ran)) == 2
    assert (transcript.stop_reason, transcript.turns) == ("Finished", 3)
