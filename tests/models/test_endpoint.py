import asyncio
import threading
import time
from unittest.mock import AsyncMock

import pytest

from terminal_universe.config.models import ModelSettings, Sampling
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.models import endpoint as endpoint_module
from terminal_universe.models.catalogue import open_models
from terminal_universe.models.protocol import ContextOverflow, Request
from tests.support.endpoint import Raw, call, endpoint, say

REQUEST = Request("c.solve", [{"role": "user", "content": "hi"}], [], Sampling(), 10, AsyncMock())


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint_module, "FIRST_PAUSE_SECONDS", 0.005)


async def ask(*answers, **settings):
    """The reply, and the requests that it took. The last answer is given from then on."""
    queue = list(answers)
    with endpoint(lambda _: queue.pop(0) if len(queue) > 1 else queue[0]) as server:
        async with open_models({"m": ModelSettings(base_url=server.url, **settings)}) as models:
            return await models["m"].reply(REQUEST), server.asked


def error(status, message, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


async def test_a_request_carries_the_papers_sampling():
    _, [asked] = await ask(say("ok"))
    expected = {"model": "m", "temperature": 1.0, "top_p": 0.95, "max_completion_tokens": 65536}
    assert asked.body == expected | {"messages": REQUEST.messages}


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_reasoning_is_read_under_either_name(field):
    reply, _ = await ask(say("ok", **{field: "because"}))
    assert (reply.reasoning, reply.reasoning_field) == ("because", field)


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("<think>\nbecause\n</think>\n\nok", ("because", "ok")),
        ("because\n</think>\nok", ("because", "ok")),
        ("It strips <think>a</think>.", ("", "It strips <think>a</think>.")),
        ([{"type": "text", "text": "o"}, {"type": "text", "text": "k"}], ("", "ok")),
    ],
)
async def test_content_is_plain_text_without_inline_reasoning(content, parts):
    reply, _ = await ask(say(content))
    assert (reply.reasoning, reply.content) == parts


async def test_a_long_wait_is_told_once_with_what_the_server_said(monkeypatch):
    monkeypatch.setattr(endpoint_module, "PATIENT_SECONDS", 0)
    REQUEST.warn.reset_mock()
    await ask(*[error(200, "Invalid API key")] * 3, say("ok"))
    [((reason, message), _)] = REQUEST.warn.await_args_list
    assert reason == "ModelUnavailable"
    assert "Invalid API key" in message


def test_only_its_own_key_goes_to_the_url_in_the_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:1/v1\n")
    assert endpoint_module._base_url("m", ModelSettings()) == "http://localhost:1/v1"
    assert endpoint_module._base_url("m", ModelSettings(api_key_env="OTHER")) == endpoint_module.OPENAI_URL
    for url in ("localhost:8000", "http://localhost:port/v1"):
        with pytest.raises(SetupError, match="base URL of m"):
            endpoint_module._base_url("m", ModelSettings(base_url=url))


async def test_a_lone_surrogate_cannot_poison_the_conversation():
    reply, _ = await ask(say("a\ud800b"))
    assert reply.content == "a?b"


async def test_arguments_sent_as_an_object_become_json():
    answer = call("Bash")
    answer["tool_calls"][0]["function"]["arguments"] = {"command": "ls"}
    reply, _ = await ask(answer)
    assert reply.tool_calls[0].arguments == '{"command": "ls"}'


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "slow down"),
        error(500, "oops"),
        Raw(502, b"<html>Bad Gateway</html>"),
        Raw(200, b'{"choices": [{"mess'),
        Raw(200, b'{"choices": [{"mess', {"Content-Length": 999, "Connection": "close"}),
        Raw(200, {"choices": []}),
        say("half", finish_reason="abort"),
        say("half", finish_reason="insufficient_system_resource"),
    ],
)
async def test_a_passing_fault_is_tried_again(fault):
    reply, asked = await ask(fault, fault, say("ok"))
    assert (reply.content, len(asked)) == ("ok", 3)


async def test_retries_end_at_the_deadline_as_an_infrastructure_error():
    with pytest.raises(InfrastructureError, match=r"503.*loading"):
        await ask(error(503, "loading"), retry_seconds=1)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (error(401, "bad key"), "ModelKeyRefused"),
        (error(404, "The model `m` does not exist."), "UnknownModel"),
        (say("", finish_reason="content_filter"), "ModelRequestRefused"),
        (error(400, "tools are not supported"), "ModelRequestRefused"),
        (error(429, "pay up", code="insufficient_quota"), "ModelRequestRefused"),
    ],
)
async def test_what_a_person_must_mend_is_not_tried_again(answer, reason):
    with pytest.raises(SetupError) as raised:
        await ask(answer, say("never reached"))
    assert raised.value.reason == reason


async def test_a_key_that_the_server_quotes_is_not_repeated(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "my-own-key-123\n")
    with pytest.raises(SetupError, match=r"OPENAI_API_KEY.*Incorrect key: \[key\]"):
        await ask(error(401, "Incorrect key: my-own-key-123"))


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "This model's maximum context length is 8192 tokens. Your request has 9000 input tokens."),
        error(400, "The prompt (length 9000) is longer than the maximum model length of 8192."),
        error(400, "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens)."),
        error(400, "request exceeds the available context size", type="exceed_context_size_error"),
        error(400, "Too long.", code="context_length_exceeded"),
    ],
)
async def test_each_servers_overflow_is_recognised(answer):
    with pytest.raises(ContextOverflow):
        await ask(answer)


async def test_a_reply_limit_beyond_the_servers_room_is_left_to_the_server():
    refusal = error(400, "'max_completion_tokens' is too large: 65536. The maximum context length is 32768 tokens.")
    reply, asked = await ask(refusal, say("ok"))
    assert reply.content == "ok"
    assert "max_completion_tokens" not in asked[1].body


async def test_models_on_one_endpoint_share_its_limit():
    inside, most, lock = 0, 0, threading.Lock()

    def script(_):
        nonlocal inside, most
        with lock:
            inside += 1
            most = max(most, inside)
        time.sleep(0.05)
        with lock:
            inside -= 1
        return say("ok")

    with endpoint(script) as server:
        settings = {name: ModelSettings(base_url=server.url, concurrency=limit) for name, limit in (("a", 2), ("b", 9))}
        async with open_models(settings) as models:
            await asyncio.gather(*(model.reply(REQUEST) for model in models.values() for _ in range(5)))
    assert len(server.asked) == 10
    assert most <= 2
