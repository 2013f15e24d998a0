"""Builds trajectories in the shapes that scaffolds give them, and replays them."""

import json

from terminal_universe.replay.replayer import replay
from terminal_universe.trajectories.reading import read_trajectory
from terminal_universe.trajectories.sources import rows_from_text

REQUEST = "Make the totals add up."
PROMPT = "root@box:/app# "


def trajectory_of(document):
    (row,) = rows_from_text(json.dumps(document), "test")
    return read_trajectory(row)


def replay_of(document):
    return replay(trajectory_of(document))


def openai(*calls, root="/app"):
    """Each call is a tool's name, its arguments and its result."""
    messages = [{"role": "user", "content": f"<uploaded_files>\n{root}\n</uploaded_files>\n{REQUEST}"}]
    for key, (name, arguments, result) in enumerate(calls):
        call = {"id": f"c{key}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{key}", "content": result})
    return {"messages": messages}


def claude_code(*calls, root="/app"):
    """A call may have a fourth item, its structured result."""
    common = {"cwd": root, "sessionId": "s1", "gitBranch": "main", "timestamp": "2026-01-05T10:00:00Z"}
    records = [{**common, "type": "user", "message": {"role": "user", "content": REQUEST}}]
    for key, (name, arguments, result, *details) in enumerate(calls):
        use = {"type": "tool_use", "id": f"c{key}", "name": name, "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": f"c{key}", "content": result}
        records.append({**common, "type": "assistant", "message": {"role": "assistant", "content": [use]}})
        records.append({**common, "type": "user", "message": {"role": "user", "content": [answer]}})
        records[-1]["toolUseResult"] = details[0] if details else None
    return records


def mini(*commands, root="/app"):
    """Each command is its text, its output and perhaps its exit code."""
    messages = [
        {"role": "user", "content": f"<pr_description>\n{REQUEST}\n</pr_description>\n<instructions>Go.</instructions>"}
    ]
    for command, output, *code in commands:
        result = f"<returncode>{code[0] if code else 0}</returncode>\n<output>\n{output}</output>"
        messages.append({"role": "assistant", "content": f"THOUGHT: Next.\n\n```bash\n{command}\n```"})
        messages.append({"role": "user", "content": result})
    info = {"config": {"environment": {"cwd": root}}}
    return {"trajectory_format": "mini-swe-agent-1", "info": info, "messages": messages}


def codex(*commands, root="/app"):
    items = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": REQUEST}]}]
    for key, (command, output, *code) in enumerate(commands):
        result = f"Exit code: {code[0] if code else 0}\nWall time: 0.1 seconds\nOutput:\n{output}"
        arguments = json.dumps({"command": command})
        items.append({"type": "function_call", "name": "shell_command", "call_id": f"c{key}", "arguments": arguments})
        items.append({"type": "function_call_output", "call_id": f"c{key}", "output": result})
    meta = {"id": "s1", "cwd": root, "git": {"commit_hash": "1" * 40, "branch": "main"}}
    return [{"type": "session_meta", "payload": meta}, *({"type": "response_item", "payload": i} for i in items)]


def terminus(*turns, prompt=PROMPT):
    """Each turn is a list of commands, and the screen that answered them."""
    opening = (
        "You are an AI assistant tasked with solving command-line tasks.\n\nTask Description:\n"
        f"{REQUEST}\n\nCurrent terminal state:\nCurrent Terminal Screen:\n{prompt}\n"
    )
    messages = [{"role": "user", "content": opening}]
    for commands, screen in turns:
        reply = {"analysis": "", "plan": "", "commands": [{"keystrokes": f"{command}\n"} for command in commands]}
        messages += [{"role": "assistant", "content": json.dumps(reply)}, {"role": "user", "content": screen}]
    return {"conversations": messages}


def placed(result, path):
    """The recovered lines of a file, by number."""
    spans = [span for span in result.files[path].spans if span.start]
    return {number: line for span in spans for number, line in enumerate(span.lines, span.start)}


def unplaced(result, path):
    return [span.lines for span in result.files[path].spans if span.start is None]
