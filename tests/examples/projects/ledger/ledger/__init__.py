"""An expense ledger in a CSV file."""


class LedgerError(Exception):
    """Bad input. The message is shown to the user."""
