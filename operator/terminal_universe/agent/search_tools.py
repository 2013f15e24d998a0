"""The Glob and Grep tools. The model's text reaches bash only as arguments."""

import re
from typing import Annotated, Literal

from pydantic import Field

from terminal_universe.agent.file_tools import resolve
from terminal_universe.agent.tools import Arguments, Tool, ToolError, shorten
from terminal_universe.sandbox.protocol import WORKSPACE, Sandbox

SHOWN_PATHS = 200
MOST_PATTERNS = 64
BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")

NOT_THE_PROJECTS = (".git", ".venv", "venv", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".tox")
"""Folders that would flood a search. They are searched only if the path or the pattern names them."""

# With IFS empty, an unquoted variable is matched against file names and nothing else.
MATCHES = rf"""
shopt -s globstar nullglob dotglob; IFS=; export LC_COLLATE=C
skipped='/({"|".join(map(re.escape, NOT_THE_PROJECTS))})/'
matches() {{
  local pattern file
  for pattern; do for file in $pattern; do
    [[ -f $file && ( ! /$file =~ $skipped || /$pattern =~ $skipped ) ]] || continue
    [[ $file == /* ]] || file=${{PWD%/}}/${{file#./}}
    printf '%s\0' "$file"
  done; done
}}
"""
GLOB = MATCHES + r"""cd -- "$1" || exit 2; shift; matches "$@" | sort -zu | tr '\0' '\n'"""
GREP = (
    MATCHES
    + r"""
path=$1 flags=$2 context=$3 pattern=$4; shift 4
[[ -e $path ]] || { echo "$path: No such file or directory" >&2; exit 2; }
grep -P -e "$pattern" </dev/null; (( $? < 2 )) || exit 2
files() { if [[ -d $path ]]; then cd -- "$path" && matches "$@" | sort -zu; else printf '%s\0' "$path"; fi; }
files "$@" | LC_ALL=C.UTF-8 xargs -0r grep -sHIP "$flags" ${context:+-C "$context"} -e "$pattern" --
exit 0
"""
)


class Glob(Arguments):
    """List the files whose paths match a pattern, such as `**/*.py` or `src/*.{c,h}`. Like Grep, it passes over
    folders such as .venv and node_modules unless you name them."""

    pattern: str
    path: str = WORKSPACE
    """The folder to match in."""


class Grep(Arguments):
    """Search the content of files with a Perl-compatible regular expression."""

    pattern: str
    path: str = WORKSPACE
    """A file, or a folder to search below."""
    glob: str | None = None
    """Search only files that match, such as `*.py`."""
    output_mode: Literal["content", "files_with_matches", "count"] = "files_with_matches"
    """`content` shows the matching lines, with their numbers."""
    ignore_case: bool = Field(False, alias="-i")
    context: Annotated[int, Field(ge=0, le=100)] = Field(0, alias="-C")
    """Lines to show around each match."""
    head_limit: Annotated[int, Field(ge=1)] = 250
    """How many lines of results to show."""


def expand_braces(pattern: str) -> list[str]:
    pending, patterns = [pattern], list[str]()
    while pending:
        if len(pending) + len(patterns) > MOST_PATTERNS:
            raise ToolError(f"the pattern has more than {MOST_PATTERNS} alternatives")
        pattern = pending.pop()
        if group := BRACES.search(pattern):
            pending += [pattern[: group.start()] + word + pattern[group.end() :] for word in group[1].split(",")]
        else:
            patterns.append(pattern)
    return patterns


async def _search(sandbox: Sandbox, script: str, arguments: list[str], once: str) -> list[str]:
    if any("\0" in argument for argument in arguments):
        raise ToolError("a pattern cannot hold a NUL character")
    result = await sandbox.script(script, *arguments, timeout_seconds=60, once=once)
    if result.exit_code is None:
        raise ToolError("the search took too long. Narrow it.")
    if result.exit_code and not result.truncated:
        raise ToolError(result.stderr.decode(errors="replace").strip())
    return [line for line in result.stdout.decode(errors="replace").split("\n") if line]


def _listing(lines: list[str], limit: int) -> str:
    more = [f"[{len(lines) - limit} more are not shown]"] if len(lines) > limit else []
    return shorten("\n".join([*lines[:limit], *more])) or "[Nothing found]"


def glob_tool(sandbox: Sandbox) -> Tool[Glob]:
    async def run(call: Glob, once: str) -> str:
        return _listing(
            await _search(sandbox, GLOB, [resolve(call.path), *expand_braces(call.pattern)], once), SHOWN_PATHS
        )

    return Tool(Glob, run)


def grep_tool(sandbox: Sandbox) -> Tool[Grep]:
    async def run(call: Grep, once: str) -> str:
        flags = {"content": "-n", "files_with_matches": "-l", "count": "-c"}[call.output_mode] + "i" * call.ignore_case
        glob = call.glob or "*"
        globs = expand_braces(glob if "/" in glob else f"**/{glob}")
        lines = await _search(
            sandbox, GREP, [resolve(call.path), flags, str(call.context or ""), call.pattern, *globs], once
        )
        if call.output_mode == "count":
            lines = [line for line in lines if not line.endswith(":0")]
        return _listing(lines, call.head_limit)

    return Tool(Grep, run)
