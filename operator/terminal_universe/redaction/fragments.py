"""A seed holds parts of files and of lines. These passages put them back beside what marks them as secrets."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ahocorasick_rs import BytesAhoCorasick

from terminal_universe.api.seed import Change, Seed, SeedFile
from terminal_universe.redaction import values
from terminal_universe.redaction.findings import Passage

CREDENTIAL_FILE = re.compile(
    r"(?:^|/)(?:\.env[\w.-]{0,40}|[._](?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|kubeconfig"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|(?:secrets?|credentials?)(?:\.(?:json|ya?ml|toml|ini|xml|txt|properties))?)$"
    r"|\.(?:env|p12|pfx|pkcs12|jks|jceks|bks|keystore|kdbx?|keytab|keychain(?:-db)?|key|pem|p8|pk8|ppk|snk)$"
    r"|(?:^|/)(?:keystore|secring\.gpg|key[34]\.db)$",
    re.IGNORECASE,
)
_BARE_VALUE = re.compile(r"""\s*+=?["']?([^\s"'=:]{6,}+={0,2})["']?\s*+""")
_AROUND = 300


def surroundings(seed: Seed, shown: Mapping[str, list[str]]) -> Iterator[Passage]:
    """`shown` has, by the seed's name for a file, texts that it held at some time and that the seed does not keep."""
    files = seed.files | seed.outside_files
    for path in files.keys() | seed.changes.keys():
        file, change, others = files.get(path, SeedFile()), seed.changes.get(path, Change()), shown.get(path, [])
        spans = ["\n".join(span.lines) for span in file.spans]
        known = "\n".join([*spans, *others, change.final_text or ""])
        edits = [("\n".join(edit.old), "\n".join(edit.new), edit.start) for edit in change.edits or ()]
        written = [*change.added_lines, *(text for old, new, _ in edits for text in (old, new))]
        yield from (Passage(text, path) for text in others)
        if "PRIVATE KEY--" in known or any("PRIVATE KEY--" in text for text in written):
            yield Passage("\n".join(written), path, among_keys=True)
            yield Passage("" if file.complete else "\n".join(spans), path, among_keys=True)
        for old, new, start in edits:
            if start is None:
                yield from (Passage(text, path) for text in (_swapped(known, old, new), _swapped(known, new, old)))
        if CREDENTIAL_FILE.search(path):
            yield from (Passage(f"PASSWORD={value}", ".env") for value in _nameless(written, known))


def sightings(seed: Seed, outputs: Iterable[str]) -> Iterator[Passage]:
    """Where a tool's output shows a bare value that the agent wrote: its line, and the one before."""
    paths = {
        bare[1].encode(): path
        for path, change in seed.changes.items()
        if change.final_text is None
        for line in change.added_lines
        if (bare := _BARE_VALUE.fullmatch(line))
    }
    if not (wanted := list(paths)):
        return
    data = "\n".join(outputs).encode(errors="replace")
    for index, start, end in BytesAhoCorasick(wanted).find_matches_as_indexes(data, overlapping=True):
        before = b"\n".join(data[max(0, start - _AROUND) : end].split(b"\n")[-2:])
        around = before + data[end : end + _AROUND].partition(b"\n")[0]
        yield Passage(around.decode(errors="replace"), paths[wanted[index]])


def _swapped(text: str, old: str, new: str) -> str:
    """The lines around an edit whose place is unknown, with its other side put in."""
    if not old or (at := text.find(old)) < 0:
        return ""
    start, end = text.rfind("\n", 0, max(0, at - _AROUND)) + 1, text.find("\n", at + len(old))
    return text[start:at] + new + text[at + len(old) : None if end < 0 else end]


def _nameless(written: list[str], known: str) -> Iterator[str]:
    """Values that were put into a line that nobody saw, and that look like no word."""
    for text in written:
        if not (bare := _BARE_VALUE.fullmatch(text)) or bare[1] in known or values.is_words(bare[1]):
            continue
        if values.is_random(bare[1]) or any(len(part) >= 8 for part in re.split("[-_./]", bare[1])):
            yield bare[1]
