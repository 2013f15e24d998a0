"""A simulated user must not pass on what the hidden tests hold."""

import ast
import re
from collections.abc import Iterator

from terminal_universe.api.verifier import TestReport

SHOP_TALK = re.compile(
    r"\b(traceback|pytest|assertion\s*error|assert|verifier"
    r"|(hidden|failing|failed|my|our) tests?|tests? (fail|pass)\w*)\b",
    re.IGNORECASE,
)
WORDS_IN_A_QUOTE = 6
SHORTEST_TEXT = 3
SHORTEST_WORD = 8
NUMBER = re.compile(r"\d+(?:[.,:-]\d+)*")
WORD = re.compile(r"[^\W\d]{4,}")


def quoting_faults(message: str, said_before: str, sources: list[str], report: TestReport | None) -> list[str]:
    """What the user has said before may be said again. `sources` and `report` are what the user was shown."""
    secrets = {match[0] for match in SHOP_TALK.finditer(message)}
    secrets.update(value for source in sources for value in _values(ast.parse(source)))
    for name, test in report.tests.items() if report else ():
        secrets.add(name.rpartition("::")[2])
        secrets.update(_phrases(test.detail))
    message, said_before = _plain(message), _plain(said_before)
    quoted = sorted(
        secret for secret in set(map(_plain, secrets)) if _has(message, secret) and not _has(said_before, secret)
    )
    return [f"A user could not know or would not say {secret!r}." for secret in quoted]


def _values(tree: ast.AST) -> Iterator[str]:
    """Where a test compares with a text, each of its words counts. Elsewhere a short word is as likely ordinary."""
    compared = {node for each in ast.walk(tree) if isinstance(each, ast.Compare) for node in ast.walk(each)}
    keys = {node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (str, bytes, int, float) and node not in keys:
            text = node.value.decode(errors="replace") if isinstance(node.value, bytes) else str(node.value)
            yield from NUMBER.findall(text)
            yield from WORD.findall(text) if node in compared else ()
            for line in map(str.strip, text.splitlines()):
                shortest = SHORTEST_WORD if line.isalpha() and node not in compared else SHORTEST_TEXT
                if len(line) >= shortest and re.search(r"\w", line):
                    yield line


def _phrases(text: str) -> Iterator[str]:
    words = text.split()
    for start in range(len(words) - WORDS_IN_A_QUOTE + 1):
        yield " ".join(words[start : start + WORDS_IN_A_QUOTE])
    yield from NUMBER.findall(text)  # a test may have worked them out


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()


def _has(text: str, part: str) -> bool:
    return part in text and bool(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text))
