"""Programs whose work replay cannot follow: which files each may have written."""

import re
from functools import lru_cache
from itertools import pairwise

from terminal_universe.replay import names
from terminal_universe.replay.names import word_set
from terminal_universe.replay.workspace import Mark, Workspace
from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.words import Words

INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|node|ruby|perl|php|bash|sh|zsh|source|\.|Rscript|lua|tsx|ts-node|deno|bun"
)
CHECKERS = word_set(
    "pytest py.test unittest nosetests tox nox coverage flake8 pylint pyflakes pycodestyle mypy pyright py_compile "
    "compileall doctest pip pip3 conda apt apt-get dpkg gcc g++ cc clang javac java rustc tsc jest vitest mocha ctest "
    "make cmake ninja mvn mvnw gradle gradlew cargo go npm pnpm yarn uv poetry cython cobc pdflatex json.tool timeit "
    "pdb venv django django-admin ruff eslint sqlfluff curl docker"
)
"""They build, test or install. They make files, but leave sources alone unless they are asked to mend them."""
FORMATTERS = word_set("black isort autopep8 yapf autoflake pyupgrade 2to3 rustfmt pre-commit dos2unix unix2dos")
MENDING = re.compile(
    r"--(?:fix|write|in-place|apply|update-?[sS]napshots?|snapshot-update)\b.*|(?:[\w-]+:)?(?:fmt|format|fix|generate|codegen|tidy|apply)"
)
MAKING = re.compile(r"start(?:project|app)|init|new|create(?:-[\w-]+)?(?:@.*)?|.*quickstart|.*apidoc|makemigrations")
CHECKING_SCRIPT = re.compile(
    r"(?i)test|repro|check|bench|verif|valid|debug|lint|demo|example|^(?:setup|manage|main|app|__main__)\.|^activate$|^configure$|conda\.sh|rc$|^env\b"
)
# Each expression is tried only if the word before it is there, which is much quicker than one search for all.
WRITES = [
    (word, re.compile(expression))
    for word, expression in (
        ("open", r"""open\s*\([^\n]{0,200}?['"](?:[wax][bt+]{0,2}|r[bt]?\+b?)['"]"""),
        (".write", r"\.write(?:_text|_bytes|to)\("),
        ("inplace", r"inplace\s*=\s*(?:True|1)"),
        ("shutil.", r"shutil\.(?:copy|move)"),
        ("os.", r"os\.(?:rename|replace|symlink|link|system)\("),
        (".rename(", ""),
        (".touch(", ""),
        (".to_", r"\.to_(?:csv|json)\("),
        (".save", r"\.save\w*\([^)]"),
        ("File", r"(?:write|append|copy)File|File\.write"),
        ("file_", r"file_(?:put_contents|editor)"),
        ("_file", r"(?:edit|create|append)_file"),
        ("insert_content", ""),
        ("%%writefile", ""),
        ("patch", r"apply_patch|\bpatch\W{1,4}-p"),
        ("sed", r"sed(?<!\wsed)\b[^\n]{0,20}-\w*i"),
        ("perl", r"perl\b[^\n]{0,20}-\w*i"),
        ("git", r"git\W{1,4}(?:apply|checkout|stash|reset|restore)"),
        ("subprocess", r"(?:run|call|Popen)\([^\n]{0,200}(?:>|\b(?:cp|mv|tee)\b)"),
    )
]
WRITE_WORDS = Words(*(word for word, _ in WRITES), overlapping=True)
SHELL_WRITES = re.compile(r"(?<![2&=-])>(?!&|\s*/dev/null)|\b(?:cp|mv|tee|touch|patch|ln|install)\s")
ROAMS = re.compile(
    r"os\.walk|glob\(|listdir|iterdir|scandir|readdir|find(?<!\wfind)\s+\S+\s+-|\*\.\w|getsourcefile|getfile\("
    r"|git(?<!\wgit)\W{1,4}(?:apply|checkout|stash|reset|restore)|\.(?<=\w\.)__file__"
)
SPACED_NAME = re.compile(r"""['"]([\w./ +-]{1,200}\.\w{1,10})['"]""")
FILE_NAME = re.compile(r"""(?<![\w.+-])[\w.+-]{1,100}\.\w{1,10}(?![\w(.])|(?<=['"/])[\w.+-]{1,100}(?=['"])""")


def _words_that_may_name(source: str) -> str:
    return " ".join([word for word in set(source.split()) if "." in word or '"' in word or "'" in word])


@lru_cache(maxsize=8)
def _targets(source: str, is_shell: bool) -> tuple[frozenset[str], bool] | None:
    """The names in a program that writes, and whether it also looks for files. None if it does not write."""
    hinted = {index for index, _, _ in WRITE_WORDS.found_in(source)}
    writes = any(WRITES[index][1].search(source) for index in hinted)
    if not writes and not (is_shell and SHELL_WRITES.search(source)):
        return None
    words = re.findall(r"[\w.+-]+", source) if is_shell else FILE_NAME.findall(_words_that_may_name(source))
    words += [quoted.rpartition("/")[2] for quoted in SPACED_NAME.findall(source)]
    temporary = any(word in source for word in ("tempfile", "mkdtemp", "mktemp"))
    return frozenset(words), not temporary and bool(ROAMS.search(source))


def run_source(workspace: Workspace, source: str, arguments: str = "", *, is_shell: bool = False) -> None:
    """A program that writes at all may have written any file that it names."""
    workspace.ran_programs = True
    workspace.take_risk()
    if targets := _targets(source, is_shell):
        named, roams = targets
        if roams or UNKNOWN in arguments or "*" in arguments:
            workspace.mark("/", Mark.CHANGED)
        for name in named.union(re.findall(r"[\w.+-]+", arguments)):
            workspace.mark(name, Mark.REPLACED)


def run(workspace: Workspace, words: list[str], stdin: str | None) -> None:
    """`stdin` is the text fed to the program, if there was any."""
    workspace.ran_programs = True
    workspace.take_risk()
    name, arguments = words[0].rpartition("/")[2], words[1:]
    if INTERPRETER.fullmatch(name):
        _interpret(workspace, name, arguments, stdin)
    elif "/" in words[0] and name not in CHECKERS and workspace.is_inside(workspace.resolve(words[0]) or ""):
        _run_script(workspace, words[0], arguments, is_shell=not name.endswith(".py"))
    else:
        _run_tool(workspace, name, arguments)


def _interpret(workspace: Workspace, name: str, arguments: list[str], stdin: str | None) -> None:
    is_shell = name in ("bash", "sh", "zsh", "source", ".")
    if name in ("perl", "ruby") and any(re.match(r"-\w*i", word) for word in arguments):
        for word in arguments[1:]:
            if not word.startswith("-") and (names.looks_like_a_file(word) or not re.search(r"[\s;]|^s\W", word)):
                workspace.distrust(word)
        return
    for at, word in enumerate(arguments):
        rest = arguments[at + 1 :]
        if word == "-m" and rest:
            _run_tool(workspace, rest[0], rest[1:])
        elif (word in ("-c", "-lc") or (word == "-e" and not is_shell)) and rest:
            run_source(workspace, rest[0], " ".join(rest[1:]), is_shell=is_shell)
        elif word == "-":
            break
        elif word.startswith("-") or arguments[at - 1 : at] in (["-W"], ["-X"]):
            continue
        else:
            _run_script(workspace, word, rest, is_shell=is_shell)
        return
    if stdin == UNKNOWN:
        workspace.mark("/", Mark.CHANGED)
    elif stdin:
        run_source(workspace, stdin, " ".join(arguments), is_shell=is_shell)


def _run_script(workspace: Workspace, word: str, arguments: list[str], *, is_shell: bool) -> None:
    path = workspace.resolve(word)
    file = workspace.file(path) if path and workspace.knows(path) else None
    whole = file.current.whole() if file and file.current else None
    if file and file.wrote and (whole is None or not file.existed):
        source = "\n".join(file.wrote) if whole is None else whole
        run_source(workspace, source, " ".join(arguments), is_shell=is_shell and "python" not in source[:40])
    elif CHECKING_SCRIPT.search(word.rpartition("/")[2]) or (
        file and file.touched and not names.looks_like_source(word)
    ):
        _run_tool(workspace, "make", arguments)
    elif whole is not None:
        run_source(workspace, whole, " ".join(arguments), is_shell=is_shell and "python" not in whole[:40])
    else:
        workspace.mark("/", Mark.CHANGED)


def _run_tool(workspace: Workspace, name: str, arguments: list[str]) -> None:
    operands = [word for word in arguments if not word.startswith("-")]
    dry = any(word in ("--check", "--diff", "--check-only", "--dry-run", "--version", "--help") for word in arguments)
    mends = name in FORMATTERS or any(map(MENDING.fullmatch, arguments)) or ("-w" in arguments and "fmt" in name)
    if mends and not dry:
        named = [word for word in operands if names.looks_like_a_file(word)]
        for word in named:
            workspace.distrust(word)
        if not named or any("/" in word or word == "." for word in operands if word not in named):
            workspace.mark("/", Mark.CHANGED)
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
    elif name in ("npm", "pnpm", "yarn", "uv", "poetry", "cargo", "go") and {
        "install",
        "i",
        "add",
        "remove",
        "get",
        "update",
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
    for option, value in pairwise(arguments):
        if option in ("-o", "-O", "--output", "--out", "--outdir", "--output-dir") and "=" not in value:
            workspace.distrust(value)
