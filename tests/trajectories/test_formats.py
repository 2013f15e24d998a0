"""One small run in every format: each must give the same request and the same lines."""

import copy
import hashlib
import json
from random import Random

import pytest

from terminal_universe.errors import Rejection
from terminal_universe.replay.seed import seed_from_row
from terminal_universe.trajectories.requests import request_in
from terminal_universe.trajectories.rows import Row
from tests.replay import transcripts
from tests.replay.transcripts import PROMPT, REQUEST

PATH, TEXT = "/app/shop.py", "def total(prices):\n    return sum(prices)\n"
NUMBERED = "     1\tdef total(prices):\n     2\t    return sum(prices)\n"
VIEWED = f"Here's the result of running `cat -n` on {PATH}:\n{NUMBERED}"
VIEW = {"command": "view", "path": PATH}
WINDOW = f"[File: {PATH} (2 lines total)]\n1:def total(prices):\n2:    return sum(prices)"
STATE = "\n(Open file: n/a)\n(Current directory: /app)\nbash-$"
SCREEN = f"New Terminal Output:\n{PROMPT}cat shop.py\n{TEXT}{PROMPT}\n"
UPLOADED = f"<uploaded_files>\n/app\n</uploaded_files>\nSee:\n<pr_description>\n{REQUEST}\n</pr_description>\nSteps."
ISSUE = (
    f"We're solving an issue. Here's the issue text:\nISSUE:\n{REQUEST}\n\nINSTRUCTIONS:\nNow, you're going to.{STATE}"
)
TERMINUS = transcripts.terminus((["cat shop.py"], SCREEN))
OPENING, BATCH, _ = (message["content"] for message in TERMINUS["conversations"])


def chat(*texts, role="role", content="content", names=("user", "assistant")):
    return [{role: names[place % 2], content: text} for place, text in enumerate(texts)]


def atif(prompt, name, arguments, result):
    call = {"tool_call_id": "1", "function_name": name, "arguments": arguments}
    acted = {
        "source": "agent",
        "tool_calls": [call],
        "observation": {"results": [{"source_call_id": "1", "content": result}]},
    }
    return {"schema_version": "ATIF-v1.8", "steps": [{"source": "user", "message": prompt}, acted]}


def responses(name, arguments, result):
    call = {"type": "function_call", "call_id": "1", "name": name, "arguments": json.dumps(arguments)}
    output = [call, {"type": "function_call_output", "call_id": "1", "output": result}]
    return {"responses_create_params": {"input": chat(UPLOADED)}, "response": {"output": output}}


def swe_agent(prompt, action, observation):
    demonstration = {"role": "user", "content": "Another repository's issue.", "is_demo": True}
    step = {"action": action, "observation": observation, "state": json.dumps({"working_dir": "/app"})}
    return {"trajectory": [step], "history": [demonstration, *chat(prompt)]}


GEMINI_CALL = {
    "name": "read_file",
    "args": {"file_path": PATH},
    "status": "success",
    "result": [{"functionResponse": {"response": {"output": TEXT}}}],
}
OPENCODE_READ = (
    f"<path>{PATH}</path>\n<content>\n1: def total(prices):\n2:     return sum(prices)\n"
    "\n(End of file - total 2 lines)\n</content>"
)
OPENCODE_PART = {
    "type": "tool",
    "tool": "read",
    "state": {"status": "completed", "input": {"filePath": PATH}, "output": OPENCODE_READ},
}
FORMATS = {
    "OpenAI messages": transcripts.openai(("str_replace_editor", VIEW, VIEWED)),
    "Claude Code": transcripts.claude_code(
        (
            "Read",
            {"file_path": PATH},
            NUMBERED.replace("\t", "→") + "     3→\n\n<system-reminder>\nCareful.\n</system-reminder>\n",
        )
    ),
    "Codex": transcripts.codex(("cat shop.py", TEXT)),
    "mini-swe-agent 1": transcripts.mini(("nl -ba shop.py", NUMBERED)),
    "mini-swe-agent 2": transcripts.openai(
        ("bash", {"command": "cat shop.py"}, json.dumps({"returncode": 0, "output": TEXT}))
    ),
    "Terminus JSON": TERMINUS,
    "Terminus XML": {
        "conversations": chat(
            OPENING, '<commands><keystrokes duration="1">cat shop.py\n</keystrokes></commands>', SCREEN
        )
    },
    "Terminus in ATIF": atif(OPENING, "bash_command", {"keystrokes": "cat shop.py\n"}, SCREEN),
    "Claude Code in ATIF": atif(REQUEST, "Read", {"file_path": PATH}, NUMBERED + '\n\n[metadata] {"type": "text"}'),
    "SWE-agent, classic": swe_agent(ISSUE, "open shop.py\n", WINDOW),
    "SWE-agent, editor": swe_agent(UPLOADED, f"str_replace_editor view {PATH}", VIEWED.replace("\n", "\r\n")),
    "SWE-agent rows": {
        "trajectory": chat(ISSUE, "Look.\n```\nopen shop.py\n```", WINDOW + STATE, content="text", names=("user", "ai"))
    },
    "OpenHands events": {
        "history": [
            {"id": 0, "source": "user", "action": "message", "args": {"content": UPLOADED}},
            {"id": 1, "source": "agent", "action": "read", "args": {"path": PATH}},
            {"id": 2, "cause": 1, "observation": "read", "content": VIEWED},
        ],
        "instance": {"patch": "+GOLD", "base_commit": "abc"},
    },
    "OpenHands SDK": [
        {"kind": "MessageEvent", "source": "user", "llm_message": {"content": [{"type": "text", "text": UPLOADED}]}},
        {"kind": "ActionEvent", "id": "1", "tool_name": "file_editor", "action": VIEW},
        {"kind": "ObservationEvent", "action_id": "1", "observation": {"output": VIEWED}},
    ],
    "Gemini CLI": {
        "projectHash": "1",
        "sessionId": "1",
        "messages": [
            {"id": "1", "type": "user", "content": REQUEST},
            {"id": "2", "type": "gemini", "toolCalls": [GEMINI_CALL]},
        ],
    },
    "OpenCode log": [
        {"type": "text", "text": REQUEST, "_role": "user", "_cwd": "/app"},
        {**OPENCODE_PART, "_role": "assistant"},
    ],
    "OpenCode export": {
        "info": {"directory": "/app"},
        "messages": [
            {"info": {"role": "user"}, "parts": [{"type": "text", "text": REQUEST}]},
            {"info": {"role": "assistant"}, "parts": [OPENCODE_PART]},
        ],
    },
    "Responses, pi": responses("read", {"path": PATH}, TEXT),
    "Responses, Hermes": responses(
        "read_file", {"path": PATH}, json.dumps({"content": NUMBERED.replace("\t", "|"), "total_lines": 2})
    ),
    "ShareGPT, function tags": {
        "conversations": chat(
            UPLOADED,
            f"<function=str_replace_editor>\n<parameter=command>view</parameter>\n<parameter=path>{PATH}</parameter>\n</function>",
            f"EXECUTION RESULT of [str_replace_editor]:\n{VIEWED}",
            role="from",
            content="value",
            names=("human", "gpt"),
        )
    },
    "tool_call tags": chat(
        REQUEST,
        f"<tool_call>\n{json.dumps({'name': 'str_replace_editor', 'arguments': VIEW})}\n</tool_call>",
        f"<tool_response>\n{VIEWED}\n</tool_response>",
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_bare_request_and_the_lines_shown(name):
    result = transcripts.replay_of(FORMATS[name])
    assert (result.root, result.requests) == ("/app", [REQUEST])
    assert transcripts.placed(result, PATH) == {1: "def total(prices):", 2: "    return sum(prices)"}


def test_episode_logs_hold_no_request_but_are_replayed():
    result = transcripts.replay_of([{"action_ref": {"content": BATCH}, "observation_ref": {"content": SCREEN}}])
    assert (result.requests, len(transcripts.placed(result, PATH))) == ([], 2)


def test_gemini_clis_root_is_found_from_its_hash():
    call = {**GEMINI_CALL, "args": {"file_path": "/home/me/shop/src/a.py"}}
    document = {"projectHash": hashlib.sha256(b"/home/me/shop").hexdigest(), "messages": [{"toolCalls": [call]}]}
    assert transcripts.replay_of(document).root == "/home/me/shop"


def test_a_message_that_cannot_be_placed_is_noted_and_its_command_ends_trust():
    document = transcripts.mini(("sed -i 1d shop.py", ""), ("head -1 shop.py", "second\n"))
    document["messages"][1]["role"] = "robot"
    result = transcripts.replay_of(document)
    assert (result.requests, result.files) == ([REQUEST], {})
    assert result.notes == ["messages with an unknown role were skipped: 'robot'"]


def test_the_origin_is_kept_and_the_gold_patch_is_not():
    seed = seed_from_row(Row("test", value=FORMATS["OpenHands events"]))
    assert seed.origin.commit == "abc"
    assert "GOLD" not in seed.model_dump_json()
    origin = seed_from_row(Row("test", value=FORMATS["Codex"])).origin
    assert (origin.commit, origin.branch, origin.session_id) == ("1" * 40, "main", "s1")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (f"<system-reminder>\nRules.\n</system-reminder>\n{REQUEST}", REQUEST),
        (
            f"<command-name>/mend</command-name>\n  <command-args>{REQUEST}</command-args>",
            REQUEST,
        ),
        (f"# Context from my IDE setup:\n\n## Open tabs\n\n## My request for Codex:\n{REQUEST}\n", REQUEST),
        (f"Please solve this issue: {REQUEST}\n\nYou can execute bash commands and more.", REQUEST),
        (f"I have a repository.\n\n<issue_description>\n{REQUEST}\n</issue_description>\n\nPhase 1.", REQUEST),
        ("<command-name>/exit</command-name>\n<command-args></command-args>", ""),
        ("<environment_context>\n<cwd>/app</cwd>\n</environment_context>", ""),
        ("[Request interrupted by user]", ""),
        ("/compact", ""),
        (f"{REQUEST}<system-reminder>Rules.</system-reminder>", REQUEST),
        (f"<task>\n{REQUEST}\n</task>\n<environment_details>\nFiles.\n</environment_details>", REQUEST),
        (
            "Why does <system-reminder>x</system-reminder> show up?",
            "Why does <system-reminder>x</system-reminder> show up?",
        ),
        ("Parse this:\n<issue>\n12\n</issue>\nand print it.", "Parse this:\n<issue>\n12\n</issue>\nand print it."),
        ("/app/shop.py is slow", "/app/shop.py is slow"),
    ],
)
def test_wrappers_go_and_the_users_words_stay(message, expected):
    assert request_in(message) == expected


@pytest.mark.parametrize("interactive", [True, False])
@pytest.mark.parametrize(
    "message",
    [
        "In this repository the reader drops\n<issue>12</issue>\nelements. Fix it.",
        "Fix the parser. It fails on:\n<issue_description>\nfoo\n</issue_description>\nand keep the API.",
        "Tool call errors are not logged.",
        "Previous response had a typo.",
        "<task>\nbuild\n</task>\nis not parsed.",
        "Parse <a><user_instructions>x</user_instructions></a>.",
        "Load this:\n<skill>archery</skill>",
    ],
)
def test_a_persons_words_that_resemble_a_scaffolds_stay_whole(message, interactive):
    assert request_in(message, interactive=interactive) == message


@pytest.mark.parametrize("message", ["Here is a demonstration of the bug.", "<issue>\nSlow.\n</issue>\nKeep the API."])
def test_a_session_is_not_read_as_a_benchmark(message):
    session = transcripts.claude_code()
    session[0]["message"]["content"] = message
    assert transcripts.replay_of(session).requests == [message]


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize("name", FORMATS)
def test_a_field_of_the_wrong_kind_is_survived_or_rejected(name):
    random, survived = Random(name), 0
    for _ in range(150):
        document = copy.deepcopy(FORMATS[name])
        holder, key = random.choice(list(places_in(document)))
        old = holder[key]
        cut = old[: random.randrange(len(old) + 1)] + "\ud83d" if isinstance(old, str) else 1.5
        holder[key] = random.choice([None, 7, True, "", "{", [], [None, 1], [[]], {}, {"text": 1}, [old], cut, cut])
        try:
            survived += bool(seed_from_row(Row("test", value=document)).model_dump_json())
        except Rejection as error:
            assert error.reason in ("NotATrajectory", "NoRequest")
    assert survived
