"""Runs inside the sandbox: serves one example's replies on loopback while the real agent works through them."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

EXAMPLE = json.load(sys.stdin)
REPLIES = enumerate(EXAMPLE["replies"], 1)
OUTPUT = Path("/out/trajectory")
MODEL = "scripted"


def chat_completion(number: int, reply: dict) -> str:
    function = {"name": "bash", "arguments": json.dumps({"command": reply["command"]})}
    call = {"id": f"call_{number}", "type": "function", "function": function}
    message = {"role": "assistant", "content": reply["say"], "tool_calls": [call]}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
    return json.dumps({"id": f"reply_{number}", "object": "chat.completion", "model": MODEL, "choices": [choice]})


def message_stream(number: int, reply: dict) -> str:
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply["say"]})] if "say" in reply else []
    if "tool" in reply:
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": reply["tool"], "input": {}}
        blocks.append((call, {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}))
    usage = {"input_tokens": 0, "output_tokens": 0}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": MODEL, "content": []}
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": "tool_use" if "tool" in reply else "end_turn"}
    events += [{"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not request.get("tools"):
            self.send_error(400, "only the agent's own turns are scripted")
            return
        streamed = request.get("stream")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write((message_stream if streamed else chat_completion)(*next(REPLIES)).encode())


def run_mini_swe_agent(url: str) -> None:
    settings = {
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "dummy",
        "MSWEA_CONFIGURED": "true",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    command = [EXAMPLE["program"], "-c", "/recorder/mini.yaml", "-m", f"openai/{MODEL}", "-o", OUTPUT]
    command += ["-c", f"environment.cwd={EXAMPLE['root']}", "--agent-class", "default", "-t", EXAMPLE["requests"][0]]
    subprocess.run(command, env=os.environ | settings, check=True)


def run_claude_code(url: str) -> None:
    settings = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    for number, request in enumerate(EXAMPLE["requests"]):
        command = [EXAMPLE["program"], "-p", request, "--model", MODEL, "--permission-mode", "acceptEdits"]
        command += ["--allowedTools", "Bash,Read,Edit", *(["--continue"] if number else [])]
        subprocess.run(command, env=os.environ | settings, check=True)
    (session,) = Path.home().glob(".claude/projects/*/*.jsonl")
    OUTPUT.write_bytes(session.read_bytes())


server = HTTPServer(("127.0.0.1", 0), Endpoint)
threading.Thread(target=server.serve_forever, daemon=True).start()
run = {"mini-swe-agent": run_mini_swe_agent, "Claude Code": run_claude_code}[EXAMPLE["agent"]]
run(f"http://127.0.0.1:{server.server_port}")
if next(REPLIES, None):
    sys.exit("the agent stopped before the last reply")
