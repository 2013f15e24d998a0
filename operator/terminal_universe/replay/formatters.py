"""Tools that rewrite sources in place: formatters, linters that mend, and the tasks that are named after them."""

import re

from terminal_universe.replay import names
from terminal_universe.replay.names import word_set
from terminal_universe.replay.workspace import Mark, Workspace

FORMATTERS = word_set(
    "black isort autopep8 yapf autoflake pyupgrade 2to3 rustfmt pre-commit pre_commit dos2unix unix2dos docformatter "
    "darker mdformat stylua scalafmt astyle phpcbf php-cs-fixer swiftformat"
)
SWITCHES = {
    **dict.fromkeys(("prettier", "gofmt", "gofumpt", "goimports", "shfmt"), "w"),
    **dict.fromkeys(("clang-format", "cmake-format", "ocamlformat", "google-java-format", "swift-format"), "i"),
    **dict.fromkeys(("jest", "vitest", "npm", "pnpm", "yarn"), "u"),
    "codespell": "w",
    "rubocop": "aAx",
    "ktlint": "F",
}
"""The letters of the options that make a tool write."""
RUNNERS = word_set("make just task rake npm pnpm yarn bun composer tox nox hatch pdm invoke mvn mvnw gradle gradlew")
MENDING = re.compile(
    r"--(?:fix|write|in-place|apply|auto-?correct|update-?[sS]napshots?|snapshot-update)\b.*"
    r"|(?:[\w-]+:)?(?:fmt|format|fix|generate|codegen|tidy|apply)"
)
MENDING_TASK = re.compile(
    r"(?<![a-z])(?:fmt|(?:re|auto)?(?:format|fix)(?:up|ting)?|style|pretty|prettier|black|isort|tidy|spotless|generate"
    r"|codegen|regen|pre-?commit)(?![a-z])"
)
DRY = word_set("--check --diff --check-only --dry-run --version --help")
SETTINGS = word_set("toml cfg ini yaml yml json")


def mends(name: str, arguments: list[str]) -> bool:
    if name in FORMATTERS or any(map(MENDING.fullmatch, arguments)):
        return True
    letters = SWITCHES.get(name.rstrip("-0123456789"), "w" if "fmt" in name else "")
    if letters and any(re.fullmatch(f"-[a-zA-Z]?[{letters}][a-zA-Z]?", word) for word in arguments):
        return True
    if name not in RUNNERS or not {"install", "add", "test"}.isdisjoint(arguments[:1]):
        return False
    tasks = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return any(MENDING_TASK.search(word) and not re.search(r"(?i)check|test|^--|[/=.]", word) for word in tasks)


def run(workspace: Workspace, name: str, operands: list[str]) -> None:
    """Unless it was given files and nothing else, it may have rewritten any."""
    given = [word for word in operands if word != "check" and not word.isdecimal() and not MENDING.fullmatch(word)]
    named = [word for word in given if names.looks_like_a_file(word) and not re.search(r"[*?{]", word)]
    for word in named:
        workspace.distrust(word)
    if any("gen" in word for word in operands if word not in named):
        workspace.lose_track()
    elif name in RUNNERS or named != given or all(names.ending(word) in SETTINGS for word in named):
        workspace.mark("/", Mark.CHANGED)
