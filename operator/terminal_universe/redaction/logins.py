"""Secrets known by their place: in a URL, a header, a command, a sentence or a file of logins."""

import re
from collections.abc import Iterator

from terminal_universe.redaction import values
from terminal_universe.redaction.findings import Finding, Passage

_ARGUMENT = r"""(?:'(?P<single>[^'\n]{1,256}+)'|"(?P<double>[^"\n]{1,256}+)"|(?P<secret>[^\s"'`\\;|)]{1,256}+))"""
_OPTIONS = r"[^\n|;]{0,200}?"

# Patterns over the folded text. The last group that matches is the secret.
_URL = re.compile(
    r"""://(?P<user>[^\s:/"'`<>\[]{0,128}+):(?!(?:\d{0,5}|port|\$\w{1,40})[/,])"""
    r"""(?P<secret>[^\s/"'`<>]{1,2048}|(?:(?!://)[^\s@"'`<>]){1,100}+)@(?=[\w\[$%{])"""
)
_CHOSEN = [
    re.compile(pattern)
    for pattern in (
        rf"""curl {_OPTIONS}(?<= )(?:-u ?|--user[ =])["']?[^\s:]{{0,128}}+:(?P<secret>[^\s"'`\\]{{1,256}}+)""",
        rf"sshpass -p ?{_ARGUMENT}",
        rf"redis-cli {_OPTIONS}(?<= )-a {_ARGUMENT}",
        rf"login {_OPTIONS}(?<= )-p {_ARGUMENT}",
        rf"mongo(?:sh|dump|restore)? {_OPTIONS}(?<= )-p {_ARGUMENT}",
        r"""(?:identified by|(?:with|encrypted|login) password) '(?P<secret>[^'\n]{1,256}+)'""",
        r"machine [\w.-]{1,128}+\s{1,20}+(?:login \S{1,128}+\s{1,20}+)?password[ \t]{1,20}+(?P<secret>\S{1,2048}+)",
        r"requirepass[ \t]{1,20}+\"?(?P<secret>[^\s\"]{1,256}+)\"?(?=\r?\n|$)",
        r"""-pass(?:in|out)? pass:(?P<secret>[^\s"']{1,256}+)""",
    )
]
# MySQL's -P is the port, so this one needs the text's own case.
_MYSQL = re.compile(rf"m(?:ysql|ariadb)\w{{0,8}}+ {_OPTIONS}(?<= )-p{_ARGUMENT}")
_AUTHORIZATION = re.compile(
    r"""authorization\\?["']?\]?[ ]?[:=,][ ]?\\?["']?"""
    r"""(?:(?:basic|bearer|token|bot|apikey) )?(?![a-z]{0,40}authorization)(?P<secret>[\w.~+/=|:-]{8,}+)"""
)
_GENERATED = [
    re.compile(pattern)
    for pattern in (
        r"bearer (?P<secret>[\w.~+/=|-]{16,}+)",
        r"https?://(?P<secret>[\w-]{20,256}+)(?::(?:x-oauth-basic)?)?@",
        r"sig(?:(?<=[?&]sig)|nature(?<=-signature))=(?P<secret>[\w%+/=-]{32,}+)",
    )
]
_COOKIES = re.compile(r"cookie: [^\n]++")
_SESSION = re.compile(r"""(?:sess|sid|auth|jwt)[\w.-]{0,20}+=(?P<secret>[^\s;"'\\]{16,}+)""")
_SENTENCE = re.compile(
    r"""(?P<noun>password|passphrase|secret|token|key)(?: for(?: [\w.@-]{1,40}+){1,3}?)?(?: is:?| to|:)?[ ]["'`]?"""
    r"""(?P<secret>[^\s"'`\\()\[\]{}<>,;]{6,256}+)(?![(\[])"""
)
_BY_FILE = [
    (re.compile(name), re.compile(pattern, re.MULTILINE))
    for name, pattern in (
        (r"[._]netrc$", r"password[ \t]{1,20}+(?P<secret>\S++)"),
        (r"pgpass(?:\.conf)?$", r"^(?!#)(?:[^:\n]*+:){4}(?P<secret>[^\r\n]++)"),
        (r"htpasswd$|etc/shadow$", r"^[^:\n]*+:(?P<secret>[^:\s]{13,}+)"),
        (
            r"(?:password|passwd|secret|token|[_.-]key|apikey)(?:\.txt)?$|secrets/[\w-]{1,80}$",
            r"\A(?P<secret>\S++)\s*+\Z",
        ),
    )
]
_SECRET_MANIFEST = re.compile(r"^kind: secret\r?$", re.MULTILINE)
_MANIFEST_DATA = re.compile(r"^(?:string)?data:\r?\n((?: [^\n]*+\n?)++)", re.MULTILINE)
_MANIFEST_ENTRY = re.compile(r"""^ ++[\w.-]++: ["']?(?P<secret>[\w+/=-]{16,}+)["']?\r?$""", re.MULTILINE)


def find(passage: Passage) -> Iterator[Finding]:
    text, folded = passage.text, passage.folded
    chosen = [match for match in _URL.finditer(folded) if match["secret"] != match["user"]]
    chosen += _MYSQL.finditer(text)
    for pattern in _CHOSEN + [pattern for name, pattern in _BY_FILE if name.search(passage.path)]:
        chosen += pattern.finditer(folded)
    generated = [match for pattern in _GENERATED for match in pattern.finditer(folded)]
    for header in _COOKIES.finditer(folded):
        generated += _SESSION.finditer(folded, *header.span())
    if "kind: secret" in folded and _SECRET_MANIFEST.search(folded):
        for data in _MANIFEST_DATA.finditer(folded):
            generated += _MANIFEST_ENTRY.finditer(folded, *data.span(1))

    found = [_secret(match) for match in chosen]
    found += [f for f in map(_secret, generated) if values.is_random(text[f.start : f.end])]
    found += [f for f in map(_secret, _AUTHORIZATION.finditer(folded)) if not values.is_words(text[f.start : f.end])]
    found += _in_sentences(passage)
    return (f for f in found if f.end - f.start >= 4 and not values.is_stand_in(text[f.start : f.end]))


def _secret(match: re.Match[str]) -> Finding:
    return Finding(*match.span(match.lastindex or 0))


def _in_sentences(passage: Passage) -> Iterator[Finding]:
    for match in _SENTENCE.finditer(passage.folded):
        start = match.start("secret")
        value = passage.text[start : match.end()].rstrip(".:?")
        if not (any(map(str.isdigit, value)) and any(map(str.isalpha, value))):
            continue
        if match["noun"].startswith("pass") or (len(value) >= 20 and values.is_random(value)):
            yield Finding(start, start + len(value))
