"""Signs that the result of a tool with an ordinary name is not the bare output, but a scaffold's own words."""

import re

STREAM = r"std(?:out|err)|standard (?:output|error)|(?:exit|return)[ _]?(?:code|status)"
LABEL = rf"{STREAM}|(?:(?:command|tool|shell)[ _])?(?:output|result|response)|command|status|observation"
OPENING = re.compile(
    rf"\s*(?:(?i:[#*=\[(< -]{{0,6}}(?:{LABEL})(?:[*]*[:=>\])]| [=-]{{3}}| \(|\n))|```|\$ \S|<(?:error|file|content)\b"
    r"|(?:Error|ERROR|Exception|[A-Z]\w+(?:Error|Exception))(?::| (?:executing|running|calling|while|in) )"
    r"|(?:The )?(?:[Cc]ommand|[Tt]ool|[Pp]rocess|Execution) (?:\S+ )?(?:ran|executed|completed|succeeded|failed|exited)"
    rf"|\w+\((?:args|{STREAM}|output|content)=)"
)
CLOSING = re.compile(rf"(?i)\n[#*=\[(< -]{{0,6}}/?(?:{STREAM})(?:[:=>\])]| [=-]{{3}})")
RECORD = re.compile(r"""\s*\[?\s*\{\s*["']""")
STREAM_KEY = re.compile(rf"""(?i)["'](?:{STREAM})["']:""")
RESULT_KEY = re.compile(r"""["'](?:output|result|contents?|text|lines|data|error|success|ok|status)["']:""")
NOTICE = re.compile(
    r"\s*[A-Z\[(<][^\n]{0,200}?(?i:\b(?:denied|too (?:large|big|long)|not (?:shown|found|allowed|permitted|available"
    r"|running|supported|exist|be read)|binary|is empty|empty file|no (?:output|content)|timed? ?out|unable to|cannot"
    r"|failed|ignored|unchanged|exceeds|blocked|rejected|interrupted|cancell?ed|unavailable|is a directory)\b)"
    r"[^\n]{0,300}\s*\Z"
)
HEADING = re.compile(
    r"\s*(?:(?:File|Path|Contents?|Lines)(?: contents?| path)?:|(?:File c|C)ontents? of |Here(?: is|'s| are) the "
    r"|(?:Successfully r|R)ead(?:ing)? (?:file|\d+ lines)|(?:==>|===|---) \S+\.\w+ [<=-]|\[File: )"
)
NUMBERED = re.compile(r"^[ \[]*(?:L|[Ll]ine )?(\d{1,9}) ?[:|\]\t→│]", re.MULTILINE)


def is_wrapped(text: str, asked_for: str) -> bool:
    """`asked_for` is the command or the path. A file that only looks like a wrapper is a gap."""
    if RECORD.match(text):
        ends = f"{text[:300]} {text[-300:]}"
        return bool(STREAM_KEY.search(ends) or ("json" not in asked_for and RESULT_KEY.search(ends)))
    return bool(OPENING.match(text) or NOTICE.match(text) or CLOSING.search(text, max(0, len(text) - 500)))


def is_decorated(text: str) -> bool:
    """Whether a viewer put a heading above the lines, or numbers in front of them."""
    numbers = list(map(int, NUMBERED.findall(text, 0, 2000)))
    counted = len(numbers) > 1 and numbers[1] == numbers[0] + 1 and len(numbers) + 4 > text.count("\n", 0, 2000)
    return bool(counted or NUMBERED.match(text) or HEADING.match(text))
