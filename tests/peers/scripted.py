"""A loopback endpoint that answers Claude Code and Codex with a fixed list of tool calls, one for each request."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "The work so far: some files were read."


def anthropic_events(call, key):
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": {"input_tokens": 1, "output_tokens": 1}}}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": SUMMARY}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}


def responses_events(call, key):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SUMMARY}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{key}", "name": call[0], "input": call[1]}
    else:
        item = {"type": "function_call", "call_id": f"call_{key}", "name": call[0], "arguments": json.dumps(call[1])}
    yield {"type": "response.created", "response": {"id": f"resp_{key}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{key}"}}


@contextmanager
def endpoint(calls):
    """Yields the base URL. Once the calls are used up, every reply ends its turn."""
    script = iter(calls)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            call = next(script, None) if request.get("tools") else None
            events = responses_events if "/responses" in self.path else anthropic_events
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(call, uuid.uuid4().hex):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
