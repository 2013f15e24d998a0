"""Runs jobs in the order of their dependencies."""


class ConfigError(Exception):
    """The jobs file cannot be used. The message is shown to the user."""
