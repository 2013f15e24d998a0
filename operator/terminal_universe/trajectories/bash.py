"""Bash's syntax, as far as replay needs it: lists, pipelines, words, redirections and here-documents.

Nothing is evaluated. A word whose value depends on running something holds UNKNOWN in that place.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

UNKNOWN = "\0"
TOKEN = re.compile(
    r"(?:[ \t]|\\\n)*(?:(?P<comment>#[^\n]*)"
    r"|(?P<redirect>\d*(?:<<<|<<-|<<|>>|>&|<&|>\||<>|[<>](?!\())|&>>?)"
    r"|(?P<operator>&&|\|\||;;|\|&|[;&|()\n])"
    r"|(?P<end>\Z)"
    r"""|(?P<plain>(?:[\w./:,+@%-][\w./:,+@%=-]*+|'[^']*'|"[^"\\$`]*")(?=[ \t\n;&|<>]))|)"""
)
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
PATTERN = re.compile(r"[*?]|\[[^[]*\]")
BRACES = re.compile(r"\{[^{}]*(?:,|\.\.)[^{}]*\}")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
OPENERS = {"if", "for", "while", "until", "case", "select", "function"}
CLOSERS = {"fi", "done", "esac"}
MAX_NESTING = 20


class Unparsable(ValueError):
    pass


class Glob(str):
    """A word that the shell would match against file names."""

    __slots__ = ()


@dataclass(slots=True)
class Redirect:
    operator: str
    target: str
    """For a here-document, its text."""


@dataclass(slots=True)
class Command:
    words: list[str] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Pipeline:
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
        while token := TOKEN.match(self.script, self.position):
            self.position = token.end()
            kind, words = token.lastgroup, self.commands[-1].words
            if kind == "plain" and words and words[0] != "export":  # Most words need no second look.
                word = token[kind]
                words.append(word[1:-1] if word[0] in "'\"" else word)
            elif kind == "plain" or kind is None:
                self.position = token.start(kind) if kind else self.position
                self._command_word()
            elif kind == "end" or (token[kind] == ")" and self.nesting and not self.parentheses):
                break
            elif kind == "redirect":
                self._redirect(token[kind])
            elif kind == "operator":
                self._operator(token[kind])
        self._finish(";")
        if self.heredocs or self.depth > 0:
            raise Unparsable
        return self.found

    def _operator(self, operator: str) -> None:
        if operator in ("|", "|&"):
            self.commands.append(Command())
        elif operator == "\n":
            self._read_heredocs()
            if self.commands[-1].words or self.commands[-1].redirects:
                self._finish(";")
        else:
            self._finish(operator if operator in ("&&", "||") else ";")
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
        if self.commands[0].words or self.commands[0].redirects or len(self.commands) > 1:
            piped_group = not self.commands[0].words and len(self.commands) > 1
            tangled = bool(self.depth or self.parentheses or self.nesting or piped_group)
            self.found.append(Pipeline(self.commands, self.after, tangled, bool(self.parentheses or self.nesting)))
        self.commands, self.after = [Command()], after

    def _command_word(self) -> None:
        start, words = self.position, self.commands[-1].words
        word = self._word()
        if words and words != ["export"]:
            words.append(word)
        elif assignment := ASSIGNMENT.match(self.script, start, self.position):
            certain = not self.depth and not self.parentheses and self.after == ";" and "+" not in assignment[0]
            alone = re.compile(r"[ \t]*(?:[;\n]|&&|\Z)").match(self.script, self.position)
            self.variables[assignment[1]] = word.partition("=")[2] if certain and alone else UNKNOWN
            words[:] = ["export"] if alone else words
        elif word in OPENERS or word == "{":
            self.depth += 1
            if word in ("for", "case", "select", "function"):
                self.variables.clear()
                words.append(":")
        elif word in CLOSERS or word == "}":
            self.depth -= 1
        elif word not in ("then", "else", "elif", "do"):
            words.append(word)

    def _redirect(self, operator: str) -> None:
        while self.script.startswith((" ", "\t"), self.position):
            self.position += 1
        start = self.position
        redirect = Redirect(operator, self._word())
        self.commands[-1].redirects.append(redirect)
        if operator in ("<<", "<<-"):
            self.heredocs.append((redirect, redirect.target != self.script[start : self.position]))

    def _read_heredocs(self) -> None:
        for redirect, quoted in self.heredocs:
            indent = "\t*" if redirect.operator == "<<-" else ""
            end = re.compile(f"\n{indent}{re.escape(redirect.target)}$", re.MULTILINE).search(
                self.script, self.position - 1
            )
            body = self.script[self.position : end.start() + 1] if end else self.script[self.position :] + UNKNOWN
            self.position = min(end.end() + 1, len(self.script)) if end else len(self.script)
            body = re.sub(r"(?m)^\t+", "", body) if indent else body
            redirect.target = body if quoted else EXPANSION.sub(lambda m: (m[1] or UNKNOWN).strip("\n"), body)
        self.heredocs = []

    def _word(self) -> str:
        start, parts, is_glob = self.position, [], False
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
                return UNKNOWN
        return part[0]
