"""Finds the secrets in some passages, and replaces each wherever it stands in any of them."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote, unquote

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from terminal_universe.redaction import logins, private_keys, settings, tokens, values
from terminal_universe.redaction.findings import Finding, Passage

# From this length on, a secret is replaced even inside a longer word.
_UNMISTAKABLE = 12
# A replacement changes the context of what is near it, and can bring another secret to light.
_PASSES = 4
_ACCOUNT = re.compile(r"""user(?:name)?["']? ?[:=] ?["']?([a-z_]{1,20}+)\b""")


def redact(text: str) -> str:
    """The text with a placeholder for each secret. Redacting it again changes nothing."""
    (redacted,), _ = redact_together([Passage(text)])
    return redacted


def redact_together(
    passages: Sequence[Passage], ordinary: frozenset[str] = frozenset(), context: Iterable[Passage] = ()
) -> tuple[list[str], int]:
    """Each passage's text with placeholders, and the number of different secrets.

    `ordinary` values are no secrets. Those that are found in `context` are replaced in the passages too.
    """
    known = {passage.text[start:end] for passage in context for start, end in _merge(find(passage))} - ordinary
    secrets: set[str] = set()
    for _ in range(_PASSES):
        passages, replaced = _redact_once(passages, ordinary, known)
        if not replaced:
            break
        secrets |= replaced
    return [passage.text for passage in passages], len(secrets)


def _redact_once(
    passages: Sequence[Passage], ordinary: frozenset[str], known: set[str]
) -> tuple[Sequence[Passage], set[str]]:
    found = [(p, [f for f in find(p) if p.text[f.start : f.end] not in ordinary]) for p in passages]
    secrets = {passage.text[start:end] for passage, findings in found for start, end in _merge(findings)}
    if not secrets and not known:
        return passages, secrets
    spellings = {
        spelling: secret
        for secret in sorted(secrets | known)
        for spelling in (secret, unquote(secret), quote(_bytes(secret), ""))
    }
    repeats = BytesAhoCorasick(
        [_bytes(spelling) for spelling in spellings if len(spelling) >= 4 and "\n" not in spelling],
        MatchKind.LeftmostLongest,
        Implementation.ContiguousNFA,
    )
    redacted = []
    for passage, findings in found:
        repeated = list(_occurrences(repeats, passage.text))
        secrets.update(spellings[passage.text[start:end]] for start, end in repeated)
        redacted.append(Passage(_replace(passage.text, findings + repeated), passage.path))
    return redacted, secrets


def find(passage: Passage) -> list[Finding]:
    found = [finding for rules in (tokens, private_keys, settings, logins) for finding in rules.find(passage)]
    # A password that repeats the user's name is a development default. Replacing it would rename the user too.
    accounts = set(_ACCOUNT.findall(passage.folded)) if found else set()
    return [finding for finding in found if passage.text[finding.start : finding.end] not in accounts]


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
