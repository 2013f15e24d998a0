"""What the source of a script says about the files that it may write, and the other scripts that it may run."""

import re
from functools import lru_cache

from msgspec import Struct

from terminal_universe.trajectories.words import Words

MODE = r"""['"](?:[wax][bt+]{0,2}|r[bt]?\+b?)['"]"""
IN_CALL = r"(?:[^()]|\((?:[^()]|\([^()]{0,200}\)){0,200}\))"
"""One character of a call's arguments, or one inner pair of brackets."""
# Each expression is tried only if the word before it is there, which is much quicker than one search for all.
WRITES = [
    (word, re.compile(expression))
    for word, expression in (
        (
            "open",
            rf"""open\s*\((?:[^\n]{{0,200}}?{MODE}|{IN_CALL}{{0,300}}?(?:{MODE}|,\s*mode\s*[,)]|O_(?:WR|RDWR)))""",
        ),
        ("open", r"""open\b[^\n;]{0,40},\s*['"]\s*(?:>|\+<)"""),
        (".write", r"\.write(?:_text|_bytes|to)\("),
        ("inplace", r"inplace\s*=\s*(?:True|1)"),
        ("fileinput.", r"fileinput\.\w+\([^\n]{0,200}True"),
        ("shutil", r"shutil(?:\.| import )(?:copy|move|unpack)"),
        ("os.", r"os\.(?:rename|replace|symlink|link|system)\("),
        (".rename(", ""),
        (".touch(", ""),
        (".extractall(", ""),
        (".to_", r"\.to_(?:csv|json)\("),
        (".save", r"\.save\w*\([^)]"),
        ("File", r"(?:write|append|copy)File|File\.write"),
        ("WriteStream", ""),
        ("file_", r"file_(?:put_contents|editor)"),
        ("_file", r"(?:edit|create|append)_file"),
        ("insert_content", ""),
        ("%%writefile", ""),
        ("patch", r"apply_patch|\bpatch\W{1,4}-p"),
        ("sed", r"sed(?<!\wsed)\b[^\n]{0,20}-\w*i"),
        ("perl", r"perl\b[^\n]{0,20}-\w*i"),
        ("git", r"git\W{1,4}(?:apply|checkout|stash|reset|restore)"),
        ("subprocess", r"(?:run|call|Popen)\([^\n]{0,200}(?:>|\b(?:cp|mv|tee|black|isort|format|fix)\b)"),
    )
]
WRITE_WORDS = Words(*(word for word, _ in WRITES), overlapping=True)
SHELL_WRITES = re.compile(r"(?<![2&=-])>(?!&|\s*/dev/null)|\b(?:cp|mv|tee|touch|patch|ln|install)\s")
ROAMS = re.compile(
    r"os\.walk|glob\(|listdir|iterdir|scandir|readdir|find(?<!\wfind)\s+\S+\s+-|\*\.\w|getsourcefile|getfile\("
    r"|git(?<!\wgit)\W{1,4}(?:apply|checkout|stash|reset|restore)|\.(?<=\w\.)__file__|find_spec|\.extractall\("
)
BUILDS_NAMES = re.compile(
    r"""(?:\}|%s|\$\w+)[\w-]*\.\w{1,5}['"`]|/\$?\{[^{}\n]{0,40}\}['"`]|\+ ?['"][\w-]*\.\w{1,5}['"]"""
    r"|environ|getenv|process\.env|ENV[\[{]|stdin|STDIN|with_(?:suffix|name|stem)"
)
COMPUTES = re.compile(r"\b(?:open|input|read\w*|loads?|split\w*|replace|format|check_output|popen|sub)\(|\.stdout")
TEMPORARY = re.compile(r"mkdtemp|mk?s?temp\b|Temporary[DF]|gettempdir|tmpdir\(|\btmp_path\b")
SEARCHES_PROJECT = re.compile(r"""(?:walk|glob\.i?glob|[^.]glob|listdir|scandir)\(\s*['"](?!/tmp)""")
MOVES_FOLDERS = Words("copytree", "shutil.move", "shutil.unpack", "rename(", "symlink")
TARGET = re.compile(rf"open\s*\(\s*({IN_CALL}{{1,200}}?),\s*(?:mode\s*=\s*)?{MODE}")
METHOD = re.compile(rf"\.(?:write_text|write_bytes|touch|open(?=\(\s*(?:mode\s*=\s*)?{MODE}))\(")
RECEIVER = re.compile(rf"(?:[\w.]|\({IN_CALL}*\)|\[[^][]*\])+\Z")
LITERAL = re.compile(r"""(?<![\w'"])r?(?:'[^'\n]*'|"[^"\n]*")""")
VARIABLE = re.compile(r"""(?<![\w.'"])[A-Za-z_]\w*+(?![('"])""")
MODULES = frozenset(("os", "pathlib", "sys", "for", "in", "if", "else", "and", "or", "not", "None", "__file__"))
SPACED_NAME = re.compile(r"""['"](?=[\w./ +-]{3,211}+['"])([\w./ +-]{1,200}\.\w{1,10})['"]""")
FILE_NAME = re.compile(r"""(?<![\w.+-])(?:[\w.+-]{1,100}\.\w{1,10}+(?![\w(.])|(?<=['"/])[\w.+-]{1,100}+(?=['"]))""")
IMPORT, FROM = re.compile(r"import ([\w ,.]+)"), re.compile(r"from ([\w.]+)")
MAX_TRACED = 40


class Writes(Struct):
    names: frozenset[str]
    """Bare names of files, and of folders with a slash after them."""
    anywhere: bool
    """It may write any file, so no names are given."""


@lru_cache(maxsize=8)
def writes(source: str, is_shell: bool) -> Writes | None:
    """A program that writes at all may have written any file that it names."""
    hinted = {index for index, _, _ in WRITE_WORDS.found_in(source)}
    if not any(WRITES[index][1].search(source) for index in hinted) and not (is_shell and SHELL_WRITES.search(source)):
        return None
    if _writes_anywhere(source, is_shell):
        return Writes(frozenset(), anywhere=True)
    words = re.findall(r"[\w.+-]+", source) if is_shell else FILE_NAME.findall(_words_that_may_name(source))
    words += [quoted.rpartition("/")[2] for quoted in SPACED_NAME.findall(source)]
    if not is_shell and MOVES_FOLDERS.found_in(source):
        words += [f"{word}/" for word in words + re.findall(r"""([\w.+-]{1,100})/['"]""", source)]
    return Writes(frozenset(words), anywhere=False)


def _words_that_may_name(source: str) -> str:
    return " ".join([word for word in set(source.split()) if "." in word or '"' in word or "'" in word])


def _writes_anywhere(source: str, is_shell: bool) -> bool:
    temporary = ("emp" in source or "tmp" in source) and TEMPORARY.search(source)
    if not temporary and ROAMS.search(source):
        return True
    if is_shell:
        return False
    targets = set(TARGET.findall(source))
    for method in METHOD.finditer(source) if ".write_" in source or ".touch" in source or ".open" in source else ():
        row = source[max(0, method.start() - 120) : method.start()].rpartition("\n")[2].lstrip()
        targets.add(found[0] if (found := RECEIVER.search(row)) else "unknown")
    if len(targets) > MAX_TRACED:
        return True
    traced = bool(targets)
    for origin, whole in [_origin(target, source) for target in targets if not LITERAL.fullmatch(target)]:
        if (temporary and TEMPORARY.search(origin)) or "'/tmp" in origin or '"/tmp' in origin:
            continue
        if ROAMS.search(origin) or BUILDS_NAMES.search(origin) or COMPUTES.search(origin):
            return True
        traced = traced and whole
    return not traced and bool((SEARCHES_PROJECT if temporary else BUILDS_NAMES).search(source))


def _origin(expression: str, source: str) -> tuple[str, bool]:
    """An expression with all that its variables were given, and whether every one of them could be traced."""
    texts, seen, whole = [expression], set(MODULES), True
    for text in texts:
        for name in sorted(set(VARIABLE.findall(LITERAL.sub("", text))) - seen):
            seen.add(name)
            values = _values(name, source) if len(seen) + len(texts) < MAX_TRACED else []
            whole = whole and bool(values) and not any(value.rstrip().endswith(("(", "[", "{")) for value in values)
            texts += values[:MAX_TRACED]
    return "\n".join(texts), whole


def _values(name: str, source: str) -> list[str]:
    """The rest of each row that assigns to a name, loops over it or enters a context as it."""
    values = []
    for row in [row.strip()[:400] for row in source.replace(";", "\n").split("\n") if name in row]:
        if row.startswith("with "):
            value, _, bound = row.rpartition(" as ")
            bound = bound.partition(":")[0]
        else:
            bound, _, value = row.partition(" in " if row.startswith("for ") else "=")
        if (
            value
            and name in bound
            and re.fullmatch(r"[\w ,]+|for [\w ,()]+", bound)
            and name in re.findall(r"\w+", bound)
        ):
            values.append(value)
    return values


@lru_cache(maxsize=8)
def others_run(source: str) -> frozenset[str]:
    """The bare names of the files that a script may import or start."""
    imports = " ".join(IMPORT.findall(source) + FROM.findall(source))
    found = {f"{word}.py" for word in imports.replace(",", " ").replace(".", " ").split()}
    if "exec" in source or "subprocess" in source or "runpy" in source or "system(" in source or "require" in source:
        found.update(re.findall(r"(?<![\w-])[\w-]++\.(?:py|sh|[cm]?js|rb|pl)\b", source))
        found.update(f"{name}.js" for name in re.findall(r"""require\(['"][./]+([\w-]+)""", source))
    return frozenset(found)
