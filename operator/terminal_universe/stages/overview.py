"""A list of the project's files, which saves an agent its first turns."""

from terminal_universe.agent.search_tools import NOT_THE_PROJECTS
from terminal_universe.sandbox.protocol import Sandbox

LISTED_FILES = 150
LIST = r"""
skipped=(); for name; do skipped+=(-o -name "$name"); done
find /app -mindepth 1 -type d \( -false "${skipped[@]}" \) -prune -o -type f -printf '%P\0'
"""


def nearest_to_root(paths: list[str], most: int) -> list[str]:
    return sorted(sorted(paths, key=lambda path: (path.count("/"), path))[:most])


async def overview(sandbox: Sandbox) -> dict[str, object]:
    """The values that the `files` prompt takes."""
    listing = await sandbox.script(LIST, *NOT_THE_PROJECTS, max_bytes=16 * 2**20)
    paths = listing.stdout.decode(errors="replace").split("\0")[:-1]
    return {"files": nearest_to_root(paths, LISTED_FILES), "unlisted": max(0, len(paths) - LISTED_FILES)}
