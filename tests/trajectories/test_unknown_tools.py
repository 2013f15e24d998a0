"""Tools and wrappers that no vocabulary knows."""

import pytest

from tests.replay.transcripts import claude_code, openai, placed, replay_of

READ = ("Read", {"file_path": "/app/a.py"}, "1\tx = 1")
CAT, READ_FILE = ("bash", {"command": "cat a.py"}), ("read_file", {"path": "/app/a.py"})


def lines_of(result):
    return [line for file in result.files.values() for span in file.spans for line in span.lines]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mcp__serena__replace_symbol_body", {"name_path": "f", "relative_path": "a.py", "body": "x = 1"}),
        ("mcp__serena__rename_symbol", {"relative_path": "b.py", "new_name": "x"}),
        ("mcp__filesystem__move_file", {"source": "/app/b.py", "destination": "/app/a.py"}),
        ("copyFile", {"from": "/tmp/a.py", "to": "/app"}),
        ("search_replace", {"edits": [{"path": "a.py"}]}),
        ("run_in_terminal", {"command": "sed -i s/2/1/ a.py"}),
        ("mcp__kernel__evaluate", {"code": "open('a.py', 'w').write('x = 1')"}),
        ("run_background_task", {"command": "cp /tmp/b.py a.py"}),
        ("frobnicate", {}),
    ],
)
def test_what_an_unknown_tool_may_have_changed_is_not_the_start(name, arguments):
    result = replay_of(claude_code((name, arguments, "OK"), READ))
    assert lines_of(result) == []
    assert "/app/a.py" not in result.files or name == "run_in_terminal"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("TodoWrite", {"todos": []}),
        ("Task", {"subagent_type": "Explore"}),
        ("mcp__serena__find_symbol", {"relative_path": "a.py"}),
        ("mcp__github__create_issue", {"title": "Slow"}),
        ("mcp__filesystem__write_file", {"path": "/app/b.py"}),
        ("run_in_terminal", {"command": "git status"}),
    ],
)
def test_a_tool_that_looks_or_works_elsewhere_costs_nothing(name, arguments):
    assert placed(replay_of(claude_code((name, arguments, "OK"), READ)), "/app/a.py") == {1: "x = 1"}


@pytest.mark.parametrize("call", [CAT, ("terminal", CAT[1]), ("Bash", CAT[1]), READ_FILE], ids=lambda call: call[0])
@pytest.mark.parametrize(
    "result",
    [
        "STDOUT:\nx = 1\n\nSTDERR:\n",
        "x = 1\n\n[stderr]\n",
        "<output>\nx = 1\n</output>",
        "```python\nx = 1\n```",
        "{'success': True, 'content': 'x = 1'}",
        '{"stdout": "", "stderr": "no sandbox", "exit_code": 1}',
        "Error: sandbox is not running\n",
        "Content not shown: file is too large (25MB)",
        "Access denied: path is ignored",
        "[Request interrupted by user for tool use]",
    ],
)
def test_a_wrapper_or_a_notice_is_not_the_file(call, result):
    assert lines_of(replay_of(openai((*call, result)))) == []


@pytest.mark.parametrize("result", ["L1: x = 1\nL2: y = 2", "File: a.py\nx = 1\n", "a.py\n 1 | x = 1\n 2 | y = 2\n"])
def test_an_unknown_viewers_numbers_and_headings_are_not_the_file(result):
    assert lines_of(replay_of(openai((*READ_FILE, result)))) == []


@pytest.mark.parametrize("call", [CAT, READ_FILE], ids=lambda call: call[0])
@pytest.mark.parametrize("text", ["x = 1\n", "output = run()\nprint(output)\n", "# Cannot be empty.\n", '{"a": 1}\n'])
def test_bare_output_is_the_file(call, text):
    assert list(placed(replay_of(openai((*call, text))), "/app/a.py").values()) == text.splitlines()


def test_standard_output_is_taken_out_of_a_json_result():
    result = replay_of(openai((*CAT, '{"stdout": "x = 1\\n", "stderr": "", "exit_code": 0}')))
    assert placed(result, "/app/a.py") == {1: "x = 1"}
