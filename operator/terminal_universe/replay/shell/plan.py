"""A command line as a list of parts: what each prints, and whether it ran and succeeded."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from terminal_universe.replay.names import word_set
from terminal_universe.replay.shell import git, listings, readers, writers
from terminal_universe.trajectories.bash import UNKNOWN, Command, Pipeline
from terminal_universe.trajectories.events import CUT, Output, Shell

QUIET = word_set("cd export unset set : true mkdir touch rm rmdir cp mv ln chmod chown sleep umask alias shopt")
"""They print nothing but their errors."""
WRAPPERS = frozenset(("sudo", "env", "time", "nohup", "command", "builtin", "exec", "timeout", "nice", "npx", "stdbuf"))
COMPLAINT = re.compile(r"^(?:\S*/)?-?([\w.+-]+): (?:line \d+: |\d+: )?(.*)", re.MULTILINE)
SHELLS = word_set("bash sh zsh dash")


class Prints(Enum):
    NOTHING = auto()
    LITERAL = auto()
    LINES = auto()
    """Lines of files."""
    NAMES = auto()
    GIT = auto()
    ONE_LINE = auto()
    ANYTHING = auto()


@dataclass(slots=True)
class Part:
    pipeline: Pipeline
    commands: list[list[str]]
    prints: Prints
    literal: str = ""
    reader: readers.Reader | None = None
    ran: bool | None = None
    ok: bool | None = None
    cwd: str | None = None
    output: Output | None = None
    """Its own share of the output, if that can be told."""


def words_of(command: Command) -> list[str]:
    """The words from the program's name on, without the programs that only start another."""
    words = command.words
    while words and (
        words[0] in WRAPPERS or (words[0] in ("uv", "poetry", "pipenv", "conda") and words[1:2] == ["run"])
    ):
        if words[:2] == ["command", "-v"]:
            break
        words = words[1 if words[0] in WRAPPERS else 2 :]
        while words and re.match(r"-|\w+=|\d", words[0]):
            words = words[2 if words[0] == "-n" else 1 :]
    return words or [":"]


def is_redirected(command: Command) -> bool:
    return any(r.operator in (">", ">>", "1>", "1>>", ">|", "&>", "&>>") for r in command.redirects)


def _hides_errors(pipeline: Pipeline) -> bool:
    for command in pipeline.commands:
        for r in command.redirects:
            if r.operator in ("2>", "2>>", "&>", "&>>") or (
                r.operator == "2>&" and (is_redirected(command) or len(pipeline.commands) > 1)
            ):
                return True
    return False


def _part(pipeline: Pipeline) -> Part:
    commands = [words_of(command) for command in pipeline.commands]
    part = Part(pipeline, commands, Prints.ANYTHING)
    first, single = commands[0], len(commands) == 1
    fed = [r.target for r in pipeline.commands[0].redirects if r.operator == "<"]
    literal = writers.printed_by(first) if single else None
    stages = [["cat", *fed], *commands] if fed else commands
    if pipeline.tangled or any(r.operator in (">&", "1>&") for r in pipeline.commands[-1].redirects):
        return part
    if not any(is_redirected(command) for command in pipeline.commands[:-1]):
        part.reader = readers.reader_of(_searches_found(stages) or stages)
    if is_redirected(pipeline.commands[-1]):
        known = part.reader or literal is not None or first[0] in ("cat", "git", ":") or commands[-1][0] == "tee"
        part.prints = Prints.NOTHING if known else Prints.ANYTHING
    elif literal is not None and UNKNOWN not in literal:
        part.prints, part.literal = Prints.LITERAL, literal
    elif part.reader:
        part.prints = Prints.LINES
    elif (
        single
        and (
            (first[0] in QUIET and not {"-v", "-x", "-"} & {*first})
            or (first[0] == "sed" and any(w.startswith(("-i", "--in-place")) for w in first))
        )
    ) or (single and (first[0] in ("test", "[", "[[") or git.subcommand(first)[0] == "add")):
        part.prints = Prints.NOTHING
    elif first == ["pwd"] or (
        commands[-1][:2] == ["wc", "-l"] and len(commands[-1]) <= 3 and "*" not in commands[-1][-1]
    ):
        part.prints = Prints.ONE_LINE
    elif listings.is_listing(commands):
        part.prints = Prints.NAMES
    elif (
        first[0] == "git" and git.subcommand(first)[0] in ("diff", "status") and all(map(_keeps_the_top, commands[1:]))
    ):
        part.prints = Prints.GIT
    return part


def _keeps_the_top(words: list[str]) -> bool:
    return (
        words == ["cat"]
        or words[0] == "head"
        or (words[:2] == ["sed", "-n"] and bool(re.fullmatch(r"1,\d+p", words[-1])))
    )


def _searches_found(commands: list[list[str]]) -> list[list[str]] | None:
    """`find | xargs grep`, `find -exec grep` and `git grep`, as the search below a folder that they are."""
    first = commands[0]
    if first[0] == "git" and (words := git.subcommand(first))[0] == "grep":
        return [[*words, "-r"], *commands[1:]] if sum(word[:1] != "-" for word in words) == 2 else None
    if first[0] != "find" or len(first) < 2 or first[1].startswith("-"):
        return None
    below = ["-H", first[1].rstrip("/") + "/"]
    if first.count("-exec") == 1 and first[-2:] in (["{}", "+"], ["{}", ";"]):
        words = first[first.index("-exec") + 1 : -2]
        return [[*words, *below], *commands[1:]] if words[:1] == ["grep"] else None
    for at, words in enumerate(commands):
        if words[:2] == ["xargs", "grep"]:
            return [[*words[1:], *below], *commands[at + 1 :]]
    return None


def plan(pipelines: list[Pipeline], shell: Shell) -> tuple[list[Part], str, list[str]]:
    """The parts, the output with the programs' complaints cut out, and those complaints."""
    parts = [_part(pipeline) for pipeline in pipelines]
    if shell.output is None:
        return parts, "", []
    names = {words[0].rpartition("/")[2] for part in parts for words in part.commands}
    names |= {*SHELLS, "CommandExecError", *(("error", "fatal") if "git" in names else ())}
    text, complaints, blamed = shell.output.text, [], set[str]()
    if ": " in text and ("sh: " in text or ": line " in text or any(f"{name}: " in text for name in names - SHELLS)):

        def cut(found: re.Match[str]) -> str:
            if found[1] not in names and ": line " not in found[0][: found.start(2) - found.start()]:
                return found[0]
            complaints.append(found[0])
            blamed.add("git" if found[1] in ("error", "fatal") else found[1] if found[1] not in SHELLS else "")
            return CUT

        text = COMPLAINT.sub(cut, text)
    _settle(parts, shell, blamed, seen_whole=CUT not in shell.output.text)
    for part in parts if complaints else ():
        absent = any(f" {part.commands[0][0]}: command not found" in complaint for complaint in complaints)
        if absent and len(part.commands) == 1 and not is_redirected(part.pipeline.commands[0]):
            part.ran = False
    return parts, text, complaints


def _settle(parts: list[Part], shell: Shell, blamed: set[str], *, seen_whole: bool) -> None:
    last_list = max((at for at, part in enumerate(parts) if part.pipeline.after == ";"), default=0)
    all_passed = shell.exit_code == 0 and all(part.pipeline.after != "||" for part in parts[last_list:])
    status: bool | None = True
    stopped = strict = False
    for at, part in enumerate(parts):
        after, program = part.pipeline.after, part.commands[0][0]
        if all_passed and at >= last_list and not stopped:
            part.ran = True
        elif stopped or (strict and status is not True and shell.exit_code != 0):
            part.ran, stopped = None, True
        else:
            part.ran = True if after == ";" else None if status is None else status == (after == "&&")
        if part.pipeline.tangled and part.ran:
            part.ran = None
        stopped = stopped or any(words[0] in ("exit", "return") for words in part.commands)
        strict = strict or (program == "set" and any(re.match(r"-\w*e", word) for word in part.commands[0]))
        if part.ran is False:
            continue
        part.ok = part.ran and _succeeded(part, blamed, seen_whole, all_passed and at >= last_list)
        if at == len(parts) - 1 and part.ran and shell.exit_code and part.prints is not Prints.LINES:
            part.ok = None
        searches = part.reader and part.reader.searched
        status = None if searches or program in ("test", "[", "[[") else part.ok


def _succeeded(part: Part, blamed: set[str], seen_whole: bool, passed: bool) -> bool | None:
    if passed and len(part.commands) == 1:
        return True
    programs = {words[0] for words in part.commands}
    if "" in blamed or blamed & programs or _hides_errors(part.pipeline):
        return None
    tells = part.prints is not Prints.ANYTHING or programs <= {"git", "cat", "echo", "printf", "tee"}
    return True if (tells and (seen_whole or part.prints is not Prints.NOTHING or "cd" in programs)) or passed else None
