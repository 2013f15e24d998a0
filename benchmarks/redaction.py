"""How much of a corpus of trajectories redaction changes, and how fast it reads.

Every distinct string in every JSON or JSON Lines file is searched: prompts, commands, output and metadata.
"""

import argparse
import json
import time
import timeit
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from terminal_universe.redaction.findings import Passage
from terminal_universe.redaction.text import find, redact

# Repeated on one line, each keeps a rule starting again.
HOSTILE = [
    "a",
    " ",
    "key=",
    "token: ",
    'password="',
    "pass",
    "://a:",
    "://",
    "eyJ",
    "sk-",
    "sk-a ",
    "curl ",
    "cookie: ",
]
HOSTILE += ["password is ", "--BEGIN PRIVATE KEY--", "--END PRIVATE KEY--", "ghp_", "dp.pt.", "PASSWORD=a1b2c3 "]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def documents(path: Path) -> Iterator[object]:
    text = path.read_text(encoding="utf-8")
    try:
        yield json.loads(text)
    except json.JSONDecodeError:
        yield from (json.loads(line) for line in text.split("\n") if line.strip())


def seconds_to_redact(text: str) -> float:
    return min(timeit.repeat(lambda: redact(text), timer=time.process_time, number=1, repeat=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print each value found, secrets included, in its context")
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.rglob("*") if path.suffix in (".json", ".jsonl", ".traj"))
    texts = {text: path for path in paths for document in documents(path) for text in strings(document)}

    started = time.process_time()
    changed = {text: redacted for text in texts if (redacted := redact(text)) != text}
    seconds = time.process_time() - started
    started = time.process_time()
    for text in texts:
        json.loads(json.dumps(text))
    reference = time.process_time() - started

    found: Counter[str] = Counter()
    for text in changed:
        passage = Passage(text)
        for start, end in find(passage):
            if options.show and text[start:end] not in found:
                print(f"{texts[text].parent.name}: {passage.line_before(start, 60)!r} {text[start:end][:80]!r}")
            found[text[start:end]] += 1
    lines = {line for text in texts for line in text.split("\n")}
    changed_lines = {
        before
        for text, redacted in changed.items()
        for before, after in zip(text.split("\n"), redacted.split("\n"), strict=True)
        if before != after
    }
    megabytes = sum(map(len, texts)) / 1e6
    print(f"{len(paths)} files, {megabytes:.1f} million characters, {len(lines)} distinct lines")
    print(f"{len(found)} distinct values replaced, in {len(changed_lines)} distinct lines")
    print(f"{sum(redact(text) != text for text in changed.values())} texts change when redacted again")
    print(f"{megabytes / seconds:.1f} million characters a second, {seconds / reference:.0f} times a JSON round trip")
    lines_of = {unit: unit * (100_000 // len(unit)) for unit in HOSTILE}
    growth = {unit: seconds_to_redact(line * 4) / seconds_to_redact(line) for unit, line in lines_of.items()}
    print(f"a hostile line 4 times as long takes at most {max(growth.values()):.1f} times as long")


if __name__ == "__main__":
    main()
