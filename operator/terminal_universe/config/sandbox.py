"""Where commands run."""

from typing import Any, Literal

from pydantic import PositiveInt, field_validator

from terminal_universe.api.base import Schema
from terminal_universe.api.resources import Resources

RESOURCES = Resources(cpus=2, memory_mib=4096, disk_mib=10240, gpus=0)
REQUESTS = {"cpu": "100m", "memory": "256Mi", "ephemeral-storage": "256Mi"}


class NetworkSettings(Schema):
    """Given to every sandbox that has a network. `${NAME}` in a URL is filled from this process's environment."""

    proxy: str = ""
    no_proxy: str = ""
    ca_bundle: str = ""
    """PEM text."""
    pip_index: str = ""
    npm_registry: str = ""
    apt_mirror: str = ""


class PodSettings(Schema):
    runtime_class_name: str = ""
    node_selector: dict[str, str] = {}
    tolerations: list[dict[str, Any]] = []
    image_pull_secrets: list[str] = []
    requests: dict[str, str] = REQUESTS
    """Far below the limits, because a sandbox mostly waits for the model. One that is left out keeps its default."""
    gpu_resource: str = "nvidia.com/gpu"

    @field_validator("requests")
    @classmethod
    def _over_the_defaults(cls, given: dict[str, str]) -> dict[str, str]:
        return REQUESTS | given


class SandboxSettings(Schema):
    launcher: Literal["auto", "pod", "docker", "podman", "bubblewrap"] = "auto"
    image: str = ""
    """The base of an Environment that names none. Empty means the launcher's default."""
    runner_image: str = ""
    """An image that holds the test runner. A sandbox on any other image is given a read-only copy from it."""
    resources: Resources = RESOURCES
    """A limit that is left out keeps its default."""
    start_timeout_seconds: PositiveInt = 600
    """For pulling the image and starting. Waiting for room in the cluster does not count."""
    deadline_seconds: PositiveInt = 43200
    """A sandbox that nobody removed ends by itself after this long."""
    output_bytes: PositiveInt = 2**20
    """Kept of one command's output: its head and its tail."""
    snapshot_bytes: PositiveInt = 10 * 2**30
    snapshot_files: PositiveInt = 1_000_000
    network: NetworkSettings = NetworkSettings()
    pod: PodSettings = PodSettings()

    @field_validator("resources")
    @classmethod
    def _over_the_defaults(cls, given: Resources) -> Resources:
        return RESOURCES.model_copy(update=given.model_dump(exclude_none=True, by_alias=False))
