"""From what is named on the command line to resources, for `tu run` and `tu submit` alike."""

import hashlib
import os
from argparse import Namespace
from pathlib import Path

from pydantic import ValidationError

from terminal_universe.api.environment import EnvironmentSpec, Source, TrajectorySource
from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import GROUP, AnyResource, Metadata, Ref
from terminal_universe.api.synthesis_task import Pairing, RolloutPlan, SynthesisTask, SynthesisTaskSpec, TaskPlan
from terminal_universe.api.validation import explain
from terminal_universe.cli.manifests import SUFFIXES, read_manifest
from terminal_universe.cli.progress import Progress
from terminal_universe.config.settings import RepositorySettings
from terminal_universe.errors import Rejection, SetupError

BATCH_LABEL = f"{GROUP}/batch"
PLACEHOLDER = Source(trajectories=[TrajectorySource(inline="{}")])


def template(arguments: Namespace) -> EnvironmentSpec:
    """The spec that the options ask for, still without its source."""
    tasks = [
        {"mode": mode, "verify": arguments.verifier or mode != "Intent", "rollouts": {"attempts": arguments.attempts}}
        for mode in arguments.mode or ("Intent", "SingleWorkspace")
        if mode != "CrossWorkspace"
    ]
    options = {
        "image": arguments.image,
        "setup": _script(arguments.setup) if arguments.setup else None,
        "completion": arguments.completion,
        "seedFilter": {"minFiles": arguments.min_files, "minLines": arguments.min_lines},
    }
    try:
        RolloutPlan(attempts=arguments.attempts)  # some modes make their task later
        return EnvironmentSpec.model_validate({"source": PLACEHOLDER, "tasks": tasks} | options)
    except ValidationError as error:
        raise SetupError("InvalidOptions", explain(error)) from error


def recovered_plan(arguments: Namespace, *, models: bool = True) -> TaskPlan | None:
    """The task to add, unasked, for a trajectory whose agent wrote tests."""
    if arguments.mode and (models or "Recovered" in arguments.mode):
        return None
    return TaskPlan(mode="Recovered", rollouts=RolloutPlan(attempts=arguments.attempts))


def _script(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SetupError("InvalidOptions", f"--setup {path}: {getattr(error, 'strerror', error)}") from error


def repositories(arguments: Namespace) -> list[RepositorySettings]:
    return [_repository(text) for text in arguments.repository or ()]


def _repository(text: str) -> RepositorySettings:
    """No error repeats the text, which may hold a password."""
    directory, _, place = text.partition("=")
    url, _, commit = place.partition("#")
    if not directory or not url:
        raise SetupError("InvalidOptions", "--repository takes DIR=URL or DIR=PATH")
    if (path := Path(url).expanduser()).exists():
        url = str(path.resolve())
    elif ":" not in url:
        raise SetupError("InvalidOptions", f"--repository: there is no folder {url}")
    try:
        folder = os.path.normpath(Path(directory).expanduser().absolute())
        return RepositorySettings(url=url.rstrip("/"), directory=folder, commit=commit)
    except ValidationError as error:
        raise SetupError("InvalidOptions", f"--repository: {explain(error)}") from None


def pairing_task(arguments: Namespace, namespace: str) -> SynthesisTask | None:
    """Pairs are found over all the Environments that one command made, so it takes a task of its own."""
    if "CrossWorkspace" not in (arguments.mode or ()):
        return None
    labels = batch_labels(arguments)
    rollouts = RolloutPlan(attempts=arguments.attempts)
    spec = SynthesisTaskSpec(mode="CrossWorkspace", pairing=Pairing(match_labels=labels), rollouts=rollouts)
    return SynthesisTask(metadata=Metadata(name=f"cross-{labels[BATCH_LABEL]}", namespace=namespace), spec=spec)


def batch_labels(arguments: Namespace) -> dict[str, str]:
    paths = sorted(path if "://" in path else str(Path(path).resolve()) for path in arguments.paths)
    return {BATCH_LABEL: hashlib.sha256(ascii(paths).encode()).hexdigest()[:10]}


def sort_inputs(paths: list[str], namespace: str, progress: Progress) -> tuple[list[AnyResource], list[str]]:
    """The manifests' resources, each after those that it may name, and the places that may hold trajectories."""
    resources: dict[Ref, AnyResource] = {}
    locations = []
    for location in paths:
        path = Path(location)
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        manifests = [file for file in files if file.suffix in SUFFIXES and "://" not in location]
        for manifest in manifests:
            found = list(read_manifest(manifest, namespace))
            if not found and manifest == path:
                progress.refused(location, "it holds no resource of terminaluniverse.dev")
            for resource in found:
                if isinstance(resource, Rejection):
                    progress.refused(str(manifest), resource.message)
                elif resources.setdefault(resource.ref, resource).spec != resource.spec:
                    progress.refused(str(manifest), f"{resource.ref} was given before, with another spec")
        if any(file not in manifests and file.suffix != ".md" for file in files) or not files:
            locations.append(location)
    return sorted(resources.values(), key=lambda resource: list(KINDS).index(resource.kind)), locations
