"""A command line as a list of parts: what each prints, and whether it ran and succeeded."""

import re
from enum import Enum, auto

from msgspec import Struct

from terminal_universe.replay.names import word_set
from terminal_universe.replay.shell import git, listings, readers, writers
from terminal_universe.trajectories.bash import UNKNOWN, Command, Glob, Pipeline
from terminal_universe.trajectories.events import CUT, Output, Shell
from terminal_universe.trajectories.words import Words

QUIET = word_set("cd export unset set : true mkdir touch rm rmdir cp mv ln chmod chown sleep umask alias shopt")
"""They print nothing but their errors."""
WRAPPERS = word_set("sudo env time nohup command builtin exec timeout nice npx bunx uvx stdbuf !")
LAUNCHERS = word_set("uv poetry pipenv conda pipx pdm")
"""They are wrappers before `run`."""
EXECUTORS = word_set("npm pnpm yarn bundle")
"""They are wrappers before `exec` or `dlx`."""
WRAPPER_VALUED = word_set("-n -u -s -C -D --chdir --directory --with --from")
CHANGES_FOLDER = re.compile(r"-[CD]|--chdir|--directory")
TALKATIVE = re.compile(r"-[a-zA-Z]*[vc][a-zA-Z]*|-|--(?:verbose|changes|debug|help|version)")
DECIDERS = word_set("test [ [[ grep egrep fgrep rg xargs")
"""They fail without a word."""
COMPLAINT = re.compile(r"\n(?:\S*/)?-?([\w.+-]++): (?:line \d+: |\d+: )?(.*)")
SHELL_COMPLAINT = Words("sh: ", "CommandExecError: ", ": line ")
TO_A_FILE = word_set("> >> 1> 1>> >| &> &>>")
COMPLAINERS = word_set("bash sh zsh dash CommandExecError")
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


INFORMATIVE = (Prints.LINES, Prints.NAMES, Prints.GIT)


class Part(Struct):
    pipeline: Pipeline
    commands: list[list[str]]
    prints: Prints
    programs: set[str]
    literal: str = ""
    elsewhere: bool = False
    """A wrapper runs it in another folder."""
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
        words[0] in WRAPPERS
        or (words[0] in LAUNCHERS and words[1:2] == ["run"])
        or (words[0] in EXECUTORS and words[1:2] in (["exec"], ["dlx"]))
    ):
        if words[:2] == ["command", "-v"]:
            break
        words = words[1 if words[0] in WRAPPERS else 2 :]
        while words and re.match(r"-|\w+=|\d[\d.]*[smh]?$", words[0]):
            words = words[2 if words[0] in WRAPPER_VALUED else 1 :]
    return words or [":"]


def is_redirected(command: Command) -> bool:
    return bool(command.redirects) and any(r.operator in TO_A_FILE for r in command.redirects)


def _hides_errors(pipeline: Pipeline) -> bool:
    for command in pipeline.commands:
        for r in command.redirects:
            if r.operator in ("2>", "2>>", "&>", "&>>") or (
                r.operator == "2>&" and (is_redirected(command) or len(pipeline.commands) > 1)
            ):
                return True
    return False


def _part(pipeline: Pipeline) -> Part:
    single, last = len(pipeline.commands) == 1, pipeline.commands[-1]
    commands = stages = [words_of(last)] if single else list(map(words_of, pipeline.commands))
    first = commands[0]
    part = Part(pipeline, commands, Prints.ANYTHING, {first[0]} if single else {words[0] for words in commands})
    if (first is not last.words or not single) and (wrapping := _wrapping(pipeline, commands)):
        part.elsewhere = any(map(CHANGES_FOLDER.match, wrapping))
        if not {"time", "nohup", "!"}.isdisjoint(wrapping):  # They add output, or turn the status round.
            return part
    if pipeline.tangled or (last.redirects and any(r.operator in (">&", "1>&") for r in last.redirects)):
        return part
    if single and first[0] in QUIET and not last.redirects and _is_quiet(first):
        part.prints = Prints.NOTHING
        return part
    if (redirects := pipeline.commands[0].redirects) and (fed := [r.target for r in redirects if r.operator == "<"]):
        stages = [["cat", *fed], *commands]
    literal = writers.printed_by(first) if single else None
    if single or not any(map(is_redirected, pipeline.commands[:-1])):
        part.reader = readers.reader_of(_searches_found(stages) or stages)
    if last.redirects and is_redirected(last):
        known = part.reader or literal is not None or first[0] in ("cat", "git", ":") or commands[-1][0] == "tee"
        part.prints = Prints.NOTHING if known else Prints.ANYTHING
    elif literal is not None and UNKNOWN not in literal:
        part.prints, part.literal = Prints.LITERAL, literal
    elif part.reader:
        part.prints = Prints.LINES
    elif single and _is_quiet(first):
        part.prints = Prints.NOTHING
    elif first == ["pwd"] or (
        commands[-1][:2] == ["wc", "-l"] and len(commands[-1]) <= 3 and _is_one_word(commands[-1][-1])
    ):
        part.prints = Prints.ONE_LINE
    elif listings.is_listing(commands):
        part.prints = Prints.NAMES
    elif (
        first[0] == "git" and git.subcommand(first)[0] in ("diff", "status") and all(map(_keeps_the_top, commands[1:]))
    ):
        part.prints = Prints.GIT
    return part


def _wrapping(pipeline: Pipeline, commands: list[list[str]]) -> list[str]:
    wrapping: list[str] = []
    for command, words in zip(pipeline.commands, commands, strict=True):
        if command.words is not words:
            wrapping += command.words[: -len(words)]
    return wrapping


def _is_one_word(word: str) -> bool:
    return UNKNOWN not in word and not isinstance(word, Glob)


def _is_quiet(words: list[str]) -> bool:
    if words[0] == "sed":
        return any(word.startswith(("-i", "--in-place")) for word in words)
    if words[0] == "git":
        return git.subcommand(words)[0] == "add"
    if words[0] in ("set", "alias", "umask", "shopt") and words[-1] in (words[0], "-o", "+o", "-p"):
        return False
    return not any(map(TALKATIVE.fullmatch, words)) if words[0] in QUIET else words[0] in ("test", "[", "[[")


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
    parts = list(map(_part, pipelines))
    if shell.output is None:
        return parts, "", []
    if len(parts) > 1 and "add" in shell.command and any(p.prints in (Prints.LINES, Prints.NAMES) for p in parts):
        for part in parts:
            if part.prints is Prints.NOTHING and "git" in part.programs:  # Its warnings would pass for lines.
                part.prints = Prints.ANYTHING
    # If every program is known to have passed and none gives evidence, the output has nothing to add.
    needless = shell.exit_code == 0 and all(_only_has_to_pass(part, part is parts[0]) for part in parts)
    text, complaints, blamed = _without_complaints("" if needless else shell.output.text, parts)
    _settle(parts, shell, blamed, seen_whole=CUT not in shell.output.text)
    for part in parts if complaints else ():
        absent = any(f" {part.commands[0][0]}: command not found" in complaint for complaint in complaints)
        if absent and len(part.commands) == 1 and not is_redirected(part.pipeline.commands[0]):
            part.ran = False
    return parts, text, complaints


def _only_has_to_pass(part: Part, is_first: bool) -> bool:
    chained = is_first or part.pipeline.after == "&&"
    plain = len(part.commands) == 1 and part.programs.isdisjoint(("exit", "return"))
    return chained and plain and part.prints not in INFORMATIVE


def _without_complaints(text: str, parts: list[Part]) -> tuple[str, list[str], set[str]]:
    """Also the complaints, and the programs that made them. The shell's own name there is empty."""
    complaints, blamed = list[str](), set[str]()
    if ":" not in text:
        return text, complaints, blamed
    names = {program.rpartition("/")[2] for part in parts for program in part.programs}
    names.discard(":")
    names.update(("error", "fatal") if "git" in names else ())
    # A search that ends in a space is slow, so a rarer ending is tried first.
    if not SHELL_COMPLAINT.found_in(text) and not any(f"{name}:" in text and f"{name}: " in text for name in names):
        return text, complaints, blamed
    names |= COMPLAINERS

    def cut(found: re.Match[str]) -> str:
        if found[1] not in names and ": line " not in found[0][: found.start(2) - found.start()]:
            return found[0]
        complaints.append(found[0][1:])
        blamed.add("git" if found[1] in ("error", "fatal") else found[1] if found[1] not in SHELLS else "")
        return f"\n{CUT}"

    return COMPLAINT.sub(cut, f"\n{text}")[1:], complaints, blamed


def _settle(parts: list[Part], shell: Shell, blamed: set[str], *, seen_whole: bool) -> None:
    last_list, all_passed = 0, shell.exit_code == 0
    for at, part in enumerate(parts):
        if part.pipeline.after == ";":
            last_list, all_passed = at, shell.exit_code == 0
        elif part.pipeline.after == "||":
            all_passed = False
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
        stopped = stopped or "exit" in part.programs or "return" in part.programs
        strict = strict or (program == "set" and any(re.match(r"-\w*e", word) for word in part.commands[0]))
        if part.ran is False:
            continue
        part.ok = part.ran and _succeeded(part, blamed, seen_whole, all_passed and at >= last_list)
        if at == len(parts) - 1 and part.ran and shell.exit_code and part.prints is not Prints.LINES:
            part.ok = None
        status = None if part.ok and part is not parts[-1] and _may_fail_silently(part) else part.ok


def _may_fail_silently(part: Part) -> bool:
    if (part.reader and part.reader.searched) or not DECIDERS.isdisjoint(part.programs):
        return True
    return "git" in part.programs and any(words[0] == "git" and git.may_fail_silently(words) for words in part.commands)


def _succeeded(part: Part, blamed: set[str], seen_whole: bool, passed: bool) -> bool | None:
    if passed and len(part.commands) == 1:
        return True
    programs = part.programs
    if "" in blamed or blamed & programs or _hides_errors(part.pipeline):
        return None
    tells = part.prints is not Prints.ANYTHING or programs <= {"git", "cat", "echo", "printf", "tee"}
    return True if (tells and (seen_whole or part.prints is not Prints.NOTHING or "cd" in programs)) or passed else None
