"""What a sandbox may use."""

from typing import Annotated

from pydantic import Field

from terminal_universe.api.base import Schema


class Resources(Schema):
    """Limits of one sandbox. An absent field takes the operator's setting."""

    cpus: Annotated[int, Field(ge=1, le=1024)] | None = None
    """Whole cores."""
    memory_mib: Annotated[int, Field(ge=32)] | None = None
    """Memory. A solver that exhausts it has failed."""
    disk_mib: Annotated[int, Field(ge=32)] | None = None
    """Space for what is written over the image. A solver that exhausts it has failed."""
    gpus: Annotated[int, Field(ge=0, le=64)] | None = None
    """Whole GPUs."""
