"""Two workspaces side by side: the target at repo0, and the reference, read-only, at repo1."""

from terminal_universe.api.documents import Reference, Workspace
from terminal_universe.errors import Rejection
from terminal_universe.sandbox.snapshots import load_index, load_snapshot
from terminal_universe.stages.stage import REFERENCE, TARGET, Result, Stage
from terminal_universe.store.folder import FolderStore

# The project, and what was installed for it, may know it by its old place, so links keep it reachable there.
MOVE = r"""
set -e; shopt -s dotglob nullglob; cd /app
names=(*); aside=$(mktemp -dp /app); chmod 755 "$aside"
(( ! ${#names[@]} )) || mv -t "$aside" -- "${names[@]}"
mkdir -p -- "${1%/*}" "$2"; mv -T -- "$aside" "$1"
for name in "${names[@]}"; do [[ -e $name ]] || ln -s -- "$1/$name" "./$name"; done
"""


async def combine(stage: Stage, target: Workspace, reference: Workspace) -> Result:
    if target.snapshot == reference.snapshot:
        raise Rejection("NoGap", "the target and the reference are the same workspace")
    sandbox = await stage.fresh(target, "1", snapshots=True)
    moved = await sandbox.script(MOVE, TARGET, REFERENCE)
    if moved.exit_code != 0:
        raise Rejection(
            "FilesConflict", f"the project cannot move to {TARGET}: {moved.stderr.decode(errors='replace')}"
        )
    mounted = Reference(environment=reference.environment, snapshot=reference.snapshot)
    pair = target.model_copy(update={"snapshot": await sandbox.snapshot(), "reference": mounted})
    return await stage.result("Completed", "Combined", f"{target.environment} with {reference.environment}", pair)


async def touches_reference(store: FolderStore, snapshot: str | None, initial: str) -> bool:
    """The mount cannot be written, but a folder above it can be renamed and something else put in its place."""
    while snapshot and snapshot != initial:
        layer = await load_snapshot(store, snapshot)
        index = await load_index(store, layer)
        replaced = [*index.deleted, *(entry.path for entry in index.entries if entry.kind != "folder")]
        if any(f"{REFERENCE}/".startswith(f"{path}/") or path.startswith(f"{REFERENCE}/") for path in replaced):
            return True
        snapshot = layer.parent
    return False
