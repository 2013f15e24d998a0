"""The build context of the default workspace image, for a user who has no checkout."""

import shutil
from pathlib import Path

_HERE = Path(__file__).parent


def workspace_context(folder: Path) -> None:
    """Fill `folder` so that `docker build FOLDER` gives the workspace image."""
    # A wheel carries the Dockerfile beside this file. A checkout has it under images/.
    packaged = _HERE / "workspace.Dockerfile"
    dockerfile = packaged if packaged.exists() else _HERE.parents[2] / "images/workspace/Dockerfile"
    script = folder / "operator/terminal_universe/runner/bundle.py"
    script.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(_HERE / "bundle.py", script)
    shutil.copyfile(dockerfile, folder / "Dockerfile")
