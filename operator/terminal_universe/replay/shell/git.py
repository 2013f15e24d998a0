"""git: the commands that show files, and those that change them."""

import re

from terminal_universe.replay import diffs, names
from terminal_universe.replay.names import word_set
from terminal_universe.replay.shell import options
from terminal_universe.replay.shell.printed import without_colour
from terminal_universe.replay.text import Text
from terminal_universe.replay.workspace import Mark, Workspace
from terminal_universe.trajectories.events import Output

LOOKING = word_set(
    "diff status log show grep blame branch tag remote config rev-parse rev-list ls-files ls-tree describe shortlog "
    "fetch push cat-file reflog check-ignore init version --version help merge-base show-ref clean format-patch"
)
COMPLAINING = word_set("add status checkout restore reset stash apply mv rm log show ls-files diff")
"""They fail only with a complaint, unless an option asks them for a verdict."""
VERDICTS = word_set("--quiet --exit-code --check --no-index")
MAX_STASHED = 200
MODIFIED = re.compile(r"^(?:\s+modified: +|[ M]M |M  )(\S+)$", re.MULTILINE)


def subcommand(words: list[str]) -> list[str]:
    """The words from the subcommand on."""
    rest = words[1:]
    while rest[:1] in (["--no-pager"], ["-P"], ["-c"]):
        rest = rest[2 if rest[0] == "-c" else 1 :]
    return rest or ["help"]


def may_fail_silently(words: list[str]) -> bool:
    name, *arguments = subcommand(words)
    return name not in COMPLAINING or (name in ("diff", "log", "show") and not VERDICTS.isdisjoint(arguments))


def learn(workspace: Workspace, words: list[str], output: Output, *, piped: bool) -> None:
    name, *arguments = subcommand(words)
    text = without_colour(output.text)
    if name == "status":
        _learn_status(workspace, arguments, text)
        return
    given = options.parse(arguments, "U")
    revisions = _revisions(workspace, arguments, given, text)
    plain = given.only("Uup", "cached", "staged", "no-color", "color", "unified", "no-ext-diff")
    if plain and revisions in ([], ["HEAD"]):
        cached = given.has("cached", "staged")
        found = diffs.parse(text + "\n" * output.end_trimmed, ends_whole=not piped)
        from_commit = cached or bool(revisions) or not workspace.staged
        diffs.learn(workspace, found, output.fidelity, from_commit=from_commit, to_now=not cached)


def _revisions(workspace: Workspace, arguments: list[str], given: options.Options, shown: str = "") -> list[str]:
    """A branch or a tag can be named like a path, so an operand is a path only if something bears that out."""
    if "--" in arguments:
        return given.operands[: len(given.operands) - len(arguments) + arguments.index("--") + 1]
    return [
        word
        for word in given.operands
        if not (workspace.knows(path := workspace.resolve(word)) or path in workspace.folders)
        and (".." in word.replace("../", "") or not (names.looks_like_a_file(word) or re.search(r"^\.*/|/$|\*", word)))
        and not re.search(rf"\n\+\+\+ b/(?:.*/)?{re.escape(word)}[/\s]", shown)
    ]


def _learn_status(workspace: Workspace, arguments: list[str], text: str) -> None:
    if "working tree clean" in text and not arguments and workspace.is_untouched():
        workspace.commit_is_start = True
    for name in MODIFIED.findall(text):
        if (path := workspace.resolve(name)) and not (file := workspace.file(path)).touched and file.followed:
            file.dirty = True


def run(workspace: Workspace, words: list[str], ok: bool | None, shown: str) -> None:
    name, *arguments = subcommand(words)
    given = options.parse(arguments, "bBmco", ("output", "output-directory"))
    if target := given.value("output", "output-directory") or (name == "format-patch" and given.value("o")):
        workspace.distrust(target)
    if "format-patch" in words:
        workspace.ran_programs = True
    if name in LOOKING or (name == "stash" and given.operands[:1] in (["list"], ["show"], ["drop"], ["clear"])):
        return
    if name == "-C" and arguments[1:2] and arguments[1] in LOOKING:
        return
    if name == "add":
        workspace.staged = True
    elif name == "commit":
        workspace.commit_is_start = False
        if "modified by this hook" in shown or "lint-staged" in shown:
            workspace.mark("/", Mark.CHANGED)
    elif name in ("checkout", "switch") and given.has("b", "c") and not given.operands:
        return
    elif (name == "reset" and not given.has("hard", "merge", "keep")) or (
        name == "restore" and given.only("S", "staged") and given.values
    ):
        workspace.commit_is_start = workspace.commit_is_start and (
            name == "restore" or not any(re.search(r"[~^]|^[0-9a-f]{7,}$", w) for w in given.operands)
        )
    elif name == "stash":
        _stash(workspace, given, ok, shown)
    elif name in ("checkout", "restore", "reset") and (paths := _restored(workspace, name, arguments, shown)):
        for path in paths:
            _restore(workspace, path, ok)
    elif name == "clone" and given.operands:
        target = given.operands[-1].rstrip("/").removesuffix(".git")
        target = re.split("[:/]", target)[-1] if ":" in target or len(given.operands) == 1 else target
        workspace.mark_new_folder(target)
    else:
        workspace.commit_is_start = False
        workspace.lose_track()


def _restored(workspace: Workspace, name: str, arguments: list[str], shown: str) -> list[str]:
    """The paths that are put back as they are in the commit. Empty if the command may do anything else."""
    given = options.parse(arguments)
    operands = given.operands[1:] if given.operands[:1] == ["HEAD"] else given.operands
    if not given.only("fq", "hard", "quiet"):
        return []
    if name == "reset":
        return [] if operands else [workspace.root]
    paths = [workspace.resolve(word) or "" for word in operands]
    switches = name == "checkout" and (
        operands[:1] == [word for word in _revisions(workspace, arguments, given) if word != "HEAD"][:1]
        or "Switched to branch" in shown
        or "Note: switching to" in shown
    )
    return paths if all(paths) and not switches else []


def _restore(workspace: Workspace, path: str, ok: bool | None) -> None:
    if not ok:
        workspace.distrust(path)
    elif path in workspace.folders:
        workspace.mark(path, Mark.RESTORED)
    else:
        file = workspace.file(path)
        # Nobody restores a file that they know to be unchanged.
        file.dirty = file.dirty or (not file.touched and file.followed)
        if file.existed is None and workspace.commit_is_start and not workspace.staged:
            file.existed = True
        workspace.restore(file)
        workspace.take_risk()


def _stash(workspace: Workspace, given: options.Options, ok: bool | None, shown: str) -> None:
    action = given.operands[0] if given.operands else "push"
    plain = ok and given.only("mq", "quiet") and len(given.operands) <= 1 and len(workspace.changed) <= MAX_STASHED
    if plain and action in ("push", "save") and "No local changes to save" in shown and "Saved working" not in shown:
        workspace.mark("/", Mark.RESTORED)  # Nothing is pushed, so the next pop brings an older stash.
    elif plain and action in ("push", "save"):
        if workspace.is_untouched():  # Whatever it put away was there at the start.
            workspace.commit_is_start = False
        changed = {path: workspace.file(path).current for path in workspace.changed}
        workspace.mark("/", Mark.RESTORED)
        workspace.stash.append((workspace.changes, changed))
    elif plain and action in ("pop", "apply") and workspace.stash and workspace.stash[-1][0] == workspace.changes:
        _, changed = workspace.stash.pop()
        if not workspace.commit_is_start:
            workspace.mark("/", Mark.CHANGED)
        workspace.repeat_unseen_changes()
        for path in workspace.dirty_paths():
            workspace.file(path).current = Text.unknown()
        for path, text in changed.items():
            file = workspace.file(path)
            file.current, file.followed = text, False
    else:
        workspace.stash.clear()
        workspace.mark("/", Mark.CHANGED)
