"""From a trajectory to a seed. Secrets end here: only the redacted seed leaves this module."""

from collections.abc import Iterator
from itertools import chain

from terminal_universe.api.seed import Seed
from terminal_universe.errors import Rejection
from terminal_universe.redaction.fragments import sightings, surroundings
from terminal_universe.redaction.seeds import redact_seed
from terminal_universe.redaction.text import redact
from terminal_universe.replay.replayer import replay
from terminal_universe.replay.seed import seed_from_replay, texts_beside_seed
from terminal_universe.trajectories.events import Shell, Trajectory, View
from terminal_universe.trajectories.reading import read_trajectory
from terminal_universe.trajectories.sources import Fault, Row, rows_from_text, unexpected


def take_in(row: Row | Fault) -> Seed:
    try:
        if isinstance(row, Fault):
            raise Rejection(row.reason, row.message)
        result = replay(trajectory := read_trajectory(row))
        seed = seed_from_replay(result)
        return redact_seed(
            seed, chain(surroundings(seed, texts_beside_seed(result)), sightings(seed, _outputs(trajectory)))
        )
    except Rejection as rejection:
        raise Rejection(rejection.reason, redact(rejection.message)) from None
    except MemoryError:
        raise
    except Exception as error:
        fault = unexpected(row.place, error)
        raise Rejection(fault.reason, fault.message) from None


def _outputs(trajectory: Trajectory) -> Iterator[str]:
    for _, event in trajectory.events:
        if isinstance(event, Shell) and event.output:
            yield event.output.text
        elif isinstance(event, View):
            yield from (line for run in event.runs for line in run.lines)


def take_in_text(text: str) -> Seed:
    rows = list(rows_from_text(text, "the inline trajectory"))
    whole = [row for row in rows if not isinstance(row, Fault)]
    if not rows:
        raise Rejection("NotATrajectory", "the inline trajectory is blank")
    if len(whole) > 1:
        raise Rejection("SeveralTrajectories", f"one inline source holds {len(whole)} trajectories: give each its own")
    return take_in((whole or rows)[0])
