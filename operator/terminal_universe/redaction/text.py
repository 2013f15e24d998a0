"""Finds the secrets in some passages, and replaces each wherever it stands in any of them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote, unquote

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from terminal_universe.redaction import logins, private_keys, settings, tokens, values
from terminal_universe.redaction.findings import Finding, Passage

# From this length on, a secret is replaced even inside a longer word.
_UNMISTAKABLE = 12


def redact(text: str) -> str:
    """The text with a placeholder for each secret. Redacting it again changes nothing."""
    (redacted,), _ = redact_together([Passage(text)])
    return redacted


def redact_together(passages: Sequence[Passage], ordinary: frozenset[str] = frozenset()) -> tuple[list[str], int]:
    """Each passage's text with placeholders, and the number of different secrets. `ordinary` values are none."""
    found = [[f for f in find(passage) if passage.text[f.start : f.end] not in ordinary] for passage in passages]
    secrets = {
        passage.text[f.start : f.end]
        for passage, findings in zip(passages, found, strict=True)
        for f in _merge(findings)
    }
    if not secrets:
        return [passage.text for passage in passages], 0
    spellings = {spelling for secret in secrets for spelling in (secret, unquote(secret), quote(_bytes(secret), ""))}
    repeats = BytesAhoCorasick(
        [_bytes(spelling) for spelling in spellings if len(spelling) >= 4 and "\n" not in spelling],
        MatchKind.LeftmostLongest,
        Implementation.ContiguousNFA,
    )
    texts = [
        _replace(passage.text, [*findings, *_occurrences(repeats, passage.text)])
        for passage, findings in zip(passages, found, strict=True)
    ]
    return texts, len(secrets)


def find(passage: Passage) -> list[Finding]:
    return [finding for rules in (tokens, private_keys, settings, logins) for finding in rules.find(passage)]


def placeholder(secret: str) -> str:
    """Letters and digits that are also valid base64, so it needs no quoting anywhere.

    Any digest of a password, however short or slow, lets a reader test guesses. So only a token that its issuer drew
    at random gets one, and every other secret gets a constant.
    """
    if tokens.is_issued(secret):
        return values.MARK + hashlib.sha256(secret.encode()).hexdigest()[:12]
    # A number may stand unquoted in JSON or TOML, where a word may not.
    return "11111111" if secret.isdigit() else values.MARK


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _occurrences(repeats: BytesAhoCorasick, text: str) -> Iterator[Finding]:
    # The search is over bytes because JSON can carry half a surrogate pair, which the library refuses in a string.
    data, byte, end = _bytes(text), 0, 0
    for _, first, last in repeats.find_matches_as_indexes(data):
        start = end + len(data[byte:first].decode(errors="surrogatepass"))
        byte, end = last, start + len(data[first:last].decode(errors="surrogatepass"))
        if end - start >= _UNMISTAKABLE or (values.starts_word(text, start) and values.ends_word(text, end)):
            yield Finding(start, end)


def _merge(findings: Iterable[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in sorted(findings):
        if merged and finding.start < merged[-1].end:
            merged[-1] = Finding(merged[-1].start, max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _replace(text: str, findings: Iterable[Finding]) -> str:
    pieces, position = [], 0
    for start, end in _merge(findings):
        pieces += [text[position:start], placeholder(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])
