"""The Environment kind."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from terminal_universe.api.base import Digest, Schema
from terminal_universe.api.resource import Column, Message, Resource, Spec, Status, Word
from terminal_universe.api.resources import Resources
from terminal_universe.api.rules import Rule, Ruled, exactly_one
from terminal_universe.api.synthesis_task import Script, TaskPlan

INLINE_LENGTH = 256 * 1024
MAX_TASKS = 16
MAX_TRAJECTORIES = 16
MAX_CONFLICTS = 16
# No login, query, escape or dot segment, so a URL that begins with an allowed prefix also lies below it.
REPOSITORY_URL = r"https?://[A-Za-z0-9.-]+(:[0-9]+)?(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)"


class TrajectorySource(Ruled):
    rules: ClassVar = (exactly_one("inline", "digest"),)

    inline: Annotated[str, Field(min_length=1, max_length=INLINE_LENGTH)] | None = None
    """The text of a trajectory. Anyone who may read this resource can read it, secrets included."""
    digest: Digest | None = None
    """A trajectory that `tu submit` replayed, cleared of secrets and uploaded."""


class RepositorySource(Schema):
    url: Annotated[str, Field(pattern=f"^{REPOSITORY_URL}+$", max_length=512)]
    """It must be among the `repositories` of the operator's settings, or below a prefix there."""
    directory: Annotated[str, Field(pattern="^/", max_length=512)] | None = None
    """Where the repository's top was when the trajectory was recorded. If absent, the trajectory's own folder."""
    commit: Annotated[str, Field(min_length=1, max_length=253)] | None = None
    """If absent, the trajectory's, or the one that its branch and time point to."""


class Source(Schema):
    trajectories: Annotated[list[TrajectorySource], Field(min_length=1, max_length=MAX_TRAJECTORIES)]
    """Recorded runs that started from one state. The first gives the request, and the others add what they saw."""
    repository: RepositorySource | None = None
    """The project's git repository. If absent, the one that the operator's settings map its folder to, if any."""


class SeedFilter(Schema):
    """The defaults are the paper's."""

    min_files: Annotated[int, Field(ge=0)] = 5
    """Files known to exist when the trajectory ended."""
    min_lines: Annotated[int, Field(ge=0)] = 100
    """Lines known then."""


class EnvironmentSpec(Spec):
    changeable: ClassVar = frozenset({"retry", "tasks"})
    rules: ClassVar = (
        Rule(
            "a task of mode CrossWorkspace needs a reference",
            "self.tasks.all(task, task.mode != 'CrossWorkspace' || has(task.reference))",
            lambda spec: all(task.mode != "CrossWorkspace" or task.reference for task in spec.tasks),
        ),
        Rule(
            "tasks can only be added, at the end",
            f"size(self.tasks) >= size(oldSelf.tasks) && {list(range(MAX_TASKS))}"
            ".all(i, i >= size(oldSelf.tasks) || self.tasks[i] == oldSelf.tasks[i])",
        ),
    )

    source: Source
    """Where the workspace comes from."""
    seed_filter: SeedFilter = SeedFilter()
    """A seed that holds less, after any merge or checkout, is rejected before any token is spent."""
    image: Annotated[str, Field(min_length=1, max_length=512)] | None = None
    """The base image. It needs bash, coreutils, findutils, grep and tar. If absent, the operator's default."""
    setup: Script | None = None
    """A bash script, run once in /app after replay and before completion. What it installs is kept."""
    resources: Resources = Resources()
    """Limits of each sandbox."""
    completion: bool = True
    """If false, the workspace is judged as replay left it."""
    tasks: Annotated[list[TaskPlan], Field(max_length=MAX_TASKS)] = [
        TaskPlan(mode="Intent"),
        TaskPlan(mode="SingleWorkspace"),
    ]
    """SynthesisTask specs, less their environment. More can be added. By default, Intent and SingleWorkspace."""


class EnvironmentStatus(Status):
    seed: Digest | None = None
    """What replay recovered."""
    replayed_files: int | None = None
    """Files of which replay recovered at least a line."""
    replayed_lines: int | None = None
    """Lines that it recovered."""
    merged: int | None = None
    """Of several trajectories, how many went into the seed."""
    conflicts: Annotated[list[Message], Field(max_length=MAX_CONFLICTS)] | None = None
    """What was left out of the merge, and why."""
    commit: Word | None = None
    """The commit that was checked out."""
    workspace: Digest | None = None
    """The stored workspace, once it is judged sufficient."""
    tasks: int | None = None
    """Tasks that passed their checks."""
    passed: int | None = None
    """Rollouts that passed every test."""
    failed: int | None = None
    """Rollouts that did not."""


class Environment(Resource[EnvironmentSpec, EnvironmentStatus]):
    """A workspace rebuilt from a trajectory, and the tasks to make in it."""

    plural: ClassVar = "environments"
    short_name: ClassVar = "tuenv"
    columns: ClassVar = (
        Column("Tasks", ".status.tasks", "integer"),
        Column("Passed", ".status.passed", "integer"),
        Column("Failed", ".status.failed", "integer"),
    )

    kind: Literal["Environment"] = "Environment"
    status: EnvironmentStatus = Field(default_factory=EnvironmentStatus)
