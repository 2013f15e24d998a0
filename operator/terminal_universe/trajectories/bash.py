"""Bash's syntax, as far as replay needs it: lists, pipelines, words, redirections and here-documents.

Nothing is evaluated. A word whose value depends on running something holds UNKNOWN in that place.
"""

import re
from contextlib import suppress
from functools import lru_cache

from msgspec import Struct

UNKNOWN = "\0"
# Most words need no expanding. A run of bare ones is taken as one token.
TOKEN = re.compile(
    r"[ \t]*+(?:(?P<bare>[\w./:,+@%=~!^\] \t-]{1,400})(?:(?<=[ \t])|(?=[\n;&|()]))"
    r"|(?P<operator>\n|&&|\|\||;;|\|&|[;|()]|&(?!>))"
    r"""|(?P<quoted>'[^']*+'|"(?:[^"\\$`]++|\\[^$`"\\\n])*+")(?=[ \t\n;&|()]|[<>](?!\())"""
    r"|(?P<redirect>\d*(?:<<<|<<-|<<|>>|>&|<&|>\||<>|[<>](?!\())|&>>?)"
    r"|(?P<nothing>#[^\n]*|\\\n|\Z)|)"
)
PLAIN_WORD = re.compile(r"[\w./:,+@%=-]++(?=[ \t\n;&|()])")
PART = re.compile(
    r"""(?P<bare>[^\s'"\\$`;&|()<>]+|[^\S \t\n])|'(?P<single>[^']*)'"""
    r"""|\$'(?P<ansi>(?:[^'\\]++|\\.)*+)'|\\(?P<escaped>.)"""
    r"""|(?P<double>")|(?P<nested>[$<>]\()|(?P<variable>\$(?:[A-Za-z_]\w*|\{[^}]*\}|[\d@*#?$!-]))"""
    r"""|(?P<ticks>`[^`]*`)|(?P<dollar>\$)""",
    re.DOTALL,
)
QUOTED_PART = re.compile(
    r"""(?P<text>[^"\\$`]+|\\(?![$`"\\\n]))|\\(?P<escaped>.)|(?P<nested>\$\()"""
    r"""|(?P<variable>\$(?:[A-Za-z_]\w*|\{[^}]*\}|[\d@*#?$!-]))|(?P<ticks>`[^`]*`)|(?P<dollar>\$)""",
    re.DOTALL,
)
EXPANSION = re.compile(r"\\([$`\\\n])|\$[\w{(@*#?$!-]|`")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")
COMMAND_END = re.compile(r"[ \t]*(?:[;\n]|&&|\Z)")
PATTERN = re.compile(r"[*?]|\[[^[]*\]")
BRACES = re.compile(r"\{[^{}]*(?:,|\.\.)[^{}]*\}")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
OPENERS = {"if", "for", "while", "until", "case", "select", "function"}
CLOSERS = {"fi", "done", "esac"}
JOINERS = {"then", "else", "elif", "do"}
SPECIAL = {*OPENERS, *CLOSERS, *JOINERS, "{", "}", "export"}
MAX_NESTING = 20


class Unparsable(ValueError):
    pass


class Glob(str):
    """A word that the shell would match against file names."""

    __slots__ = ()


class Redirect(Struct):
    operator: str
    target: str
    """For a here-document, its text."""


class Command(Struct):
    words: list[str] = []
    redirects: list[Redirect] = []


class Pipeline(Struct):
    commands: list[Command]
    after: str
    """`&&`, `||`, or `;` at the start of a list."""
    tangled: bool = False
    """In a loop, branch, group or substitution, or in the background: how often it ran, and when, is not known."""
    in_subshell: bool = False


def unescape(text: str) -> str:
    """The backslash escapes that `$'...'`, `echo -e` and `printf` agree on."""
    return re.sub(r"\\(.?)", lambda escape: ESCAPES.get(escape[1], UNKNOWN), text, flags=re.DOTALL)


@lru_cache(maxsize=128)
def _parsed(script: str) -> list[Pipeline]:
    return _Parser(script).pipelines()


def parse(script: str) -> list[Pipeline]:
    """The result may be shared, and must not be changed."""
    return _parsed(script) if len(script) < 20_000 else _Parser(script).pipelines()


@lru_cache(maxsize=16)
def _delimiter(indent: str, word: str) -> re.Pattern[str]:
    return re.compile(f"\n{indent}{re.escape(word)}$", re.MULTILINE)


def words_of(line: str) -> list[str]:
    """The words of a line that is one command, or none."""
    try:
        pipelines = parse(line)
    except Unparsable:
        return []
    return pipelines[0].commands[0].words if len(pipelines) == 1 else []


class _Parser:
    def __init__(self, script: str, position: int = 0, nesting: int = 0) -> None:
        if nesting > MAX_NESTING:
            raise Unparsable
        self.script, self.position, self.nesting = script, position, nesting
        self.variables: dict[str, str] = {}
        self.found: list[Pipeline] = []
        self.commands = [Command()]
        self.after = ";"
        self.depth = self.parentheses = 0
        self.heredocs: list[tuple[Redirect, bool]] = []

    def pipelines(self) -> list[Pipeline]:
        script, end = self.script, len(self.script)
        while self.position < end and (token := TOKEN.match(script, self.position)):
            self.position = token.end()
            kind = token.lastgroup
            if kind == "bare" or kind == "quoted":
                found = token[kind].split() if kind == "bare" else [token[kind][1:-1]]
                words = self.commands[-1].words
                if words == ["export"] if words else found[0] in SPECIAL or "=" in found[0]:
                    self.position = token.start(kind)
                    self._command_word()
                else:
                    words += found
            elif kind == "operator":
                if self.nesting and token[kind] == ")" and not self.parentheses:
                    break
                self._operator(token[kind])
            elif kind is None:
                self._command_word()
            elif kind == "redirect":
                self._redirect(token[kind])
        self._finish(";")
        if self.heredocs or self.depth > 0:
            raise Unparsable
        return self.found

    def _operator(self, operator: str) -> None:
        if operator in ("&&", "||"):
            self._finish(operator)
        elif operator in ("|", "|&"):
            self.commands.append(Command())
        elif operator == "\n":
            if self.heredocs:
                self._read_heredocs()
            if self.commands[-1].words or self.commands[-1].redirects:
                self._finish(";")
        else:
            self._finish(";")
            if operator == "(":
                self.parentheses += 1
            elif operator == ")":
                self.parentheses = max(0, self.parentheses - 1)
            elif operator == "&":
                for pipeline in reversed(self.found):
                    pipeline.tangled = True
                    if pipeline.after == ";":
                        break

    def _finish(self, after: str) -> None:
        first = self.commands[0]
        if first.words or first.redirects or len(self.commands) > 1:
            in_subshell = self.parentheses != 0 or self.nesting != 0
            tangled = in_subshell or self.depth != 0 or (not first.words and len(self.commands) > 1)
            self.found.append(Pipeline(self.commands, self.after, tangled, in_subshell))
            self.commands = [Command()]
        self.after = after

    def _command_word(self) -> None:
        start, words = self.position, self.commands[-1].words
        word = self._word()
        if words and words != ["export"]:
            words.append(word)
        elif assignment := ASSIGNMENT.match(self.script, start, self.position):
            certain = not self.depth and not self.parentheses and self.after == ";" and "+" not in assignment[0]
            alone = COMMAND_END.match(self.script, self.position)
            self.variables[assignment[1]] = word.partition("=")[2] if certain and alone else UNKNOWN
            words[:] = ["export"] if alone else words
        elif word in OPENERS or word == "{":
            self.depth += 1
            if word in ("for", "case", "select", "function"):
                self.variables.clear()
                words.append(":")
        elif word in CLOSERS or word == "}":
            self.depth -= 1
        elif word not in JOINERS:
            words.append(word)

    def _redirect(self, operator: str) -> None:
        while self.script.startswith((" ", "\t"), self.position):
            self.position += 1
        start = self.position
        redirect = Redirect(operator, self._word())
        if operator in (">&", "1>&") and not re.fullmatch(r"\d*-?", redirect.target):
            redirect.operator = "&>"
        self.commands[-1].redirects.append(redirect)
        if operator in ("<<", "<<-"):
            self.heredocs.append((redirect, redirect.target != self.script[start : self.position]))

    def _read_heredocs(self) -> None:
        for redirect, quoted in self.heredocs:
            indent = "\t*" if redirect.operator == "<<-" else ""
            end = _delimiter(indent, redirect.target).search(self.script, self.position - 1)
            body = self.script[self.position : end.start() + 1] if end else self.script[self.position :] + UNKNOWN
            self.position = min(end.end() + 1, len(self.script)) if end else len(self.script)
            body = re.sub(r"(?m)^\t+", "", body) if indent else body
            redirect.target = body if quoted else EXPANSION.sub(lambda m: (m[1] or UNKNOWN).strip("\n"), body)
        self.heredocs = []

    def _word(self) -> str:
        start, parts, is_glob = self.position, [], False
        if plain := PLAIN_WORD.match(self.script, start):
            self.position = plain.end()
            return plain[0]
        while part := PART.match(self.script, self.position):
            self.position = part.end()
            if part.lastgroup == "bare":
                is_glob = is_glob or bool(PATTERN.search(part[0]))
                parts.append(BRACES.sub(UNKNOWN, part[0]) if "{" in part[0] else part[0])
            elif part.lastgroup == "double":
                while inner := QUOTED_PART.match(self.script, self.position):
                    self.position = inner.end()
                    parts.append(self._value(inner))
                if not self.script.startswith('"', self.position):
                    raise Unparsable
                self.position += 1
            else:
                value = self._value(part)
                splits = part.lastgroup == "variable" and re.search(r"[\s*?[]", value)
                parts.append(UNKNOWN if splits else value)
        if self.position == start:
            raise Unparsable
        return Glob("".join(parts)) if is_glob else "".join(parts)

    def _value(self, part: re.Match[str]) -> str:
        match part.lastgroup:
            case "single":
                return part["single"]
            case "ansi":
                return unescape(part["ansi"].replace("\\'", "'"))
            case "escaped":
                return part["escaped"].strip("\n")
            case "variable":
                value = self.variables.get(part[0].strip("${}"), UNKNOWN)
                return value if len(value) < 4096 else UNKNOWN  # Doubling a variable must not exhaust memory.
            case "nested":
                inner = _Parser(self.script, self.position, self.nesting + 1)
                self.found += inner.pipelines()
                self.position = inner.position
                return UNKNOWN
            case "ticks":
                with suppress(Unparsable):  # The shell complains, and goes on with the outer command.
                    self.found += _Parser(part[0][1:-1] + "\n", 0, self.nesting + 1).pipelines()
                return UNKNOWN
        return part[0]
