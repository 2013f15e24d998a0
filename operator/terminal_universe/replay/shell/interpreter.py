"""Follows one command line: moves between folders, learns from each part's output, and applies each part's writes."""

import re

from msgspec.structs import replace

from terminal_universe.replay import effects, programs
from terminal_universe.replay.names import word_set
from terminal_universe.replay.shell import git, listings, noise, options, plan, printed, shares, writers
from terminal_universe.replay.shell.plan import INFORMATIVE, Part, Prints
from terminal_universe.replay.text import ENDLESS, Text
from terminal_universe.replay.workspace import Workspace
from terminal_universe.trajectories import bash
from terminal_universe.trajectories.bash import UNKNOWN, Command
from terminal_universe.trajectories.events import CUT, Shell
from terminal_universe.trajectories.tools import patches

HARMLESS = plan.QUIET - writers.WRITERS.keys() | word_set(
    "cat nl head tail grep egrep fgrep rg ls tree wc echo printf pwd which whereis type command file stat du df diff "
    "cmp cut tr od hexdump strings less more man date whoami id uname hostname printenv ps kill pkill test [ "
    "[[ false exit clear reset basename dirname realpath readlink md5sum sha1sum sha256sum jq column rev tac comm seq "
    "read history wait pushd popd q bc expr lsof free nproc paste fold"
)
MISSING = re.compile(
    r"(?:cat|nl|sed|head|tail|ls|grep): (?:can't read |cannot (?:access|open) )?"
    r"'?(.+?)'?(?: for reading)?: No such file"
)
WRITING = re.compile(r"\d?>>?|>\||&>>?")


def run(workspace: Workspace, shell: Shell) -> None:
    workspace.scripts_followed = 0
    _follow(workspace, shell)


def _follow(workspace: Workspace, shell: Shell) -> None:
    start = workspace.cwd
    if shell.folder:
        workspace.cwd = workspace.resolve(shell.folder)
    try:
        pipelines = bash.parse(shell.command + "\n")
    except bash.Unparsable:
        programs.run_source(workspace, shell.command, is_shell=True)
        workspace.cwd = start
        return
    parts, text, complaints = plan.plan(pipelines, shell)
    end = _follow_folders(workspace, parts)
    looking, informs = [], False
    for part in parts:
        looking.append(_only_looks(part))
        informs = informs or part.prints in INFORMATIVE
    if shell.output and informs and not noise.is_traced(parts, text):
        shares.share_out(
            workspace, parts, replace(shell.output, text=noise.without_notices(text)), files_stay=all(looking)
        )
    absent = {found[1] for found in map(MISSING.match, complaints) if found} if complaints else set()
    for part, only_looks in zip(parts, looking, strict=True):
        if part.ran is not False:
            workspace.cwd = part.cwd
            if part.prints in INFORMATIVE:
                _learn(workspace, part, absent, failed=bool(shell.exit_code) and part is parts[-1])
            if not only_looks:
                _apply(workspace, part, shell)
    lasts = shell.keeps_folder if not shell.folder else False
    workspace.cwd = end if lasts or end == start else None if lasts is None else start


def _follow_folders(workspace: Workspace, parts: list[Part]) -> str | None:
    cwd = outside = workspace.cwd
    in_subshell = False
    for part in parts:
        if in_subshell and not part.pipeline.in_subshell:
            cwd = outside
        part.cwd, in_subshell = None if part.elsewhere else cwd, part.pipeline.in_subshell
        if part.commands[0][0] in ("cd", "pushd", "popd") and part.ran is not False:
            program, *arguments = part.commands[0]
            target = arguments[0] if program != "popd" and len(arguments) == 1 and arguments[0] != "-" else ""
            moved = workspace.resolve(target, cwd) if cwd or target.startswith("/") else None
            cwd = moved if part.ok or moved == cwd else None
        outside = outside if in_subshell else cwd
    return outside


def _only_looks(part: Part) -> bool:
    for command in part.pipeline.commands:
        for redirect in command.redirects:
            if WRITING.fullmatch(redirect.operator) and redirect.target != "/dev/null":
                return False
    return part.programs <= HARMLESS or part.prints in (Prints.LINES, Prints.NAMES)


def _learn(workspace: Workspace, part: Part, absent: set[str], *, failed: bool) -> None:
    gone = absent and absent.intersection(word for words in part.commands for word in words[1:])
    for word in gone if part.ran else ():
        if (path := workspace.resolve(word)) and not workspace.knows(path):
            workspace.missing(path)
    if not (output := part.output) or (not output.text.strip(CUT + "\n") and not (part.ok and not output.text)):
        return
    if part.prints is Prints.LINES and part.reader:
        if (part.reader.named or not gone) and (not failed or part.reader.number or part.reader.named):
            printed.learn(workspace, part.reader, output)
    elif part.prints is Prints.NAMES:
        listings.learn(workspace, part.commands, output)
    elif part.prints is Prints.GIT:
        git.learn(workspace, part.commands[0], output, piped=any(words != ["cat"] for words in part.commands[1:]))


def _stdin(workspace: Workspace, command: Command) -> str | None:
    for redirect in reversed(command.redirects):
        if redirect.operator in ("<<", "<<-", "<<<"):
            return redirect.target + "\n" * (redirect.operator == "<<<")
        if redirect.operator == "<":
            path = workspace.resolve(redirect.target)
            return (workspace.text(path).exact() if path and workspace.knows(path) else None) or UNKNOWN
    return None


def _apply(workspace: Workspace, part: Part, shell: Shell) -> None:
    flowing: str | None = None
    for command, words in zip(part.pipeline.commands, part.commands, strict=True):
        stdin = _stdin(workspace, command) or flowing
        flowing = _printed(workspace, words, stdin)
        if not command.words and part.pipeline.commands[0] is command:
            flowing = UNKNOWN  # The redirection is that of a whole group or loop.
        copied = (
            _copied(workspace, part) if command is part.pipeline.commands[-1] and plan.is_redirected(command) else None
        )
        if not part.reader:
            _run(workspace, words, stdin, part.ok, shell)
        if not command.redirects:
            continue
        targets = [redirect for redirect in command.redirects if WRITING.fullmatch(redirect.operator)]
        outputs = [redirect for redirect in targets if redirect.operator[0] in ">1"]
        for redirect in targets:
            alone = outputs == [redirect] and workspace.resolve(redirect.target) not in map(
                workspace.resolve, words[1:] + (part.reader.files if part.reader else [])
            )
            content = (copied or flowing) if alone else None
            writers.redirect(workspace, redirect.target, content, part.ok, append=redirect.operator.endswith(">>"))


def _printed(workspace: Workspace, words: list[str], stdin: str | None) -> str:
    if words[0] == "tee" or words == ["cat"]:
        return stdin if stdin is not None else UNKNOWN
    if words[0] == "cat" and len(words) == 2 and workspace.knows(path := workspace.resolve(words[1])):
        return workspace.text(path or "").exact() or UNKNOWN
    text = writers.printed_by(words)
    return UNKNOWN if text is None else text


def _copied(workspace: Workspace, part: Part) -> Text | None:
    """`cat a > b` makes a copy."""
    reader = part.reader
    if not reader or not part.ok or reader.number or reader.last is not None or reader.ranges != [(1, ENDLESS)]:
        return None
    path = workspace.resolve(reader.files[0]) if part.commands[0][0] == "cat" else None
    return workspace.text(path) if path and workspace.exists(path) else None


def _run(workspace: Workspace, words: list[str], stdin: str | None, ok: bool | None, shell: Shell) -> None:
    program, arguments = words[0].removeprefix("/usr").removeprefix("/bin/"), words[1:]
    if program in writers.WRITERS:
        writers.WRITERS[program](workspace, arguments, stdin, ok)
    elif program == "git":
        name, *rest = git.subcommand(words)
        if name == "apply":
            writers.patch(workspace, rest, stdin, ok, by_git=True)
        elif name in ("mv", "rm"):
            workspace.staged = True
            writers.WRITERS[name](workspace, rest, stdin, ok)
        else:
            git.run(workspace, words, ok, shell.output.text if shell.output else "")
    elif program in ("apply_patch", "applypatch"):
        for event in patches.events(stdin or "".join(arguments), shell.output.text if shell.output else None):
            effects.apply(workspace, event)
    elif program in ("xargs", "find"):
        _run_on_found(workspace, program, arguments, shell)
    elif program == "sort":
        given = options.parse(arguments, "okt", ("output",))
        for word in given.values.get("o", []) + given.values.get("output", []):
            workspace.distrust(word)
    elif program in ("uniq", "xxd"):
        for word in options.parse(arguments, "fsw" if program == "uniq" else "cglos").operands[1:]:
            workspace.distrust(word)
    elif program == "awk" and re.search(r'inplace|> *"|system\(', " ".join(arguments)):
        programs.run_source(workspace, "> " + " ".join(arguments), is_shell=True)
    elif UNKNOWN in program or program == "eval":
        workspace.lose_track()
    elif program not in HARMLESS and program != "awk":
        for script in programs.run(workspace, words, stdin):
            workspace.scripts_followed += 1
            if workspace.scripts_followed > programs.MAX_SCRIPTS:
                workspace.lose_track()
            else:
                _follow(workspace, Shell(script, None, keeps_folder=None if program in ("source", ".") else False))


def _run_on_found(workspace: Workspace, program: str, arguments: list[str], shell: Shell) -> None:
    if program == "xargs":
        at = 0
        while at < len(arguments) and arguments[at].startswith("-"):
            at += 2 if re.fullmatch(r"-[0rt]*[IJnLPsdEa]", arguments[at]) else 1
        starts = [at]
        slot = options.parse(arguments[:at], "IJnLPsdEa", attached="i").value("I", "J", "i", "replace") or "{}"
    else:
        starts, slot = [at + 1 for at, word in enumerate(arguments[:-1]) if word in ("-exec", "-execdir", "-ok")], "{}"
    for at in starts[:10]:
        name, *rest = plan.words_of(Command([word for word in arguments[at:] if word not in (";", "+")]))
        words = [name.replace("{}", UNKNOWN), *(word.replace(slot, UNKNOWN) for word in rest)]
        if name not in ("xargs", "find"):
            _run(workspace, [*words, UNKNOWN] if program == "xargs" else words, None, None, shell)
