"""Reads the jobs file and the .env beside it."""

import configparser
from dataclasses import dataclass

from scheduler import ConfigError

KEYS = {"command", "needs"}


@dataclass(frozen=True)
class Job:
    name: str
    command: str
    needs: tuple = ()


def parse_job(name, section):
    if unknown := sorted(set(section) - KEYS):
        raise ConfigError(f"{name}: unknown key {unknown[0]}")
    if not section.get("command"):
        raise ConfigError(f"{name}: no command")
    return Job(name, section["command"], tuple(section.get("needs", "").split()))


def load_jobs(path):
    """The jobs in the order of the file."""
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text(encoding="utf-8"))
    except (OSError, configparser.Error) as error:
        raise ConfigError(f"cannot read {path}: {error}") from None
    return [parse_job(name, parser[name]) for name in parser.sections()]


def load_variables(folder):
    """The NAME=value lines of the folder's .env, if it has one."""
    path = folder / ".env"
    if not path.exists():
        return {}
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]
    return dict(line.split("=", 1) for line in lines if "=" in line and not line.startswith("#"))
