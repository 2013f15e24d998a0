"""The bodies of private keys, whole or in part. The BEGIN and END lines stay."""

import base64
import re
from collections.abc import Iterable, Iterator

from terminal_universe.redaction import values
from terminal_universe.redaction.findings import Finding, Passage

_ARMOUR = re.compile(r"--[ ]?(BEGIN|END) ([A-Z0-9 ]{1,40})--")
# An escaped line break is consumed first, so that its "n" does not join the next line.
_RUN = re.compile(r"\\[nrt]|((?:[A-Za-z0-9+/=]|\\/)++)")
_KEY_FILE = re.compile(
    r"(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)[\w-]{0,40}|ssh_host_\w{1,20}_key)$|\.(?:key|pem|p8|ppk)$"
)
# How OpenSSH, PKCS #1 and PKCS #8 keys begin, for a body that was pasted without its first line.
_OPENING = re.compile(r"b3BlbnNzaC1rZXktdjE|MII[A-Za-z0-9+/]{3}IBA(?:AK[BC]|DANBgkq)")
_ENCODED_ARMOUR = re.compile(r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{34,}+={0,2}")
_FULL_LINE = 40
# Between two lines of a key there may be quotes, indentation, a line number or a file's name.
_GAP = 100
# Before the first there may also be the headers of an encrypted key.
_FIRST_GAP = 200


def find(passage: Passage) -> Iterator[Finding]:
    text = passage.text
    for match in _ENCODED_ARMOUR.finditer(text):
        if b"PRIVATE" in base64.b64decode(match[0][:48]):
            yield Finding(*match.span())
    start, opened = 0, None
    for armour in _ARMOUR.finditer(text):
        private = "PRIVATE KEY" in armour[2]
        if passage.among_keys and (private or armour[1] == "BEGIN"):
            yield from _strays(text, start, armour.start())
        if opened:
            yield from _body(text, _runs(text, start, armour.start()), start)
        if armour[1] == "END" and private:
            yield from _body(text, reversed(list(_runs(text, start, armour.start()))), armour.start())
        start, opened = armour.end(), armour[1] == "BEGIN" and private
    if passage.among_keys:
        yield from _strays(text, start, len(text))
    if opened:
        yield from _body(text, _runs(text, start, len(text)), start)
    elif opened is None and _KEY_FILE.search(passage.path):
        yield from _strays(text, 0, len(text))
    reached = 0
    for match in _OPENING.finditer(text):
        if match.start() >= reached:
            armour_ahead = text.find("--", match.start(), match.start() + 16384)
            end = match.start() + 16384 if armour_ahead < 0 else armour_ahead
            yield from _body(text, _runs(text, match.start(), end), match.start())
            reached = end


def _runs(text: str, start: int, end: int) -> Iterator[Finding]:
    return (Finding(*match.span()) for match in _RUN.finditer(text, start, end) if match[1])


def _is_key_line(text: str, run: Finding) -> bool:
    line = text[run.start : run.end]
    return len(line) >= _FULL_LINE and values.MARK not in line and not values.is_words(line)


def _strays(text: str, start: int, end: int) -> Iterator[Finding]:
    """Every full line of a key, and the short one that may follow."""
    follows = False
    for run in _runs(text, start, end):
        full = _is_key_line(text, run)
        if full or (follows and _is_short_line(text, run)):
            yield run
        follows = full


def _body(text: str, runs: Iterable[Finding], edge: int) -> Iterator[Finding]:
    """The key's lines, from one of its edges inwards. A short line counts only if it stands alone on its line."""
    reach = _FIRST_GAP
    for run in runs:
        if min(abs(run.start - edge), abs(run.end - edge)) > reach:
            return
        if _is_key_line(text, run):
            yield run
            edge, reach = (run.end if run.start >= edge else run.start), _GAP
        elif _is_short_line(text, run):
            yield run


def _is_short_line(text: str, run: Finding) -> bool:
    line, after = text[run.start : run.end], text[run.end : run.end + 3]
    last_on_line = not after or after.startswith(("\n", "\r", "\\n", "\\r", " --", "--", "..."))
    encoded = line.endswith("=") or (not values.is_words(line) and line not in (line.lower(), line.upper()))
    return len(line) >= 4 and last_on_line and encoded and values.MARK not in line
