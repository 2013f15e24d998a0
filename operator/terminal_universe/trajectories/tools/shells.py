"""Shell tools: each scaffold's way of reporting a command's output and exit code."""

import re
import shlex
from collections.abc import Iterator

from terminal_universe.trajectories.events import CUT, Event, Fidelity, Folder, Output, Shell
from terminal_universe.trajectories.tools import results, wrappers
from terminal_universe.trajectories.transcript import Call, Transcript, as_object, dig, string

MINI = re.compile(r"\s*(?:<exception>.*?</exception>\s*)?<returncode>(-?\d+)</returncode>\s*", re.DOTALL)
MINI_CUT = re.compile(r"\n</output_head>\s*<elided_chars>.*?</elided_chars>\s*<output_tail>\n", re.DOTALL)
CODEX = re.compile(
    r"(?:(?:Chunk ID|Exit code|Wall time|Process|Original token count|Total output lines).*\n)+Output:\n?"
)
CODEX_NOTICE = re.compile(r"\A(?:Warning: truncated output.*\n)?Total output lines: \d+\n\n")
GEMINI = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
GEMINI_END = re.compile(
    r"\n(?:Error: .*\n)?(?:Exit Code: (\S+)\n?)?(?:(?:Signal|Background PIDs|Process Group PGID): .*\n?)+\Z"
)
FOOTER = r"The command (?:completed|has no new|timed out)|Current working directory: |Python interpreter: "
FOOTER += "|Command finished with exit code"
LAST_PROMPT = r"[\w-]+@[\w.-]+:\S+ [#$] (?=\s*\Z|\n\[Command)"
# The search skips ahead quickly only if every branch starts with a fixed character.
OPENHANDS_END = re.compile(rf"\[(?:Python Interpreter: |{FOOTER})|\n(?:\[(?:{FOOTER})|{LAST_PROMPT})|\r\n{LAST_PROMPT}")
OPENHANDS_FOLDER = re.compile(r"\[Current working directory: (.*)\]|@[\w.-]+:(/\S*) [#$] ")
NOT_RUN = re.compile(
    r"<tool_use_error>|The user doesn't want|Permission to use|\[Request interrupted"
    r"|.{0,200}(?:requires? approval|was blocked)"
)
STOPPED = re.compile(
    r"EXECUTION TIMED OUT|ommand(?<=[Cc]ommand).{0,300}(?:timed out|was cancelled)|is NOT executed|<bash_metadata>"
)
SILENT = re.compile(
    r"Your command ran successfully and did not produce any output|\((?:Bash completed with )?no output\)"
)
EXIT_BEFORE = re.compile(r"\A[Ee]xit code:? (-?\d+)\n")
EXIT_AFTER = re.compile(r"\n*[\[(]?(?:Command exited with code|[Ee]xit code:?) (-?\d+)[\])]?\s*\Z")
CUT_KEYS = ("truncated", "stdout_truncated", "interrupted", "timed_out")
OPEN_FORMATS = ("messages", "responses", "atif")
"""Any scaffold may have written these."""


def command_of(call: Call) -> str:
    command = call.arguments.get("command") or call.arguments.get("cmd") or call.arguments.get("input") or ""
    if not isinstance(command, list):
        return str(command)
    words = list(map(str, command))
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def folder_of(call: Call) -> str | None:
    return results.argument(call, "workdir", "dir_path", "directory", "cwd")


def doubles_blank_lines(transcript: Transcript) -> bool:
    """Some sandboxes relay output line by line, which drops the last line feed and doubles each blank line."""
    ends = [r[-10] for call in transcript.calls if (r := call.result or "").endswith("</output>") and len(r) > 50]
    return ends.count("\n") * 2 < len(ends)


def run(call: Call, transcript: Transcript, *, relayed: bool) -> Iterator[Event]:
    shell = Shell(command_of(call), None, folder=folder_of(call))
    text = results.body_of(call)
    folder = None
    if call.result is None or call.arguments.get("run_in_background"):
        pass
    elif found := MINI.match(text):
        _mini(shell, text[found.end() :], int(found[1]), relayed)
    elif found := CODEX.match(text):
        code = re.search(r"(?:Exit code:|exited with code) (-?\d+)", found[0])
        shell.exit_code, shell.keeps_folder = int(code[1]) if code else None, False
        shown = CODEX_NOTICE.sub("", text[found.end() :]) + ("" if code else CUT)
        shell.output = Output(results.from_terminal(shown) if call.arguments.get("tty") else shown, in_order=False)
    elif (
        text.startswith("{")
        and {"exit_code", "returncode", "metadata", "stderr"} & (record := as_object(text)).keys()
        and _json(shell, record)
    ):
        pass
    elif call.name == "run_shell_command":
        _gemini(shell, text)
    elif _has_unknown_wrapper(call, text, transcript, shell.command):
        pass
    elif call.name in ("execute_bash", "terminal") and not results.state_after(call.result):
        folder = _openhands(shell, call, text)
    elif call.name == "Bash":
        folder = _claude_code(shell, call, text)
    elif not call.failed and transcript.format != "codex":
        _plain(shell, call, text, transcript)
    if shell.output:
        shell.output.text = results.mark_omissions(shell.output.text)
    yield shell
    if folder:
        yield Folder(folder)


def _has_unknown_wrapper(call: Call, text: str, transcript: Transcript, command: str) -> bool:
    if transcript.format not in OPEN_FORMATS or call.details or call.result != text or SILENT.match(text):
        return False
    bare = EXIT_BEFORE.sub("", text)
    if code := EXIT_AFTER.search(bare, max(0, len(bare) - 60)):
        bare = bare[: code.start()]
    return wrappers.is_wrapped(bare, command) and not OPENHANDS_END.search(text, max(0, len(text) - 1000))


def _mini(shell: Shell, text: str, code: int, relayed: bool) -> None:
    shell.exit_code, shell.keeps_folder = code, False
    if text.startswith("<output>\n") and "</output>" in text:
        shown = text[len("<output>\n") : text.rindex("</output>")]
    elif "<output_head>\n" in text and "\n</output_tail>" in text:
        shown = MINI_CUT.sub(CUT, text[text.index("<output_head>\n") + 14 : text.rindex("\n</output_tail>")])
    else:
        shown = CUT
    if relayed and not re.search(r"[^\n]\n(?:\n\n)*\n[^\n]", shown):  # No run of blank lines has an odd length.
        shown = re.sub(r"(?:\A|(?<=\n))\n+", f"{CUT}\n", shown)
    shell.output = Output(shown + CUT * (code < 0), Fidelity.NO_CR, end_trimmed=relayed)


def _json(shell: Shell, record: dict[str, object]) -> bool:
    shown = record.get("output")
    if shown is None and isinstance(printed := record.get("stdout"), str):
        shell.exit_code = results.number(record.get("exit_code", record.get("returncode")))
        shell.keeps_folder, trimmed = None, not printed.endswith("\n")
        if shell.exit_code == 0 and not record.get("stderr") and not any(map(record.get, CUT_KEYS)):
            shell.output = Output(printed, Fidelity.NO_CR, trimmed, trimmed, in_order=False)
        return True
    if "output_head" in record:
        shown = f"{record['output_head']}{CUT}{record.get('output_tail')}"
    if not isinstance(shown, str):
        return False
    code = record.get("exit_code", record.get("returncode", dig(record, "metadata", "exit_code")))
    hermes = "exit_code" in record
    shell.exit_code, shell.keeps_folder = results.number(code), hermes
    shown = results.mark_masks(shown) if hermes else CODEX_NOTICE.sub("", shown)
    shell.output = Output(shown, Fidelity.NO_CR, hermes, hermes, in_order="metadata" not in record)
    return True


def _gemini(shell: Shell, text: str) -> None:
    shell.keeps_folder = False
    if (start := GEMINI.match(text)) and (end := GEMINI_END.search(text, max(start.end(), len(text) - 1000))):
        shown = text[start.end() : end.start()]
        shell.exit_code = results.number(end[1] or 0)
        shell.output = Output("" if shown == "(empty)" else shown, Fidelity.SCREEN, True, True)


def _openhands(shell: Shell, call: Call, text: str) -> str | None:
    end = OPENHANDS_END.search(text, max(0, len(text) - 1000))
    shown, footer = (text[: end.start()], text[end.start() :]) if end else (text, "")
    code = re.search(r"with exit code (-?\d+)", footer)
    recorded = dig(call.details, "metadata", "exit_code")
    shell.exit_code = results.number(code[1] if code else call.details.get("exit_code", recorded))
    if "is NOT executed" in text[-1000:] + str(dig(call.details, "metadata", "suffix")) or (
        call.failed and not shell.exit_code
    ):
        return None
    if "[Python Interpreter: " in footer:  # A pseudo-terminal, which may echo the command.
        shown = results.from_terminal(shown)
        echoed = shown.startswith(shell.command.strip())
        shown = shown.removeprefix(shell.command.strip()).removeprefix("\n")
        shell.output = Output(shown, Fidelity.NO_CR, not echoed, True)
    else:
        continued = shown.startswith("[Below is the output") or dig(call.details, "metadata", "prefix")
        shell.output = Output(CUT * bool(continued) + results.from_terminal(shown), Fidelity.SCREEN, True, True)
    if shell.exit_code == -1:
        shell.output.text, shell.exit_code = shell.output.text + CUT, None
    folder = OPENHANDS_FOLDER.search(footer)
    return (folder[1] or folder[2]) if folder else string(dig(call.details, "metadata", "working_dir"))


def _claude_code(shell: Shell, call: Call, text: str) -> str | None:
    text = results.without_reminders(text)
    text, _, reset = text.partition("\nShell cwd was reset to ")
    if code := re.match(r"(?:Error: )?Exit code (\d+)\n?", text):
        shell.exit_code = int(code[1])
        shell.output = _claude_output(text[code.end() :])
    elif not call.failed and not NOT_RUN.match(text) and not text.startswith("Command running in background"):
        # Exit code 1 of grep, diff and the like counts as success.
        shell.exit_code = None if re.search(r"\b(?:grep|rg|diff|find|test)\b|\[ ", shell.command) else 0
        shown = call.details.get("stdout") if not call.details.get("stderr") else None
        if text.startswith("<persisted-output>"):
            preview = text.partition("):\n")[2] if "\nPreview (" in text else ""
            shown = (shown if isinstance(shown, str) else preview.rpartition("\n...")[0]) + CUT
        elif not isinstance(shown, str):
            shown = "" if SILENT.match(text) else text
        shell.output = _claude_output(shown + CUT * bool(call.details.get("interrupted")))
    return reset.strip() or None


def _claude_output(text: str) -> Output:
    trimmed = not text.endswith("\n")
    return Output(text, Fidelity.EXACT, trimmed, trimmed, in_order=False, keeps_indent=True)


def _plain(shell: Shell, call: Call, text: str, transcript: Transcript) -> None:
    """Output with no wrapper of its own: SWE-agent, OpenCode, pi and scaffolds that nothing is known about."""
    if STOPPED.search(text, 0, 500) or STOPPED.search(text, max(0, len(text) - 500)) or NOT_RUN.match(text):
        return
    lasting = transcript.format == "swe-agent" or call.result != text
    shell.keeps_folder = True if lasting else False if transcript.format == "opencode" else None
    shell.exit_code = results.number(call.details.get("exit"))
    if code := EXIT_AFTER.search(text[-60:]):
        text, shell.exit_code = text.removesuffix(code[0]), int(code[1])
    elif code := EXIT_BEFORE.match(text):
        text, shell.exit_code = text[code.end() :], int(code[1])
    text = "" if SILENT.match(text) else results.from_terminal(text)
    trimmed = lasting or not text.endswith("\n")
    shell.output = Output(text, Fidelity.NO_CR, trimmed and not text[:1].isspace(), trimmed, in_order=lasting)
