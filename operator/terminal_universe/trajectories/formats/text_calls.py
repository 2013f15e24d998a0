"""Tool calls that a model wrote into its reply as text."""

import re
from collections.abc import Iterator

from terminal_universe.trajectories.decoding import LENIENT
from terminal_universe.trajectories.transcript import Json, as_object, objects


class Enclosed:
    """Finds what stands between an opening and a closing, in linear time even if openings are never closed."""

    def __init__(self, opening: str, closing: str, *, may_stay_open: bool = False) -> None:
        self._opening, self._closing, self._may_stay_open = re.compile(opening), re.compile(closing), may_stay_open

    def groups(self, text: str) -> list[tuple[str, ...]]:
        found, position = [], 0
        while opening := self._opening.search(text, position):
            closing = self._closing.search(text, opening.end())
            if closing or self._may_stay_open:
                found.append((*opening.groups(), text[opening.end() : closing.start() if closing else None]))
            if not closing:
                break
            position = closing.end()
        return found

    def findall(self, text: str) -> list[str]:
        return [groups[-1] for groups in self.groups(text)]


FUNCTION = Enclosed(r"<function=([\w.-]+)>", "</function>", may_stay_open=True)  # It is often the stop word.
PARAMETER = Enclosed(r"<parameter=([\w.-]+)>", "</parameter>")
TOOL_CALL = Enclosed("<tool_call>", "</tool_call>")
TOOL_RESPONSE = Enclosed(r"<tool_response>\n?", r"\n?</tool_response>")
KEYSTROKES = Enclosed("<keystrokes[^>]{0,200}>", "</keystrokes>")
LABELLED = Enclosed(r"```(?:bash|mswea_bash_command)\s*\n", r"\n```")
FENCED = Enclosed(r"```(?<![^\n]```)\S*[ \t]*\n", r"\n```[ \t]*(?![^\n])")
TAGGED = re.compile(r"<(execute_bash|mswea_bash_command|bash_code|command)>(.*?)(?:(</\1>)|\Z)", re.DOTALL)
BATCH_START = re.compile(r'"commands"\s*:\s*(?=\[)')
SCREEN = re.compile(r"\n(?:New Terminal Output|Current Terminal Screen|Current terminal state):")
RESULT_START = re.compile(
    r'\s*(?:<returncode>|<exception>|\{\s*"returncode"|OBSERVATION:|Observation:|EXECUTION RESULT of|<tool_response>'
    r"|The last command <command>|Previous response had|Please always provide EXACTLY ONE)"
)


def _shows_a_screen(text: str) -> bool:
    return bool(SCREEN.search(f"\n{text[:2000]}"))


def is_observation(text: str) -> bool:
    return bool(RESULT_START.match(text) or text.rstrip().endswith("bash-$") or _shows_a_screen(text))


def calls_in(reply: str, answer: str) -> list[tuple[str, Json]]:
    """The calls in a reply. The answer tells a command that ran from a code block in a chat."""
    reply = reply.rpartition("</think>")[2] or reply
    if "<function=" in reply:
        return [(name, _parameters(body)) for name, body in FUNCTION.groups(reply)]
    if tagged := [as_object(body) for body in TOOL_CALL.findall(reply)]:
        return [(str(call.get("name")), as_object(call.get("arguments"))) for call in tagged]
    if batch := list(_keystrokes(reply)):
        return [("bash_command", {"keystrokes": keys}) for keys in batch]
    if _shows_a_screen(answer):
        return [("bash_command", {"keystrokes": ""})]
    if not is_observation(answer) or answer.startswith(("Please always provide", "Previous response had")):
        return []
    # mini-swe-agent runs its one labelled block, and SWE-agent the last block of any kind.
    blocks = (LABELLED if "returncode" in answer[:1000] else FENCED).findall(reply) or _tagged(reply)
    return [("bash", {"command": blocks[-1].strip()})] if blocks else []


def _tagged(reply: str) -> list[str]:
    return [found[2] for found in TAGGED.finditer(reply) if found[3]]


def _parameters(body: str) -> Json:
    found = PARAMETER.groups(body)
    own_lines = all(value.startswith("\n") and value.endswith("\n") for _, value in found)
    return {name: value[1:-1] if own_lines else value for name, value in found}


def _keystrokes(reply: str) -> Iterator[str]:
    if "<keystrokes" in reply:
        yield from KEYSTROKES.findall(reply)
    elif start := BATCH_START.search(reply):
        try:
            commands, _ = LENIENT.raw_decode(reply, start.end())
        except ValueError:
            return
        yield from (str(command.get("keystrokes", "")) for command in objects(commands))
