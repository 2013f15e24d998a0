"""Past results, one JSON object on each line of history.jsonl."""

import json

FILE = "history.jsonl"


def append(folder, record):
    """Adds a record: a dictionary with at least "job" and "status"."""
    with (folder / FILE).open("a", encoding="utf-8") as file:
        file.write(json.dumps(record) + "\n")


def read(folder):
    """Every record, oldest first. Empty if nothing has run yet."""
    path = folder / FILE
    if not path.exists():
        return []
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
