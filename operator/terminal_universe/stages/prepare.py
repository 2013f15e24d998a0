"""Lay a seed's files in a sandbox, and make the first snapshot."""

import re
import shlex

from terminal_universe.api.documents import Checkout, Workspace
from terminal_universe.api.environment import EnvironmentSpec
from terminal_universe.api.seed import Seed
from terminal_universe.errors import Rejection, SetupError
from terminal_universe.redaction.text import redact
from terminal_universe.sandbox.protocol import WORKSPACE, Sandbox
from terminal_universe.seeds.archives import LEFT_OUT, File, laid_file, pack
from terminal_universe.stages.stage import Result, Stage

SCRIPT_SECONDS = 3600

# The link keeps paths in the project's own files working. It never displaces anything of the image's.
UNPACK = """
tar -x --no-same-owner || exit
[[ $1 == /app || $1 == /app/* || $1 == /.tu* || -e $1 ]] || { mkdir -p -- "${1%/*}/" && ln -s /app "$1"; } || true
"""
TIDY = rf"find /app \( -name {' -o -name '.join(LEFT_OUT)} \) -prune -exec rm -rf -- {{}} +"


def laid_files(seed: Seed) -> dict[str, File]:
    """A file known only to exist is left out: an empty one in its place would be wrong."""
    return {
        path: laid_file(file)
        for path, file in seed.files.items()
        if (file.spans or file.complete) and set(LEFT_OUT).isdisjoint(path.split("/"))
    }


def move_root(text: str, root: str) -> str:
    if not root.startswith("/") or root == "/":
        return text
    return re.sub(rf"(?<![\w./~-]){re.escape(root)}(?![\w-]|\.\w)", WORKSPACE, text)


async def prepare(
    stage: Stage, spec: EnvironmentSpec, seed_digest: str, other_runs: list[str], checkout: Checkout | None
) -> Result:
    seed = await stage.store.load(Seed, seed_digest)
    sandbox_spec = stage.sandbox_spec("1", spec.image or "", spec.resources, network=bool(spec.setup), snapshots=True)
    sandbox = await stage.start_sandbox(sandbox_spec)
    files = laid_files(seed)
    archive = await stage.store.get_blob(checkout.archive) if checkout else pack(files)
    old_root = seed.root if seed.root.startswith("/") else WORKSPACE
    unpacked = await sandbox.script(UNPACK, old_root, stdin=archive, timeout_seconds=SCRIPT_SECONDS)
    if unpacked.exit_code != 0:
        raise Rejection("FilesConflict", f"the files cannot be laid out: {unpacked.stderr.decode(errors='replace')}")
    if spec.setup:
        await run_script(sandbox, spec.setup, "setup")
        await sandbox.script(TIDY)
    workspace = Workspace(
        environment=stage.owner.name,
        seed=seed_digest,
        snapshot=await sandbox.snapshot(),
        image=sandbox.image,
        resources=spec.resources,
        requests=[move_root(request, seed.root) for request in seed.requests],
        setup=[spec.setup] if spec.setup else [],
        other_runs=other_runs,
        checkout=checkout,
    )
    count = checkout.files if checkout else len(files)
    return await stage.result("Completed", "Prepared", f"{count} files in {WORKSPACE}", workspace)


def refuse_secrets(code: str, name: str) -> None:
    """A user's code would reach the snapshot and so a model, and with a placeholder it would do something else."""
    pairs = zip(code.split("\n"), redact(code).split("\n"), strict=False)
    if line := next((number for number, (text, clean) in enumerate(pairs, 1) if text != clean), None):
        advice = "A mirror's or a proxy's credentials belong in the setting sandbox.network."
        raise Rejection("HoldsSecret", f"line {line} of the {name} holds what looks like a secret. {advice}")


async def run_script(sandbox: Sandbox, script: str, name: str) -> None:
    """A user's script. Its failure is not final, since a download may work next time."""
    refuse_secrets(script, f"{name} script")
    result = await sandbox.run(f"bash -ec {shlex.quote(script)}", timeout_seconds=SCRIPT_SECONDS)
    if result.exit_code != 0:
        how = f"ran for over {SCRIPT_SECONDS} s" if result.exit_code is None else f"exited with {result.exit_code}"
        tail = redact(result.output.decode(errors="replace"))[-700:]
        raise SetupError(f"{name.title()}Failed", f"the {name} script {how}: {tail}")
