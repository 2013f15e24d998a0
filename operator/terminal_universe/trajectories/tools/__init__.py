"""Tool vocabularies: from the calls of a transcript to events. A tool is known by its name, whatever the envelope."""

import re
from collections.abc import Iterator
from itertools import repeat

from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.events import Event, Folder, Program, Rewrite, Shell, Submission
from terminal_universe.trajectories.terminal import Input, Terminal
from terminal_universe.trajectories.tools import editor, files, patches, results, shells, unknown, windows
from terminal_universe.trajectories.transcript import Call, Transcript

SHELLS = {"bash", "shell", "execute_bash", "terminal", "shell_command", "exec_command", "run_shell_command"}
SHELLS |= {"run_command", "execute_command", "run_terminal_cmd", "container.exec", "local_shell"}
EDITORS = {"str_replace_editor", "str_replace_based_edit_tool", "file_editor", "text_editor"}
FILE_TOOLS = {
    **dict.fromkeys(("read", "read_file", "view_file"), files.read),
    **dict.fromkeys(("write", "write_file", "create_file", "write_to_file"), files.write),
    **dict.fromkeys(("edit", "multiedit", "replace", "patch", "edit_file", "notebookedit", "str_replace"), files.edit),
    "glob": files.glob,
    "grep": files.grep,
}
INTERPRETERS = {"execute_ipython_cell", "execute_code", "python", "exec", "js_repl"}
OUT_OF_SIGHT = {"task", "agent", "delegate", "delegate_task", "spawn_agent", "earlier_work"}
"""Work that the transcript does not show."""
FIRST_WORD = re.compile(r"\s*(\w*)")


def events_of(transcript: Transcript) -> list[tuple[int, Event]]:
    tools = _Tools(transcript)
    calls = transcript.calls
    events: list[tuple[int, Event]] = []
    batch: list[Call] = []
    for step, call in enumerate(calls, 1):
        if "keystrokes" not in call.arguments:
            events += zip(repeat(step), tools.events(call))
            continue
        batch.append(call)
        if step == len(calls) or calls[step].turn != call.turn or "keystrokes" not in calls[step].arguments:
            keys = [str(typed.arguments["keystrokes"]) for typed in batch]
            screen = next((typed.result for typed in reversed(batch) if typed.result), None)
            events += zip(repeat(step), tools.terminal.events(keys, screen))
            batch = []
    tools.editor.finish()
    if transcript.final_diff:
        events.append((len(calls), Submission(results.from_terminal(transcript.final_diff))))
    return events


class _Tools:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.terminal, self.editor = Terminal(), editor.Editor()
        self.input = Input()
        self.relayed = shells.doubles_blank_lines(transcript)

    def events(self, call: Call) -> Iterator[Event]:
        if call.cwd:
            yield Folder(call.cwd)
        name, state = call.name.lower(), results.state_after(call.result or "")
        if name == "write_stdin" or call.arguments.get("is_input") in (True, "true"):
            # The keys went to a shell in some folder, or to an interpreter.
            if typed := results.argument(call, "chars", "command"):
                yield from (Shell(typed, None, folder=UNKNOWN), self.input.program(typed))
        elif name in SHELLS:
            yield from self._command(call, windowed=bool(state) or self.transcript.format == "swe-agent")
        elif name in EDITORS:
            yield from self.editor.events(call)
        elif name in windows.COMMANDS and (state or windows.HEADING.search(call.result or "", 0, 500)):
            yield from windows.events(name, "", call)
        elif patch := _patch_in(call):
            yield from patches.events(patch, call.result)
        elif name in FILE_TOOLS:
            yield from FILE_TOOLS[name](call)
        elif name in INTERPRETERS and (viewer := windows.lone_viewer(results.argument(call, "code") or "")):
            yield from windows.events(viewer, "", call)
        elif name in INTERPRETERS:
            yield Program(results.argument(call, "code", "input") or "")
        elif name in OUT_OF_SIGHT:
            yield from () if call.arguments.get("subagent_type") in ("Explore", "Plan", "explore") else [Rewrite(None)]
        elif name == "rewind":
            yield Program("")
        else:
            yield from unknown.events(call)
        if state:
            yield Folder(state[1])

    def _command(self, call: Call, *, windowed: bool) -> Iterator[Event]:
        command = shells.command_of(call)
        first = found[1] if (found := FIRST_WORD.match(command)) else ""
        if first == "str_replace_editor":
            yield from self.editor.events(editor.as_call(call, command))
        elif windowed and first in windows.COMMANDS:
            yield from windows.events(first, command, call)
        elif windowed and first in ("submit", "exit_cost", "exit_context", "exit_error", "exit_format"):
            return
        elif first in ("apply_patch", "applypatch") and isinstance(words := call.arguments.get("command"), list):
            yield from patches.events(str(words[-1]), call.result)
        else:
            yield from shells.run(call, self.transcript, relayed=self.relayed)


def _patch_in(call: Call) -> str | None:
    text = results.argument(call, "input", "patch", "patchText") or ""
    return text if text.lstrip().startswith("*** Begin Patch") else None
