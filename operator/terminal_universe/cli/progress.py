"""One line for each thing that happens."""

import sys
import time

from terminal_universe.api.resource import AnyResource, Ref

QUIET = ("Starting", "Queued", "RunningTasks", "RollingOut", "CheckingRed", "Verifying", "VerifyingAgain")
BRIEF_CHARACTERS = 160


class Progress:
    def __init__(self) -> None:
        self.faults = 0
        """Inputs that could not be read, and work that ended in an error."""
        self._started = time.monotonic()
        self._shown: dict[Ref, str] = {}

    def changed(self, resource: AnyResource) -> None:
        status = resource.status
        news = f"{status.outcome} ({status.reason})" if status.outcome else status.reason
        told_by_parent = resource.kind == "Verification" and resource.metadata.owner_references
        if not news or news in QUIET or told_by_parent or self._shown.get(resource.ref) == news:
            return
        self._shown[resource.ref] = news
        self.faults += status.outcome == "Errored"
        message = status.message or ""
        if status.outcome == "Failed" and len(message) > BRIEF_CHARACTERS:
            message = message[:BRIEF_CHARACTERS] + "…"
        self.say(f"{resource.ref}: {news}" + (f": {message}" if message else ""))

    def warned(self, resource: AnyResource, message: str) -> None:
        self.say(f"{resource.ref}: warning: {message}")

    def refused(self, place: str, message: str) -> None:
        self.faults += 1
        self.say(message if message.startswith(place) else f"{place}: {message}")

    def say(self, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        # A model's text must not reach the terminal as escape sequences.
        plain = "".join(character if character.isprintable() else " " for character in text)
        print(f"{minutes:3}:{seconds:02} {plain}", file=sys.stderr, flush=True)
