"""What the shell itself adds to a command's output: traces, notices about jobs, and the noise of its start-up files."""

import re

from terminal_universe.replay.shell.plan import Part
from terminal_universe.trajectories.events import CUT

TRACING = re.compile(r"-[a-zA-Z]*[xv][a-zA-Z]*|xtrace|verbose")
TRACE = re.compile(r"\+ (?<=\n\+ )")
START_UP = (
    r"(?:pyenv|rbenv|nodenv|nvm|direnv|mise|asdf|mesg|tput|stty|tty|manpath|compinit|zsh): |Now using node v|Agent pid "
    r"|/\S{0,200}(?:shrc|profile|zshenv)(?::\w+)?:\d+: "
)
JOB = r"\d{1,4}\][ +-]{2,4}(?:Done|Exit \d|Terminated|Killed|Stopped|Hangup|Aborted|Interrupt|Segmentation)"
NOISE = re.compile(rf"{START_UP}|(?:[^\[\n]*+\[)+?{JOB}")


def is_traced(parts: list[Part], text: str) -> bool:
    """Tracing may also have been turned on by an earlier command."""
    for part in parts:
        if "set" in part.programs and any(map(TRACING.fullmatch, part.commands[0])):
            return True
    if "+" not in text or not (text.startswith("+") or TRACE.search(text)):
        return False
    started = {word for part in parts[:20] for command in part.pipeline.commands[:5] for word in command.words[:1]}
    return any(text.startswith(f"+ {word} ") or f"\n+ {word} " in text for word in started)


def without_notices(text: str) -> str:
    """They come before the command starts or after it ends."""
    if not NOISE.match(text) and not NOISE.match(text, text.rfind("\n", 0, -1) + 1):
        return text
    return "\n".join(CUT if NOISE.match(row) else row for row in text.split("\n"))
