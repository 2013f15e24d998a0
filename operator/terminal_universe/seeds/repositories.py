"""Which repository stands for a trajectory's folder. Only the settings can open the way to one."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from terminal_universe.api.environment import RepositorySource
from terminal_universe.config.settings import RepositorySettings
from terminal_universe.errors import SetupError


def mapped(entries: Sequence[RepositorySettings], root: str) -> RepositorySettings | None:
    """The entry with the innermost directory that holds the root."""
    holding = [entry for entry in entries if entry.directory and PurePosixPath(root).is_relative_to(entry.directory)]
    return max(holding, key=lambda entry: len(entry.directory), default=None)


def covering(entries: Sequence[RepositorySettings], url: str) -> RepositorySettings | None:
    """Of the entries that name the URL or a prefix of it, the closest one that has a credential, or else any."""

    def covers(allowed: str) -> bool:
        named = allowed.removesuffix(".git") == url.removesuffix(".git")
        return named or (allowed.endswith("/") and url.startswith(allowed))

    found = [entry for entry in entries if covers(entry.url)]
    return max(found, key=lambda entry: (bool(entry.token_env), len(entry.url)), default=None)


def allowed(entries: Sequence[RepositorySettings], source: RepositorySource) -> RepositorySettings:
    if not covering(entries, source.url):
        raise SetupError("RepositoryNotAllowed", f"{source.url} is not among the `repositories` of the settings")
    return RepositorySettings(url=source.url, directory=source.directory or "", commit=source.commit or "")
