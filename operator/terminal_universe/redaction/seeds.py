"""Redacts a whole seed. The walk names no field, so a field that is added later is covered too."""

from collections.abc import Callable, Iterable
from enum import Enum
from itertools import islice
from typing import Any

from pydantic import BaseModel

from terminal_universe.api.seed import Seed, Span
from terminal_universe.redaction.findings import Passage
from terminal_universe.redaction.text import redact_together


def redact_seed(seed: Seed, context: Iterable[Passage] = ()) -> Seed:
    """A copy with a placeholder for each secret. What is secret in one place is replaced in all."""
    passages: list[Passage] = []

    def collect(text: str, path: str) -> str:
        passages.append(Passage(text, path))
        return text

    _rewrite(seed, "", collect)
    texts, count = redact_together(passages, _project_names(seed), context)
    if not count:
        return seed
    in_order = iter(texts)
    redacted: Seed = _rewrite(seed, "", lambda _text, _path: next(in_order))
    return redacted.model_copy(update={"secrets_replaced": seed.secrets_replaced + count})


def _project_names(seed: Seed) -> frozenset[str]:
    """A password that is just the name of one of the project's folders is a development default, and in plain view."""
    folders = seed.root.split("/") + [folder for path in seed.files for folder in path.split("/")[:-1]]
    return frozenset(folder for folder in folders if folder.isalpha())


def _rewrite(value: Any, path: str, change: Callable[[str, str], str]) -> Any:
    """Passes each string through `change`, always in the same order, with the nearest key above it as its path."""
    match value:
        case Enum():
            return value
        case str():
            return change(value, path)
        case BaseModel():
            return value.model_copy(update={name: _rewrite(field, path, change) for name, field in value})
        case dict():
            rewritten = {}
            for key, item in value.items():
                new_key = _rewrite(key, "", change)
                while new_key in rewritten:  # Two names that differ only in a secret are still two files.
                    new_key += "_"
                rewritten[new_key] = _rewrite(item, key if isinstance(key, str) else path, change)
            return rewritten
        case [Span(), Span(), *_]:
            # A file is one text, whichever steps showed its lines.
            lines = iter(_rewrite([line for span in value for line in span.lines], path, change))
            return [span.model_copy(update={"lines": list(islice(lines, len(span.lines)))}) for span in value]
        case [_, *_] if all(type(line) is str and "\n" not in line for line in value):
            # Lines are searched as one text, since a key or a login can span several.
            return type(value)(change("\n".join(value), path).split("\n"))
        case list() | tuple() | set() | frozenset():
            return type(value)(_rewrite(item, path, change) for item in value)
        case _:
            return value
