"""Reads bank statements."""


class StatementError(Exception):
    """The statement cannot be read."""
