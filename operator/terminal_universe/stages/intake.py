"""From a trajectory to a seed. Secrets end here: only the redacted seed leaves this module."""

from terminal_universe.api.seed import Seed
from terminal_universe.errors import Rejection
from terminal_universe.redaction.seeds import redact_seed
from terminal_universe.redaction.text import redact
from terminal_universe.replay.seed import seed_from_row
from terminal_universe.trajectories.sources import Fault, Row, rows_from_text


def take_in(row: Row | Fault) -> Seed:
    try:
        if isinstance(row, Fault):
            raise Rejection(row.reason, row.message)
        return redact_seed(seed_from_row(row))
    except Rejection as rejection:
        raise Rejection(rejection.reason, redact(rejection.message)) from None


def take_in_text(text: str) -> Seed:
    rows = list(rows_from_text(text, "the inline trajectory"))
    whole = [row for row in rows if not isinstance(row, Fault)]
    if not rows:
        raise Rejection("NotATrajectory", "the inline trajectory is blank")
    if len(whole) > 1:
        raise Rejection("SeveralTrajectories", f"one inline source holds {len(whole)} trajectories: give each its own")
    return take_in((whole or rows)[0])
