"""Values that are secret because of the name they are given: variables, fields, options and query parameters."""

import re
from collections.abc import Iterator

from terminal_universe.redaction import values
from terminal_universe.redaction.findings import Finding, Passage

_NAME_END = re.compile(
    r"""
    (?P<keyword>pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?|auth)(?P<suffix>[a-z0-9_-]{0,24}+)
    (?P<link>
        (?:\\?["'])?\]?[ \t]{0,40}+(?::[ ]?(?:str|string|&str|final)[ ]?=|:=|\?=|=>|=(?![=~])|:(?!:))[ \t]{0,40}+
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
_QUOTED = r"""[bru]?(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])){0,4096}+)(?P=quote)"""
# A quote with no end is that of a line that was cut off.
VALUE = re.compile(rf"""{_QUOTED}|["']?(?P<bare>[^\s"'`\\<]++)""")
_NEXT_FIELD = re.compile(r"[&;,][\w-]{1,40}=|[,;)}\]]{1,4}$|&&")
_CONFIG_FILE = re.compile(
    r"(?:^|/)(?:\.env[\w.-]{0,40}|\.\w{1,20}rc|credentials|config|kubeconfig)$|\.(?:env|ini|cfg|cnf|conf|properties|ya?ml)$"
)
_TEST_FILE = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|fixtures?|testdata|conftest)[/_.]")
_SECRET_KEYS = re.compile(
    r"(?:api|access|secret|private|signing|encryption|master|account|client|license|auth|app|shared|subscription)_?$"
)
_NOT_SECRET = frozenset(
    "public pub publishable gpg cache sort partition primary foreign idempotency page next continuation cancel".split()  # noqa: SIM905
)
_ABOUT_A_SECRET = re.compile(
    r"id|name|file|path|dir|ur[il]|hash|sha|digest|type|ref|endpoint|arn|prefix|pattern|regex|fingerprint|chars|format|^[a-z]{3}"
)
_SAME_SECRET = re.compile(r"(?:[_-]?(?:\d+|prod|production|staging|dev|live|base|data|b64|base64|value))?")
_IDENTIFIER = re.compile(r"[*&!@:-]{0,2}[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_][\w$]*+)*+[!?:]?", re.ASCII)
_CALL = re.compile(r"[*&!-]?[\w$.:?]*+[(\[{]")


def find(passage: Passage) -> Iterator[Finding]:
    config = bool(_CONFIG_FILE.search(passage.path))
    test = not config and bool(_TEST_FILE.search(passage.path))
    reached = 0
    for match in _NAME_END.finditer(passage.folded):
        if match.end() < reached:
            continue
        setting = _Setting(passage, match, config=config, test=test)
        if setting.is_assignment() and (value := VALUE.match(passage.text, match.end())):
            finding = setting.extent(value)
            if setting.is_secret(finding, quoted=value["bare"] is None):
                yield finding
                reached = finding.end


class _Setting:
    """One name that mentions a secret, and what surrounds it."""

    def __init__(self, passage: Passage, match: re.Match[str], *, config: bool, test: bool) -> None:
        self.passage, self.config, self.test = passage, config, test
        self.keyword, self.suffix, self.link = match.group("keyword", "suffix", "link")
        before = passage.line_before(match.start())
        head = _NAME_START.match(before[::-1])
        self.head = head[0][::-1] if head else ""
        self.lead = before[: len(before) - len(self.head)]
        self.name = self.head + passage.text[match.start() : match.end("suffix")]

    def is_assignment(self) -> bool:
        if self.link.isspace():
            return self.name.startswith("--") or self.lead.endswith(("ENV ", "set ", "#define ", "setenv "))
        if self.link.rstrip().endswith(","):
            return (self.lead.endswith(('("', "('")) and self.name.isupper()) or self.name.startswith("--")
        return True

    def extent(self, value: re.Match[str]) -> Finding:
        if value["bare"] is None:
            return Finding(*value.span("quoted"))
        start, end = value.span("bare")
        in_query = self.lead.endswith(("?", "&"))
        if in_query and "&" in value["bare"]:
            return Finding(start, start + value["bare"].index("&"))
        field = _NEXT_FIELD.search(value["bare"])
        return Finding(start, start + field.start() if field else end)

    def is_secret(self, finding: Finding, *, quoted: bool) -> bool:
        value = self.passage.text[finding.start : finding.end]
        if len(value) < 4 or "PRIVATE KEY" in value or values.is_stand_in(value):
            return False
        name_words = values.words(self.name)
        if not _NOT_SECRET.isdisjoint(name_words) or set(values.words(value)) <= set(name_words):
            return False
        plain = self.config or self.name.startswith("--") or (self.name.isupper() and self.link == "=")
        if not (plain or quoted) and self._is_code(value, finding):
            return False
        if not _SAME_SECRET.fullmatch(self.suffix):
            return plain and not _ABOUT_A_SECRET.search(self.suffix) and values.is_random(value)
        if self.keyword == "key" and not _SECRET_KEYS.search(self.head.lower().replace("-", "_")):
            return plain and len(name_words) > 1 and values.is_random(value)
        if self.test or not self._can_be_chosen(name_words, plain=plain):
            return values.is_random(value)
        if plain:
            return len(value) >= 6 or not value.isdigit()
        # In code, a string of words is more often a label or another name than a password.
        return (len(value) >= 6 and " " not in value and bool(re.search(r"[0-9!@#%&*+]", value))) or values.is_random(
            value
        )

    def _can_be_chosen(self, name_words: list[str], *, plain: bool) -> bool:
        """Whether the name is sure enough to go by for a value that a person made up, and that looks like nothing."""
        if self.keyword in ("pass", "pw", "pwd"):
            return self.keyword in name_words and len(name_words) > 1 and (plain or self.keyword != "pass")
        if self.keyword in ("token", "key", "secret"):
            return (plain and self.name.isupper()) or (self.keyword == "secret" and "secret" in name_words)
        return self.keyword.startswith("pass")

    def _is_code(self, value: str, finding: Finding) -> bool:
        if self.link == ">":
            return False
        if _CALL.match(value):
            return True
        if not _IDENTIFIER.fullmatch(value):
            return False
        if values.is_random(value) and "." not in value:
            return False
        after = self.passage.text[finding.end : finding.end + 1]
        return "." in value or "_" in value or value.isalpha() or after in (",", ")")
