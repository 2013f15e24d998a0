"""Lists of messages: OpenAI's and Anthropic's, Responses items, ShareGPT, and rows that hold one of them."""

from terminal_universe.trajectories.formats.text_calls import TOOL_RESPONSE, calls_in, is_observation
from terminal_universe.trajectories.transcript import (
    Json,
    Transcript,
    as_object,
    dig,
    objects,
    some_names,
    string,
    text_of,
)

LIST_KEYS = ("messages", "conversations", "conversation", "trajectory", "history", "input", "items")
ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "model", "agent"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "function_response", "toolresult"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
    "function_call": "function_call",
}
CALL_ITEMS = ("function_call", "custom_tool_call", "local_shell_call")


class Conversation:
    """Feeds messages to a transcript. Calls written as text count only once the next message answers them."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.cwd: str | None = None
        self._reply = ""
        self.has_call_items = False
        self.unknown_roles: set[str] = set()

    def add(self, message: Json, details: object = None) -> None:
        kind = message.get("type")
        if kind in CALL_ITEMS:
            self.has_call_items = True
            arguments = message.get("arguments") or message.get("input") or message.get("action")
            self._call(message.get("call_id"), message.get("name") or "shell", arguments)
            return
        if isinstance(kind, str) and kind.endswith("_call_output"):
            self.transcript.answer(message.get("call_id"), message.get("output"))
            return
        content = message.get("content") or message.get("value") or message.get("text") or ""
        match role_of(message):
            case "system":
                self.transcript.system += text_of(content or message.get("system_prompt"))
            case "assistant":
                self._assistant(message, content)
            case "function_call":
                call = as_object(content)
                self._call(None, call.get("name"), call.get("arguments"))
            case "tool":
                keys = message.get("tool_call_ids") or [message.get("tool_call_id")]
                if not self._answer_text_calls(text_of(content)):
                    self.transcript.answer(keys[0], content, details=message.get("extra"))
            case "user":
                self._user(content, details)
            case _ if "role" in message or "from" in message:
                self.unknown_roles.add(ascii(message.get("role") or message.get("from")))

    def _call(self, key: object, name: object, arguments: object) -> None:
        self._reply = ""
        self.transcript.call(key, name, arguments, self.cwd)

    def _assistant(self, message: Json, content: object) -> None:
        self._reply = text_of(content)
        for block in content if isinstance(content, list) else ():
            if isinstance(block, dict) and block.get("type") == "tool_use":
                self._call(block.get("id"), block.get("name"), block.get("input"))
        for call in objects(message.get("tool_calls") or [message.get("function_call")]):
            function = as_object(call.get("function")) or call
            self._call(call.get("id"), function.get("name"), function.get("arguments"))

    def _user(self, content: object, details: object) -> None:
        blocks = objects(content) if isinstance(content, list) else []
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            own = details if len(results) == 1 else None
            self.transcript.answer(
                block.get("tool_use_id"), block.get("content"), failed=block.get("is_error"), details=own
            )
        text = text_of(content)
        if results or self._answer_text_calls(text):
            return
        calls = self.transcript.calls
        if text.startswith("<returncode>") and (not calls or calls[-1].result is not None):
            self.transcript.call(None, "earlier_work", {}).result = text  # A command ran, but which is not on record.
        elif calls and not self.transcript.interactive and is_observation(text):
            self.transcript.answer(None, text)
        elif text.strip():
            self.transcript.prompts.append(text)

    def _answer_text_calls(self, text: str) -> bool:
        reply, self._reply = self._reply, ""
        if not reply or self.transcript.interactive or not (found := calls_in(reply, text)):
            return False
        calls = [self.transcript.call(None, name, arguments, self.cwd) for name, arguments in found]
        responses = TOOL_RESPONSE.findall(text) if text.lstrip().startswith("<tool_response>") else [text]
        if len(responses) == len(calls):
            for call, response in zip(calls, responses, strict=True):
                call.result = response
        else:
            self.transcript.answer(None, text)
        return True


def role_of(message: Json) -> str | None:
    role = str(message.get("role") or message.get("from"))
    return ROLES.get(role) or ROLES.get(role.strip().lower())


def _messages_of(document: object) -> list[Json]:
    if not isinstance(document, dict):
        return objects(document)
    asked = dig(document, "responses_create_params", "input") or document.get("input")
    answered = objects(dig(document, "response", "output") or document.get("output"))
    if answered or "responses_create_params" in document:
        statement = string(asked) or dig(document, "responses_create_params", "metadata", "problem_statement")
        return (objects(asked) or [{"role": "user", "content": statement}]) + answered
    return next(filter(None, (objects(document.get(key)) for key in LIST_KEYS)), [])


def read(document: object) -> Transcript | None:
    messages = _messages_of(document)
    if not any(map(role_of, messages)):
        return None
    transcript = Transcript("messages")
    conversation = Conversation(transcript)
    submission = string(dig(document, "info", "submission")) or ""
    for message in messages:
        if not message.get("is_demo"):
            conversation.add(message)
    if conversation.has_call_items:
        transcript.format = "responses"
    elif str(dig(document, "trajectory_format")).startswith("mini-swe-agent"):
        transcript.format = "mini-swe-agent"
    transcript.cwd = string(dig(document, "info", "config", "environment", "cwd"))
    transcript.final_diff = submission
    if unknown := sorted(conversation.unknown_roles - {"'exit'"}):
        transcript.notes.append(f"messages with an unknown role were skipped: {some_names(unknown)}")
    if transcript.calls and any("<returncode>" in (call.result or "")[:20] for call in transcript.calls):
        del transcript.prompts[1:]  # mini-swe-agent has no user after the first message, only its own notices.
    return transcript
