"""Values that are secret because of the name they are given: variables, fields, options and query parameters."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from terminal_universe.redaction import values
from terminal_universe.redaction.findings import Finding, Passage

_NAME_END = re.compile(
    r"""
    (?P<keyword>pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?|auth)
    (?P<suffix>(?:(?!pass|secret|token|key)[a-z0-9_-]){0,24}+)  # the last keyword decides, as in secret_key
    (?P<link>
        :[ ][|>][-+]?\r?\n[ ]{1,40}+           # a YAML block
      | :-                                     # a shell default
      | (?:\\?["'])?\]?[ \t]{0,40}+(?::[ ]?(?:str|string|&str|final)[ ]?=|[:?]=|=>|=(?![=~])|:(?![:?+]))[ \t]{0,40}+
      | ["']?,?\r?\n[ +]{0,40}+"?value"?:[ ]   # a Kubernetes variable, or a JSON pair of name and value
      | ["'],[ ]?(?=["'])                      # a default or a setter: getenv("NAME", "value")
      | "[ ]value=(?=")
      | >(?=[^<\n]{1,200}+</)
      | [ ]{1,8}+
    )
    """,
    re.VERBOSE,
)
_NAME_START = re.compile(r"[\w.-]*+", re.ASCII)
_QUOTED = re.compile(r"""[bru]?(?P<quote>\\?["']|`)(?P<value>(?:(?!(?P=quote))(?:\\.|[^\\\n]))*+)(?P=quote)""")
# An opening quote with no end is that of a line that was cut off.
_INLINE = re.compile(r"""["']?(?P<value>(?:(?![&;,][\w-]{1,40}+=|&&|[,;)}\]]{1,4}+(?:[\s"'`/]|$))[^\s"'`\\<])++)""")
_PARAMETER = re.compile(r"""(?P<value>[^\s"'`\\<&#)]++)""")
_SHELL_WORD = re.compile(r"""["']?(?P<value>(?:(?!\\[nr]|[;,]\s|[;,]$)\S)++)""")
_REST_OF_LINE = re.compile(r"""["']?(?P<value>\S++(?: ++(?![#;\\]|&&|\w++=)\S++)*+)""")
# Names inside a value that is no secret are looked at too, unless it is this long: that would cost its square.
_LONG = 200

_CONFIG_FILE = re.compile(
    r"(?:^|/)(?:\.env[\w.-]{0,40}|\.(?:npm|yarn|pypi|env)rc|credentials|config|kubeconfig)$"
    r"|\.(?:env|ini|cfg|cnf|conf|properties|ya?ml)$"
)
_FIXTURE_FILE = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|fixtures?|testdata|conftest|locales?|i18n|translations)[/_.]")
_ENV_FILE = re.compile(r"(?:^|/)\.env")
_SECRET_KEY = re.compile(
    r"(?:api|access|secret|private|signing|encryption|master|account|client|license|auth|app|shared|subscription)[_-]?$"
)
_NOT_SECRET = re.compile(
    r"\b(?:pub|public|publishable|gpg|cache|sort|partition|foreign|idempotency|page|next|continuation|existing|pull"
    r"|request|csrf\w*|xsrf)\b"
)
_SAME_SECRET = re.compile(r"(?:[_-]?(?:\d+|prod|production|staging|dev|live|base|data|b64|base64|value))?")
_ABOUT_A_SECRET = re.compile(
    r"^[a-z]{3}|id|name|file|path|dir|ur[il]|hash|sha|digest|type|ref|endpoint|arn|prefix|pattern|regex|finger|format"
)
_IDENTIFIER = re.compile(r"[*&!@:-]{0,2}[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_][\w$]*+)*+[!?:]?", re.ASCII)
_EXPRESSION = re.compile(r"[*&!-]?[\w$.:?]*+[()\[{,;|]")
_CALL = re.compile(r"(?:\w++\.)++\w++[(\[]|[a-z_]++\((?:[\"')]|$)")


class _Evidence(Enum):
    """What a value must look like before a name makes it a secret."""

    ANYTHING = auto()
    NOT_A_LABEL = auto()
    RANDOM = auto()


def find(passage: Passage) -> Iterator[Finding]:
    config = bool(_CONFIG_FILE.search(passage.path))
    fixture = bool(_FIXTURE_FILE.search(passage.path)) and not _ENV_FILE.search(passage.path)
    reached = 0
    for match in _NAME_END.finditer(passage.folded):
        if match.end() < reached:
            continue
        setting = _Setting(passage, match, config=config)
        if not setting.is_assignment() or not (evidence := setting.evidence()) or not (value := setting.value()):
            continue
        if setting.is_secret(value, _Evidence.RANDOM if fixture else evidence):
            yield Finding(*value.span("value"))
            reached = value.end()
        elif value.re is not _QUOTED and len(value[0]) > _LONG:
            reached = value.end()


class _Setting:
    """One name that mentions a secret, and what surrounds it."""

    def __init__(self, passage: Passage, match: re.Match[str], *, config: bool) -> None:
        self.text, self.config, self.end = passage.text, config, match.end()
        self.keyword, self.suffix, self.link = match.group("keyword", "suffix", "link")
        before = passage.line_before(match.start())
        head = _NAME_START.match(before[::-1])
        self.head = head[0][::-1] if head else ""
        self.lead = before[: len(before) - len(self.head)]
        self.name = self.head + self.text[match.start() : match.end("suffix")]
        self.is_option = self.name.startswith(("--", "-D"))
        self.is_variable = self.name.isupper() and (self.link in ("=", ":-", " ") or self.link.endswith("value: "))
        self.in_connection = self.lead.endswith(";") and self.name.isalpha() and self.link == "="
        # Here a bare word is a value. In code it is a variable.
        self.is_literal = config or self.is_option or self.is_variable or self.in_connection

    def is_assignment(self) -> bool:
        if self.link.isspace():
            return self.is_option or self.lead.endswith(("ENV ", "config set ", "configure set ", "#define "))
        if self.link.rstrip().endswith(","):
            return self.is_option or (self.name.isupper() and self.lead.endswith(('("', "('")))
        return not self.lead.endswith(":") or "arn:" not in self.lead

    def evidence(self) -> _Evidence | None:
        """None if the name is not that of a secret."""
        words = values.words(self.name)
        if _NOT_SECRET.search(" ".join(words)):
            return None
        if self.keyword in ("pass", "pw") and self.keyword not in words and not self.name.isupper():
            return None
        if not _SAME_SECRET.fullmatch(self.suffix):
            return _Evidence.RANDOM if self.is_literal and not _ABOUT_A_SECRET.search(self.suffix) else None
        if self.keyword == "key" and not _SECRET_KEY.search(self.head.lower()):
            return _Evidence.RANDOM if (self.is_variable or self.config) and len(words) > 1 else None
        if self.keyword in ("pass", "pw", "pwd"):  # Also a test's verdict, and the working directory.
            sure = self.keyword in words and (len(words) > 1 or self.in_connection) and self.is_literal
        elif self.keyword in ("token", "key", "secret"):  # Also a lexer's word, and the name of a Kubernetes Secret.
            sure = self.is_variable or (self.keyword == "secret" and self.config and len(words) > 1)
        else:
            sure = self.keyword.startswith("pass")
        if sure:
            return _Evidence.ANYTHING if self.is_literal else _Evidence.NOT_A_LABEL
        return _Evidence.RANDOM

    def value(self) -> re.Match[str] | None:
        if quoted := _QUOTED.match(self.text, self.end):
            return quoted
        starts_line = self.lead.strip(" \t-+#0123456789→") in ("", "export") and not self.is_option
        if self.lead.endswith(("?", "&")):
            pattern = _PARAMETER
        elif starts_line and self.config:
            pattern = _REST_OF_LINE
        else:
            pattern = _SHELL_WORD if starts_line and self.is_variable else _INLINE
        return pattern.match(self.text, self.end)

    def is_secret(self, match: re.Match[str], evidence: _Evidence) -> bool:
        value = match["value"]
        if len(value) < 4 or value.startswith("--") or values.is_stand_in(value):
            return False
        if match.re is not _QUOTED and self._is_code(match):
            return False
        if values.is_random(value):
            return True
        if evidence is _Evidence.RANDOM or set(values.words(value)) <= set(values.words(self.name)):
            return False
        if evidence is _Evidence.ANYTHING and not self.link.isspace():
            return len(value) >= 6 or not value.isdigit()
        # A label, a message or a field's name is words, and mostly mentions what it is for. So is a manual's prose.
        if values.is_unusual(value):
            return len(value) >= 6 and " " not in value
        ends_option = self.is_option and self.text[match.end() : match.end() + 2].partition("\n")[0] in (
            "",
            " -",
            " \\",
        )
        is_word = len(value) >= 6 and value.isascii() and " " not in value and not re.search("(?i)pass|pw", value)
        return is_word and (match.re is _QUOTED or ends_option) and not value.isupper()

    def _is_code(self, match: re.Match[str]) -> bool:
        value, after = match["value"], self.text[match.end() : match.end() + 1]
        if self.config or self.link == ">":
            return False
        is_name = bool(_IDENTIFIER.fullmatch(value))
        if self.is_literal:
            return bool(_CALL.match(value)) or (is_name and after in (",", ")"))
        if not is_name:
            return bool(_EXPRESSION.match(value))
        if "." in value:
            return True
        if values.is_random(value) and (len(value) >= 32 or values.is_unusual(value)):
            return False
        return after in (",", ")") or not values.is_unusual(value)
