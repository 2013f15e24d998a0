"""Programs whose work replay cannot follow: which files each may have written."""

import re
from collections.abc import Iterator
from itertools import pairwise

from terminal_universe.replay import formatters, names, scripts
from terminal_universe.replay.names import word_set
from terminal_universe.replay.workspace import File, Mark, Workspace
from terminal_universe.trajectories.bash import UNKNOWN

INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|node|ruby|perl|php|bash|sh|dash|zsh|source|\.|Rscript|lua|tsx|ts-node|deno|bun"
)
CHECKERS = word_set(
    "pytest py.test unittest nosetests tox nox coverage flake8 pylint pyflakes pycodestyle mypy pyright py_compile "
    "compileall doctest pip pip3 conda apt apt-get dpkg gcc g++ cc clang javac java rustc tsc jest vitest mocha ctest "
    "make cmake ninja mvn mvnw gradle gradlew cargo go npm pnpm yarn uv poetry cython cobc pdflatex json.tool timeit "
    "pdb venv django django-admin ruff eslint sqlfluff curl docker"
)
"""They build, test or install. They make files, but leave sources alone unless they are asked to mend them."""
MAKING = re.compile(r"start(?:project|app)|init|new|create(?:-[\w-]+)?(?:@.*)?|.*quickstart|.*apidoc|makemigrations")
CHECKING_SCRIPT = re.compile(
    r"(?i)test|repro|check|bench|verif|valid|debug|lint|demo|example|^(?:setup|manage|main|app|__main__)\.|^activate$|^configure$|conda\.sh|rc$|^env\b"
)
CHANGING_SCRIPT = re.compile(r"(?i)(?:fix|update|(?:re)?gen|format|fmt|patch|apply|migrate|rewrite|create|sync|bump)")
OUTPUT_OPTIONS = word_set("-o -O --output --out --outdir --output-dir --outfile --output-file of")
PACKED = word_set("gz bz2 xz zst")
MAX_SCRIPTS = 20
"""One command is followed into so many scripts, which may run one another without end."""


def run_source(workspace: Workspace, source: str, arguments: str = "", *, is_shell: bool = False) -> None:
    """The agent's own scripts that this one imports or starts count as run too."""
    workspace.ran_programs = True
    workspace.take_risk()
    sources, seen = [(source, is_shell)], set[str]()
    for text, in_shell in sources:
        if writes := scripts.writes(text, in_shell):
            if writes.anywhere or UNKNOWN in arguments or "*" in arguments:
                workspace.lose_track()
            for name in writes.names.union(re.findall(r"[\w.+-]+", arguments)):
                workspace.mark(name, Mark.REPLACED)
        if not in_shell and "git" in text and re.search(r"git\W{1,4}(?:add|commit)\b", text):
            workspace.commit_is_start = False
        for name in sorted(_own_scripts_in(workspace, text) - seen) if workspace.made else ():
            seen.add(name)
            sources.append((_known_source(workspace.made[name])[0], name.endswith(".sh")))
        if len(seen) > MAX_SCRIPTS:
            workspace.lose_track()
            return


def _own_scripts_in(workspace: Workspace, source: str) -> set[str]:
    """The first test is a short cut: most sources name none."""
    if len(workspace.made) <= MAX_SCRIPTS and not any(name.partition(".")[0] in source for name in workspace.made):
        return set()
    return workspace.made.keys() & scripts.others_run(source)


def run(workspace: Workspace, words: list[str], stdin: str | None) -> Iterator[str]:
    """Yields the shell scripts that the program runs. `stdin` is the text fed to it, if there was any."""
    workspace.ran_programs = True
    workspace.take_risk()
    name, arguments = words[0].rpartition("/")[2], words[1:]
    if INTERPRETER.fullmatch(name):
        yield from _interpret(workspace, name, arguments, stdin)
    elif name not in CHECKERS and (
        name in workspace.made
        or name.endswith((".sh", ".py"))
        or ("/" in words[0] and workspace.is_inside(workspace.resolve(words[0]) or ""))
    ):
        yield from _run_script(workspace, words[0], arguments, is_shell=names.ending(name) in ("", "sh", "bash"))
    else:
        _run_tool(workspace, name, arguments)


def _interpret(workspace: Workspace, name: str, arguments: list[str], stdin: str | None) -> Iterator[str]:
    is_shell = name in ("bash", "sh", "dash", "zsh", "source", ".")
    if name in ("perl", "ruby") and any(re.match(r"-\w*i", word) for word in arguments):
        for word in arguments[1:]:
            if not word.startswith("-") and (names.looks_like_a_file(word) or not re.search(r"[\s;]|^s\W", word)):
                workspace.distrust(word)
        return
    inline = r"-[a-z]*c" if is_shell else r"-[a-zA-Z]{0,3}[ceE]|--eval"
    for at, word in enumerate(arguments):
        rest = arguments[at + 1 :]
        if word == "-m" and rest:
            if (script := rest[0].rpartition(".")[2] + ".py") in workspace.made:
                run_source(workspace, _known_source(workspace.made[script])[0], " ".join(rest[1:]))
            _run_tool(workspace, rest[0], rest[1:])
        elif rest and re.fullmatch(inline, word):
            yield from _run_text(workspace, rest[0], rest[1:], is_shell=is_shell)
        elif word == "-":
            break
        elif word.startswith("-") or arguments[at - 1 : at] in (["-W"], ["-X"]) or word == "pipefail":
            continue
        else:
            yield from _run_script(workspace, word, rest, is_shell=is_shell)
        return
    if stdin == UNKNOWN:
        workspace.lose_track()
    elif stdin:
        yield from _run_text(workspace, stdin, arguments, is_shell=is_shell)


def _run_text(workspace: Workspace, source: str, arguments: list[str], *, is_shell: bool) -> Iterator[str]:
    is_shell = is_shell and not re.match(r"#!.*(?:python|node|perl|ruby)", source)
    run_source(workspace, source, " ".join(arguments), is_shell=is_shell)
    if is_shell:
        yield source


def _known_source(file: File) -> tuple[str, bool]:
    """All that is known of a script, and whether that can be taken for the whole."""
    text = file.current
    if text and (whole := text.whole()) is not None:
        return whole, True
    runs = [*text.runs(), *(run for run, _, _ in (text.sheet.unplaced if text.sheet else ()))] if text else []
    return "\n".join([*(line for run in runs for line in run.lines), *file.wrote]), bool(file.wrote)


def _run_script(workspace: Workspace, word: str, arguments: list[str], *, is_shell: bool) -> Iterator[str]:
    path, name = workspace.resolve(word), word.rpartition("/")[2]
    file = workspace.file(path) if path and workspace.knows(path) else workspace.made.get(name)
    source, whole = _known_source(file) if file else ("", False)
    if source:
        yield from _run_text(workspace, source, arguments, is_shell=is_shell)
    if whole and file and file.wrote and not file.existed:
        return
    if (CHECKING_SCRIPT.search(name) and not CHANGING_SCRIPT.match(name)) or (
        file and file.touched and not names.looks_like_source(word)
    ):
        _run_tool(workspace, "cc", arguments)
    elif not whole:
        workspace.lose_track()


def _run_tool(workspace: Workspace, name: str, arguments: list[str]) -> None:
    operands = [word for word in arguments if not word.startswith("-")]
    dry = not formatters.DRY.isdisjoint(arguments)
    if not dry and formatters.mends(name, arguments):
        formatters.run(workspace, name, operands)
    elif any(map(MAKING.fullmatch, [name, *operands[:2]])):
        targets = [word for word in operands if not MAKING.fullmatch(word)]
        for word in targets:
            workspace.mark_new_folder(word)
        if not targets:
            workspace.mark(workspace.cwd or "/", Mark.REPLACED)
    elif name not in CHECKERS and not dry:
        for word in operands:
            if names.looks_like_a_file(word) or (
                workspace.resolve(word) not in workspace.folders and re.fullmatch(r"[\w./-]+", word)
            ):
                workspace.distrust(word)
            if names.ending(word) in PACKED:
                workspace.distrust(word.rpartition(".")[0])
    elif name in ("npm", "pnpm", "yarn", "uv", "poetry", "cargo", "go") and {
        "install",
        "i",
        "add",
        "remove",
        "get",
        "update",
        "version",
    } & {*operands[:1]}:
        for manifest in ("package.json", "pyproject.toml", "Cargo.toml", "go.mod") if operands[1:] else ():
            workspace.mark(manifest, Mark.CHANGED)
        for lock in (
            "package-lock.json",
            "pnpm-lock.yaml",
            "yarn.lock",
            "uv.lock",
            "poetry.lock",
            "Cargo.lock",
            "go.sum",
        ):
            workspace.mark(lock, Mark.REPLACED)
    for word, following in pairwise([*arguments, ""]):
        option, joined, value = word.partition("=")
        if option in OUTPUT_OPTIONS and (value := value if joined else following) and "=" not in value:
            workspace.distrust(value)
