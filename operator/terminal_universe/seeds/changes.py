"""What a source agent changed: which of it is tests, and each file's text at the end."""

import re
from pathlib import PurePosixPath

from terminal_universe.api.seed import Change, Edit, Seed
from terminal_universe.seeds.lines import as_lines

TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")


def written_tests(seed: Seed) -> list[str]:
    """The Python test files that the run extended, or wrote with a test in them, and whose every change is known."""
    return sorted(
        path
        for path, change in seed.changes.items()
        if TEST_FILE.search(path)
        and (change.final_text is not None or change.edits)
        and not change.deleted
        and (path in seed.files or any("def test" in line for line in change.added_lines))
    )


def folders_of_tests(paths: list[str]) -> list[str]:
    """For each test file that has one, the innermost folder named for tests."""
    nearest = (next((up for up in PurePosixPath(p).parents if up.name in ("test", "tests")), None) for p in paths)
    return sorted({str(folder) for folder in nearest if folder})


def final_text(change: Change, before: str | None) -> str | None:
    """None if the trajectory does not show it, or its edits do not fit."""
    crlf = before is not None and "\r\n" in before and before.count("\r\n") == before.count("\n")
    text = change.final_text
    if text is None and change.edits is not None and before is not None:
        text = before.replace("\r\n", "\n") if crlf else before
        for edit in change.edits:
            text = None if text is None else _edited(text, edit)
    return text and (text.replace("\r\n", "\n").replace("\n", "\r\n") if crlf else text)


def _edited(text: str, edit: Edit) -> str | None:
    if edit.start is None:
        old, new = ("\n".join(line.removesuffix("\r") for line in lines) for lines in (edit.old, edit.new))
        return text.replace(old, new) if text.count(old) == 1 else None
    lines, wanted = as_lines(text), [line.rstrip() for line in edit.old]
    bare = [line.rstrip() for line in lines]
    # Completion may have filled a gap with another number of lines.
    places = [at for at in range(len(lines) + 1) if bare[at : at + len(wanted)] == wanted]
    if edit.start - 1 not in places and len(places) != 1:
        return None
    at = edit.start - 1 if edit.start - 1 in places else places[0]
    lines[at : at + len(wanted)] = edit.new
    return "\n".join(lines) + ("\n" if lines and (text.endswith("\n") or not text) else "")
