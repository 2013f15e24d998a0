"""A real HTTP endpoint whose replies come from a Python function."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    headers: dict
    body: dict

    @property
    def conversation(self):
        return self.headers["x-conversation-id"]

    @property
    def stage(self):
        return re.sub(r"(-\d+|-swapped)+$", "", self.conversation.rpartition(".")[2])

    @property
    def item(self):
        """The round or other item that the stage runs for, if any."""
        return self.conversation.rpartition(".")[2].removeprefix(self.stage).removeprefix("-")

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def turn(self):
        """How many replies the conversation holds."""
        return sum(message["role"] == "assistant" for message in self.messages)

    @property
    def last(self):
        return self.messages[-1]["content"]


@dataclass
class Raw:
    """An answer that is not an ordinary completion."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def say(text, **extra):
    return {"content": text, **extra}


def call(name, /, **arguments):
    return raw_call(name, json.dumps(arguments))


def raw_call(name, arguments):
    return {"tool_calls": [{"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}]}


def in_order(*replies):
    """A script that gives each turn its reply, and the last one from then on."""
    return lambda asked: replies[min(asked.turn, len(replies) - 1)]


def held_at(turn, script):
    """A script that stops once at that turn, until it is released."""
    reached, released = threading.Event(), threading.Event()

    def held(asked):
        if asked.turn == turn and not reached.is_set():
            reached.set()
            released.wait(60)
        return script(asked)

    return held, reached, released


def _completion(asked, reply):
    message = {"role": "assistant", "content": None} | reply
    finish_reason = message.pop("finish_reason", "tool_calls" if "tool_calls" in message else "stop")
    tokens = {"prompt_tokens": len(json.dumps(asked.messages)) // 4, "completion_tokens": len(json.dumps(reply)) // 4}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": tokens}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = Asked({name.lower(): value for name, value in self.headers.items()}, body)
        if self.server.asked is not None:
            self.server.asked.append(asked)
        answer = self.server.script(asked)
        answer = answer if isinstance(answer, Raw) else Raw(200, _completion(asked, answer))
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):  # the test may have killed the client
            self.send_response(answer.status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(data)} | answer.headers
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise

    def of(self, stage):
        return [asked for asked in self.asked if asked.stage == stage]


@contextmanager
def endpoint(script, host="127.0.0.1", remember=True):
    """Yields a server with `url`, `asked`, and a `script` that may be replaced."""
    with _Server((host, 0), _Handler) as server:
        server.script, server.asked = script, [] if remember else None
        server.url = f"http://{host}:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
