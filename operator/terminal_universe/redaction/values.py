"""What a value looks like: random, a stand-in for a secret, or a reference to one."""

import re

MARK = "REDACTED"

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_MASK = re.compile(rf"{MARK}|EXAMPLE|x{{5}}|X{{5}}|\*\*\*|\.\.\.|…")
_REFERENCE = re.compile(
    r"""
      \$[{(] | \{\{ | \#\{ | <% | %\( | \{[\w.\[\]'"]{0,60}\}     # interpolation, anywhere in the value
    | ^(?: \$[A-Za-z_][a-z_]*\d? | \$[A-Z_0-9]+ | %\w+% | %[sr] | @\w+@ | __\w+__ | <.*> | \[.*\] )$
    | ^(?: \$[A-Z_]{3} | \$env: | ` | ~/ | \.\.?/ | [A-Z]:\\ | ENC[\[(] | arn: | vault: | [a-z]{2,12}:// )
    | ^(?: /[a-z0-9_.-]++ ){2,}+/?$
    | \.(?:txt|json|pem|key|ya?ml|env|p12)$
    """,
    re.VERBOSE | re.ASCII,
)
_INVITATIONS = frozenset(
    "your yours example placeholder changeme replace replaceme insert here dummy fake sample todo redacted xxx".split()  # noqa: SIM905
)
_FIXTURE_WORDS = re.compile(
    r"""(?:
      password|passwd|passphrase|pass|pwd|pw|secret|token|key|api|access|auth|bearer|basic|client|private|jwt|refresh
    | testing|test|mock|demo|development|dev|local|default|temp|some|my|the|an?|new|old|other|another|wrong|bad|invalid
    | valid|super|very|top|not|so|no|is|change|me|this|it|in|production|user|name|admin|root|guest|foo|bar|baz|abc(?:def?)?
    | postgres(?:ql)?|mysql|mariadb|redis|mongo|minio|rabbitmq|elastic|db|app|value|string|str|text|hidden|required|optional
    | true|false|none|null|nil|undefined|empty|yes|on|off|enabled|disabled|x|123(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?
    | [0-9](?![0-9])|[ _.-]
    )""",
    re.VERBOSE,
)


def starts_word(text: str, position: int) -> bool:
    """Whether no letter or digit runs into this position. An escape such as `\\n` or `%3D` separates too."""
    before = text[max(0, position - 3) : position]
    return not _is_alphanumeric(before[-1:]) or before[-2:-1] == "\\" or before[-3:-2] == "%"


def ends_word(text: str, position: int) -> bool:
    return not _is_alphanumeric(text[position : position + 1])


def words(value: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(value)]


def is_words(value: str) -> bool:
    """Whether it reads like a name: a few whole words, and hardly a digit."""
    pieces = _WORD.findall(value)
    in_words = [len(piece) for piece in pieces if piece.isalpha() and 3 <= len(piece) <= 14]
    return sum(in_words) >= 0.75 * sum(map(len, pieces)) and sum(in_words) >= 4 * len(in_words)


def is_random(value: str) -> bool:
    return len(value) >= 16 and " " not in value and len(set(value)) >= 8 and not is_words(value)


def is_masked(value: str) -> bool:
    """Whether it was blanked out, by this package or by the author."""
    return len(set(value[-12:])) <= 2 or bool(_MASK.search(value))


def is_stand_in(value: str) -> bool:
    """Whether it only holds a secret's place: a reference, a mask, a manual's placeholder or a test's fixture."""
    if is_masked(value) or _REFERENCE.search(value):
        return True
    if not _FIXTURE_WORDS.sub("", value.lower()):
        return True
    return not _INVITATIONS.isdisjoint(words(value)) and (is_words(value) or not any(map(str.isdigit, value)))


def _is_alphanumeric(character: str) -> bool:
    # Chinese and Japanese put no space before a pasted key, so only ASCII joins a word.
    return character.isascii() and character.isalnum()
