"""The real repository in place of a replayed workspace, and the guard that keeps completion from changing it."""

import asyncio
import os
import stat
from pathlib import PurePosixPath

from terminal_universe.api.documents import Workspace
from terminal_universe.api.seed import Seed
from terminal_universe.config.settings import RepositorySettings
from terminal_universe.sandbox.protocol import WORKSPACE
from terminal_universe.sandbox.snapshots import changed_files, load_index, load_snapshot
from terminal_universe.seeds.archives import File, unpack
from terminal_universe.seeds.checkout import check_out, named_commit
from terminal_universe.seeds.git import open_repository
from terminal_universe.seeds.repositories import covering
from terminal_universe.stages.stage import Result, Stage
from terminal_universe.store.folder import FolderStore


async def take_checkout(stage: Stage, seed: Seed, mapping: RepositorySettings) -> Result:
    limits, access = stage.settings.limits, covering(stage.settings.repositories, mapping.url)
    repository = await open_repository(mapping.url, access, named_commit(seed, mapping), limits.repository_bytes)
    checkout, archive = await stage.services.workers.run(check_out, repository, mapping, seed, limits)
    await stage.store.put_blob(archive)
    return await stage.result("Completed", "CheckedOut", f"{checkout.files} files of {checkout.commit[:10]}", checkout)


async def checked_out(store: FolderStore, workspace: Workspace) -> dict[str, File]:
    """By path below the workspace. Empty if it has no checkout."""
    if not workspace.checkout:
        return {}
    return await asyncio.to_thread(unpack, await store.get_blob(workspace.checkout.archive))


async def altered(store: FolderStore, files: dict[str, File], snapshot: str) -> list[str]:
    """Those of the checkout's paths that this one layer changes."""
    real = {f"{WORKSPACE}/{path}": file for path, file in files.items()}
    folders = {str(folder) for path in real for folder in PurePosixPath(path).parents}
    index = await load_index(store, await load_snapshot(store, snapshot))
    written = {entry.path for entry in index.entries}
    found = {path for path in index.deleted if path in folders or (path in real and path not in written)}
    for entry in index.entries:
        if file := real.get(entry.path):
            link = stat.S_ISLNK(file.mode) and entry.kind == "symlink" and os.fsencode(entry.target) == file.data
            plain = entry.kind in ("file", "hardlink") and stat.S_IFREG | entry.mode == file.mode
            found |= set() if link or plain else {entry.path}
        elif entry.path in folders and entry.kind in ("file", "hardlink", "symlink"):
            found.add(entry.path)
    largest = max((len(file.data) for file in files.values()), default=0)
    async for path, content in changed_files(store, snapshot, max_bytes=largest):
        if path in real and content != real[path].data:
            found.add(path)
    return sorted(found)
