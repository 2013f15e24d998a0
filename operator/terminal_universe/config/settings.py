"""The settings tree, and how it is read."""

import os
import re
from pathlib import Path
from typing import Self

import yaml
from pydantic import PositiveInt, ValidationError, model_validator

from terminal_universe.api.base import Schema
from terminal_universe.api.environment import REPOSITORY_URL
from terminal_universe.api.validation import explain
from terminal_universe.config.models import ModelSettings, Role, Roles
from terminal_universe.config.sandbox import SandboxSettings
from terminal_universe.errors import SetupError


class Limits(Schema):
    concurrency: PositiveInt = 8
    """Stages at work at once. Each holds one sandbox, and a verifier's author briefly two."""
    trajectory_bytes: PositiveInt = 256 * 2**20
    repository_bytes: PositiveInt = 4 * 2**30
    """One clone, with its history."""
    checkout_bytes: PositiveInt = 256 * 2**20
    checkout_files: PositiveInt = 100_000
    tries: PositiveInt = 4
    """How often a stage is started before an infrastructure error ends it."""


class RepositorySettings(Schema):
    url: str
    """A repository's HTTP(S) URL or its path. A URL that ends in `/` lets resources name any repository below it."""
    directory: str = ""
    """Trajectories that were recorded in this folder, or below it, use this repository."""
    commit: str = ""
    """For those trajectories, in place of their own."""
    token_env: str = ""
    """The environment variable that holds the password or token."""
    username: str = "x-access-token"

    @model_validator(mode="after")
    def _is_plain(self) -> Self:
        if not re.fullmatch(rf"{REPOSITORY_URL}+|{REPOSITORY_URL}*/|/(?!.*://).*", self.url):
            raise ValueError("url must be an absolute path, or an HTTP(S) URL with no login, query or escapes in it")
        if self.directory and ((self.url.endswith("/") and "://" in self.url) or not self.directory.startswith("/")):
            raise ValueError("directory must be an absolute path, and its url one repository")
        return self


class Settings(Schema):
    models: dict[str, ModelSettings] = {}
    roles: Roles = Roles()
    sandbox: SandboxSettings = SandboxSettings()
    limits: Limits = Limits()
    repositories: list[RepositorySettings] = []

    @model_validator(mode="after")
    def _roles_name_models(self) -> Self:
        roles = self.roles
        for name in (*roles.model_dump(exclude={"teachers"}).values(), *roles.teachers):
            if name and name not in self.models:
                raise ValueError(f"roles names the model {name!r}, which is not under models")
        if len(self.models) > 1 and not roles.default:
            raise ValueError("with several models, roles.default must name one")
        return self

    def model_for(self, role: Role) -> str:
        return getattr(self.roles, role) or self._default_model()

    def teachers(self) -> list[str]:
        return self.roles.teachers or [self._default_model()]

    def _default_model(self) -> str:
        if not self.models:
            raise SetupError(
                "NoModel", "no model is configured: set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL, or `models`"
            )
        return self.roles.default or next(iter(self.models))


def load_settings(path: Path | None) -> Settings:
    """The file's settings. If it names no model, the OPENAI_* variables give one for every role."""
    try:
        # From a file, PyYAML's errors give a line's number and not its text, which may hold a password.
        with (path or Path(os.devnull)).open("rb") as file:
            settings = Settings.model_validate(yaml.safe_load(file) or {})
    except ValidationError as error:
        raise SetupError("InvalidSettings", f"{path}: {explain(error)}") from error
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise SetupError("InvalidSettings", f"{path}: {error}") from error
    if not settings.models and (name := os.environ.get("OPENAI_MODEL", "").strip()):
        settings.models = {name: ModelSettings()}
    return settings
