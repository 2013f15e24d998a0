"""sed scripts: their commands, and what `sed -i` makes of a file that is only partly known."""

import re
from itertools import pairwise

from msgspec import Struct

from terminal_universe.replay.shell import options
from terminal_universe.replay.text import ENDLESS, Piece, Sheet, Text
from terminal_universe.trajectories.bash import UNKNOWN
from terminal_universe.trajectories.events import squeezed

ADDRESS = r"\d{1,9}|\$|/(?:[^/\\\n]|\\.)*/"
COMMAND = re.compile(rf"[\s;]*(?:({ADDRESS})(?:\s*,\s*({ADDRESS}|\+\d{{1,9}}))?)?\s*([pdqaics])")
TERMINATOR = re.compile(r"[ \t]*(?:[;\n]|\Z)")
TEXT = re.compile(r"[ \t]*(\\\n|\\)?((?:[^\\\n]|\\.)*)", re.DOTALL)
REGEX_TOKEN = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\?.", re.DOTALL)
CLASSES = {"[:space:]": r"\s", "[:digit:]": "0-9", "[:blank:]": r" \t"}
TEXT_ESCAPES = {"n": "\n", "t": "\t", "x27": "'"}
LONGEST_MATCHED_LINE = 400


class Command(Struct, frozen=True):
    first: str | None
    last: str | None
    name: str
    text: str = ""
    pattern: str = ""
    flags: str = ""

    def numbers(self, total: int | None = None) -> tuple[int, int] | None:
        """The first line addressed and the one after the last, if the addresses are numbers."""
        if self.first is None:
            return 1, ENDLESS
        first = total if self.first == "$" else int(self.first) if self.first.isdigit() else None
        if not first or (self.last or "").startswith("/"):
            return None
        if self.last == "$":
            return first, ENDLESS
        last = int(self.last or first) + (first if (self.last or "").startswith("+") else 0)
        return first, max(first, last) + 1


class Invocation(Struct):
    commands: list[Command] | None
    """None if the script is beyond this module."""
    source: str
    files: list[str]
    quiet: bool
    extended: bool
    backup: str | None
    """The suffix given to -i. None if the files are not edited in place."""


def invocation(arguments: list[str]) -> Invocation:
    given = options.parse(arguments, "ef", ("expression", "file"), attached="i")
    backup, operands = given.value("i", "in-place"), given.operands
    if backup == "" and operands[:1] == [""]:  # BSD sed takes the suffix as a word of its own.
        operands = operands[1:]
    scripts = given.values.get("e") or given.values.get("expression")
    if not scripts and not given.has("f", "file"):
        scripts, operands = operands[:1], operands[1:]
    source = "\n".join(scripts or [UNKNOWN])
    plain = given.only("neEri", "expression", "in-place", "quiet", "regexp-extended") and UNKNOWN not in source
    extended = given.has("E", "r", "regexp-extended")
    return Invocation(_commands(source) if plain else None, source, operands, given.has("n", "quiet"), extended, backup)


def _commands(script: str) -> list[Command] | None:
    commands, at = list[Command](), 0
    while script[at:].strip("; \t\n"):
        if not (head := COMMAND.match(script, at)) or len(commands) > 100:
            return None
        first, last, name, at = head[1], head[2], head[3], head.end()
        if name in "aic" and (body := TEXT.match(script, at)):
            if not body[2] or re.search(r"\\[^n\n\\ t'\"]", re.sub(r"\\\\|\\x27", "", body[2])):
                return None
            if body[1] == "\\" and body[2][0] in "nt\\":  # Releases disagree on whether this starts an escape.
                return None
            text = re.sub(r"\\(x27|.)", lambda m: TEXT_ESCAPES.get(m[1], m[1]), body[2], flags=re.DOTALL)
            commands.append(Command(first, last, name, text))
            at = body.end()
            continue
        if name == "s":
            bar = re.escape(script[at : at + 1] or "/")
            field = rf"((?:(?!{bar})[^\\\n]|\\.)*)"
            if not (body := re.compile(f"{bar}{field}{bar}{field}{bar}([gI\\d]*)", re.DOTALL).match(script, at)):
                return None
            special = script[at] in "|+?(){}.*[]^$" and f"\\{script[at]}" in body[1]
            commands.append(Command(first, last, name, body[2], UNKNOWN if special else body[1], body[3]))
            at = body.end()
        else:
            commands.append(Command(first, last, name))
        if not (end := TERMINATOR.match(script, at)):
            return None
        at = end.end()
    return commands


def translate(pattern: str, extended: bool) -> re.Pattern[str] | None:
    """Python's form of a POSIX expression, if the two surely agree and matching cannot take long."""
    parts: list[str] = []
    tokens = REGEX_TOKEN.findall(pattern)
    for at, token in enumerate(tokens):
        if token[-1] in "(){}+?|" and len(token) == (1 if extended else 2):
            if token[-1] in "{}|" or (
                token[-1] != "(" and token[-1] != ")" and parts[-1:] in ([], [")"], ["*"], ["+"], ["("])
            ):
                return None
            parts.append(token[-1])
        elif token == "*" and parts[-1:] in ([], [")"], ["*"], ["+"], ["?"], ["("], ["^"]):
            return None
        elif token in (".", "*") or (token == "^" and at == 0) or (token == "$" and at == len(tokens) - 1):
            parts.append(token)
        elif token[0] == "[" and len(token) > 1:
            inner = re.sub(
                r"\[:\w+:\]|\\t|[\\[&|~]",
                lambda m: CLASSES.get(m[0], m[0] if m[0] == r"\t" else UNKNOWN if m[0][1:] else "\\" + m[0]),
                token[1:-1],
            )
            parts.append(f"[{inner}]")
        elif token in (r"\s", r"\S", r"\w", r"\W", r"\b", r"\t", r"\r"):
            parts.append(token)
        elif (len(token) == 2 and (token[1].isalnum() or token[1] in "<>`'")) or (
            token in "^$" and (extended or "(" in pattern)
        ):
            return None
        else:
            parts.append(re.escape(token[-1]))
    source = "".join(parts)
    if (
        not source
        or UNKNOWN in pattern + source
        or "--" in source
        or sum(part in ("*", "+", "?") for part in parts) > 2
    ):
        return None
    try:
        return re.compile(source)
    except re.error:
        return None


def matches(regex: re.Pattern[str] | None, line: str) -> bool | None:
    """None where the answer could depend on the locale, or take long."""
    if regex is None or len(line) > LONGEST_MATCHED_LINE:
        return None
    if not line.isascii() and re.search(r"(?<!\\)[.[]|\\[sSwWb]", regex.pattern):
        return None
    return bool(regex.search(line))


class Substitution:
    def __init__(self, command: Command, extended: bool, *, everywhere: bool) -> None:
        """`everywhere` is False if it ran on just some of the lines, and which is not known."""
        self.regex = translate(command.pattern, extended) if "I" not in command.flags else None
        self.count = 0 if command.flags == "g" else 1
        self.tokens = re.findall(r"\\.|&|[^\\&]+", command.text, re.DOTALL)
        strange = any(re.fullmatch(r"\\[A-Za-mo-su-z]", token) for token in self.tokens)
        groups = max((int(token[1]) for token in self.tokens if re.fullmatch(r"\\\d", token)), default=0)
        # sed and Python differ on an empty match next to another match.
        plain = self.regex and groups <= self.regex.groups and (self.count == 1 or not self.regex.match(""))
        self.predictable = everywhere and not strange and command.flags in ("", "g") and bool(plain)
        self.adds_lines = strange or any(token in ("\\n", "\\\n") for token in self.tokens)
        literals = "".join(UNKNOWN if re.fullmatch(r"&|\\\d", token) else _literal(token) for token in self.tokens)
        self.signs = [] if strange else squeezed(literals).split(UNKNOWN)

    def apply(self, line: str) -> str | None:
        if (found := matches(self.regex, line)) is False:
            return line
        return self.regex.sub(self._expand, line, self.count) if found and self.regex and self.predictable else None

    def leaves_alone(self, lines: list[str]) -> bool:
        if self.regex is None or max(map(len, lines)) > LONGEST_MATCHED_LINE or not all(map(str.isascii, lines)):
            return False
        return not any(map(self.regex.search, lines))

    def _expand(self, found: re.Match[str]) -> str:
        return "".join(
            (found[0 if token == "&" else int(token[1])] or "") if re.fullmatch(r"&|\\\d", token) else _literal(token)
            for token in self.tokens
        )

    def may_have_made(self, line: str) -> bool:
        return all(map(squeezed(line).__contains__, self.signs))


def _literal(token: str) -> str:
    return {"n": "\n", "t": "\t"}.get(token[1], token[1]) if token.startswith("\\") else token


def edited(text: Text, sed: Invocation, step: int) -> Text | None:
    """The file after the script, or None if that cannot be told."""
    if not sed.commands or sed.quiet or any(command.name in "pq" for command in sed.commands):
        return None
    substitutions = [Substitution(c, sed.extended, everywhere=True) for c in sed.commands if c.name == "s"]
    if len(substitutions) == len(sed.commands) and not any(edit.adds_lines for edit in substitutions):
        for command, certain in zip(sed.commands, substitutions, strict=True):
            ranges = _addressed(text, command, sed.extended)
            edit = certain if ranges is not None else Substitution(command, sed.extended, everywhere=False)
            for start, stop in [(1, ENDLESS)] if ranges is None else ranges:
                text = text.edited(start, stop, edit)
        return text
    splices: list[tuple[int, int, list[str]]] = []
    for command in sed.commands:
        ranges = _addressed(text, command, sed.extended)
        if ranges is None or (found := _splices(text, command, ranges, sed.extended)) is None:
            kinds, written = {c.name for c in sed.commands}, "\n".join(c.text for c in sed.commands).split("\n")
            return None if "s" in kinds else text.shuffled(written, only_added="d" not in kinds)
        splices += found
    splices.sort(key=lambda splice: splice[0])
    # Commands that meet on one line affect each other.
    if len(sed.commands) > 1 and any(a[0] + a[1] >= b[0] for a, b in pairwise(splices)):
        return None
    if text.final_newline is False and any(start + removed > (text.total or 0) for start, removed, _ in splices):
        return None
    reach = text.at_least()
    for start, removed, lines in reversed(splices):
        if text.total is None and lines and max(start, start + removed - 1) > reach:
            # If the file ends before the address, sed writes nothing. So the lines get their room, but no text.
            text = text.with_pieces(start, removed, (Piece(Sheet(), 1, len(lines)),))
        else:
            text = text.spliced(start, removed, lines, step)
    return text


def _addressed(text: Text, command: Command, extended: bool) -> list[tuple[int, int]] | None:
    if numbers := command.numbers(text.total):
        return [numbers]
    if command.last or not (command.first or "").startswith("/") or (whole := text.whole()) is None:
        return None
    regex = translate((command.first or "")[1:-1], extended)
    found = [matches(regex, line) for line in whole.removesuffix("\n").split("\n")]
    return (
        None if None in found or sum(map(bool, found)) > 100 else [(n, n + 1) for n, hit in enumerate(found, 1) if hit]
    )


def _splices(
    text: Text, command: Command, ranges: list[tuple[int, int]], extended: bool
) -> list[tuple[int, int, list[str]]] | None:
    splices = []
    lines, total = command.text.split("\n"), text.total
    for start, stop in ranges:
        if total is not None and start > total:
            continue
        if command.name == "d":
            splices.append((start, stop - start, list[str]()))
        elif command.name == "c" and (total is None or stop <= total + 1):
            splices.append((start, stop - start, lines))
        elif command.name in "ai" and stop == start + 1:
            splices.append((stop if command.name == "a" else start, 0, lines))
        elif command.name == "s" and (whole := Text(text.part(start, stop)).whole()) is not None:
            edit = Substitution(command, extended, everywhere=True)
            for number, line in enumerate(whole.removesuffix("\n").split("\n"), start):
                if (after := edit.apply(line)) is None:
                    return None
                splices += [(number, 1, after.split("\n"))] if after != line else []
        else:
            return None
    return splices
