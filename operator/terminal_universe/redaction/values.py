"""What a value looks like: random, a stand-in for a secret, or a reference to one."""

import re
from urllib.parse import unquote

MARK = "REDACTED"

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_NAME = re.compile(r"(?:(?:[A-Z]?[a-z]{1,15}+|[A-Z]{1,15}+|(?=[0-9]))[0-9]{0,3}+(?:[_./:-]++|$)){2,}+")
_SPEAKABLE = re.compile(r"(?=.{3,14}$)[^aeiouy\d]{0,3}+(?:[aeiouy]{1,3}+[^aeiouy]{0,3}+)++s?", re.IGNORECASE)
_UNUSUAL = re.compile(r"[0-9!@#%&*+]")
_MASK = re.compile(rf"{MARK}|EXAMPLE|x{{5}}|X{{5}}|\*\*\*|\.\.\.|…")
_REFERENCE = re.compile(
    r"""
      \$\{\w | \$\([A-Za-z_]{3,}+(?:[ )]|$) | \{\{ | \#\{\w | <%= | %\(\w++\)[sr] | \{[\w.()\[\]'"]{0,60}+\}
    | ^(?: \$[A-Za-z][a-z_]*+\d? | \$[A-Z_0-9]++ | %\w++% | %[sr] | @\w++@ | __\w++__ | <.*> | \[.*\][*+]? )$
    | ^(?: \$[A-Z_]{3} | \$[({] | \$env: | ` | [{\[]["' ] | ENC[\[(] | arn: | vault: | [a-z]{2,12}:// )
    | ^(?: \{[a-z_]{3,}+(?:[.(\[]|$) | os\.environ | process\.env )
    | ^[*&!][A-Za-z_-]++(?:[ ]|$)                                           # a YAML alias, anchor or tag
    | ^(?:npm:|workspace:)?(?:[\^~]|[<>=]=?[ ]?|v)?\d{1,3}(?:\.[\dx]{1,3}){1,2}(?:[ (-]|$)  # a package's version
    | ^(?: ~/ | \.\.?/ | [A-Z]:\\ ) | ^(?:/[a-z0-9_.-]++){2,}+/?$ | \.(?:txt|json|pem|key|ya?ml|env|p12)$
    """,
    re.VERBOSE | re.ASCII,
)
_INVITATION = re.compile(
    r"yours?|example|placeholder|changeme|replace|replaceme|insert|here|dummy|fake|sample|todo|xxx"
)
_FIXTURE_WORDS = re.compile(
    r"""
      password|passwd|passphrase|pass|pwd|pw|secret|token|key|api|access|auth|bearer|basic|client|private|jwt|refresh
    | testing|test|mock|demo|development|dev|local|default|temp|some|my|the|another|new|old|other|wrong|bad|invalid
    | valid|super|very|top|not|change|me|this|production|user|name|admin|root|guest|foo|bar|baz|abc(?:def?)?|redacted
    | postgres(?:ql)?|mysql|mariadb|redis|mongo|minio|rabbitmq|elastic|db|app|value|string|str|text|hidden|required
    | optional|true|false|none|null|nil|undefined|empty|yes|enabled|disabled|off|on|no|so|is|it|in|an?|x
    | 123(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?|(?<![0-9])[0-9](?![0-9])|[ _.-]
    """,
    re.VERBOSE,
)


def starts_word(text: str, position: int) -> bool:
    """Whether no letter or digit runs into this position. `\\n`, `%3D`, a colour code and `-p` also separate."""
    before = text[max(0, position - 12) : position]
    return not re.search(r"[A-Za-z0-9]\Z", before) or bool(re.search(r"(?:\\\w|%\w\w|\[[\d;]*m| -p)\Z", before))


def ends_word(text: str, position: int) -> bool:
    # Chinese and Japanese put no space around a pasted key, so only ASCII joins a word.
    return not re.match(r"[A-Za-z0-9]", text[position : position + 1])


def words(value: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(value)]


def is_words(value: str) -> bool:
    """Whether it reads like a name: a few whole words, and hardly a digit."""
    if _NAME.fullmatch(value):
        return True
    pieces = _WORD.findall(value)
    if sum(map(str.isdigit, pieces)) > 2:
        return False
    spoken = [len(piece) for piece in pieces if _SPEAKABLE.fullmatch(piece)]
    letters = len(value) - sum(map(value.count, " _./:-"))
    return sum(spoken) >= 0.75 * letters and sum(spoken) >= 4 * len(spoken)


def is_random(value: str) -> bool:
    return len(value) >= 16 and value.isascii() and " " not in value and len(set(value)) >= 8 and not is_words(value)


def is_unusual(value: str) -> bool:
    """Whether it has a digit or a symbol of the kind that people add to a password."""
    return bool(_UNUSUAL.search(value))


def is_masked(value: str) -> bool:
    """Whether it was blanked out, by this package or by the author."""
    return len(set(value[-12:])) <= 2 or bool(_MASK.search(value))


def is_stand_in(value: str) -> bool:
    """Whether it only holds a secret's place: a reference, a mask, a manual's placeholder or a test's fixture."""
    if is_masked(value) or _REFERENCE.search(value):
        return True
    if not _FIXTURE_WORDS.sub("", value.lower()) or words(unquote(value)) == ["pass", "word"]:
        return True
    return not is_unusual(value) and any(map(_INVITATION.fullmatch, words(value)))
