"""What is known of every file, at the start and now, while the events of a trajectory go by."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache
from itertools import filterfalse

from msgspec import Struct

from terminal_universe.replay import names
from terminal_universe.replay.text import Sheet, Text
from terminal_universe.trajectories.bash import UNKNOWN, Glob
from terminal_universe.trajectories.events import Hunk, View
from terminal_universe.trajectories.words import Words

MAX_LINKS = 8
MAX_REPEATED = 500
AFTER_SLASH = chr(ord("/") + 1)
IRREGULAR = Words("\n\n", "\n~", "\n.\n", "\n..", "//", "/\n", "/.\n", "/./", "/..", ":", UNKNOWN)
"""Among rows of paths, the signs of one that is empty, unknown, in a home folder, on a drive or not normalised."""


class Mark(IntEnum):
    """Something that happened to all files below a folder, or to all of one name, known or not."""

    CHANGED = auto()
    """Their content may differ."""
    REPLACED = auto()
    """Besides that, they may be new."""
    REMOVED = auto()
    RESTORED = auto()
    """git put them back as they are in the commit."""


class File(Struct, eq=False):
    existed: bool | None
    """At the start."""
    original: Sheet
    current: Text | None
    """None once the file is gone."""
    clock: int = 0
    present: bool = False
    """It is known to exist now."""
    touched: bool = False
    dirty: bool = False
    """At the start it differed from the commit."""
    followed: bool = True
    """Every change to it is in `edits`."""
    edits: list[Hunk] = []
    wrote: dict[str, None] = {}
    """The lines that the agent wrote, each once, in order."""
    blob_ids: list[str] = []


def ancestors(path: str) -> tuple[str, ...]:
    """The folders above a path, the nearest first."""
    return _folder_and_above(path.rpartition("/")[0])


@lru_cache(maxsize=64)
def _folder_and_above(folder: str) -> tuple[str, ...]:
    above = []
    while folder:
        above.append(folder)
        folder = folder.rpartition("/")[0]
    return (*above, "/")


def below(ordered: list[str], prefix: str) -> list[str]:
    """The sorted paths that start with a folder's name and a slash."""
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix[:-1] + AFTER_SLASH)]


@lru_cache(maxsize=64)
def _folder_keys(folder: str) -> tuple[str, ...]:
    return (*_folder_and_above(folder), *[f"{name}/" for name in folder.split("/") if name])


class Workspace:
    def __init__(self, root: str, *, starts_clean: bool) -> None:
        self.root = root
        self.cwd: str | None = root
        self._prefix = root.rstrip("/") + "/"
        self.step = 0
        self.files: dict[str, File] = {}
        self.only_named: dict[str, None] = {}
        """Files of the start of which no line is known. Most never get further, so they have no File yet."""
        self._sizes: dict[str, int] = {}
        self.folders: set[str] = {root, *ancestors(root)}
        self.listed: dict[str, set[str]] = {}
        """The names in a folder, hidden ones aside, when it was first listed in full."""
        self.listed_late: set[str] = set()
        """A program had run by then, so its results may be among the names."""
        self.climbed: dict[str, str] = {}
        self.commit_is_start = starts_clean
        self.staged = False
        self.stash: list[tuple[int, dict[str, Text | None]]] = []
        self.changed: set[str] = set()
        self.made: dict[str, File] = {}
        """By bare name, the files that the agent wrote and that are not known to have existed."""
        self.changes = self.scripts_followed = 0
        self.links: dict[str, str] = {}
        self.ran_programs = self.may_have_removed = False
        self._marks: dict[str, dict[Mark, int]] = {}
        self._clock = 0
        self._removed_folders = False
        self._risky_steps: list[int] = []

    def resolve(self, path: str, cwd: str | None = None) -> str | None:
        """The absolute path with known links followed, so that each file has one name."""
        full = self.absolute(path, cwd)
        if not self.links:
            return full
        for _ in range(MAX_LINKS):
            if not full or not (link := next((at for at in (full, *ancestors(full)) if at in self.links), None)):
                return full
            full = self.links[link] + full.removeprefix(link)
        return None

    def resolve_rows(self, rows: list[str], cwd: str | None = None) -> list[str]:
        """The paths among the rows of a listing. Most listings are regular, and need no look at each row."""
        cwd = cwd or self.cwd
        text = "\n".join(["", *rows, ""])
        if cwd and cwd != "/" and not self.links and not IRREGULAR.found_in(text):
            regular = text.replace("\n./", "\n").split("\n")[1:-1]
            if len(regular) == len(rows) and max(map(len, rows), default=0) <= 4096:
                return [row if row[0] == "/" else f"{cwd}/{row}" for row in regular]
        return [path for row in rows if (path := self.resolve(row, cwd))]

    def link(self, path: str, target: str) -> None:
        """If the project's own name is the link, it stays the name by which its files are known."""
        if (full := self.absolute(target, path.rpartition("/")[0] or "/")) and full != "/":
            self.links.update({full: path} if path == self.root else {path: full})

    def absolute(self, path: str, cwd: str | None = None) -> str | None:
        """The absolute, normalised path, if it can be told."""
        cwd = cwd or self.cwd
        if not path or UNKNOWN in path or isinstance(path, Glob) or "\n" in path or len(path) > 4096:
            return None
        if path[0] == "~":
            home = "/".join(self.root.split("/")[:3]) if self.root.startswith(("/home/", "/Users/")) else "/root"
            path = home + path[1:] if path[1:2] in ("", "/") else f"/home/{path[1:]}"
        elif ":" in path and path[1:3] in (":\\", ":/"):
            path = "/" + path.replace("\\", "/")
        if path[0] != "/" and cwd is None:
            return None
        full = path if path[0] == "/" else f"{cwd}/{path.removeprefix('./')}"
        if "/." in full or "//" in full or full[-1] == "/":
            full = posixpath.normpath("/" + full.lstrip("/"))
            if "../" in path and not self.is_inside(full):
                self.climbed[full] = path
        return full

    def is_inside(self, path: str) -> bool:
        return path.startswith(self._prefix)

    def mark_new_folder(self, word: str) -> None:
        """Whatever turns up in this folder may be new. If where it lies is not known, that goes for its name."""
        if path := self.resolve(word):
            self.mark(path, Mark.REPLACED)
        elif name := word.strip("/.").rpartition("/")[2]:
            self.mark(f"{name}/", Mark.REPLACED)

    def knows(self, path: str | None) -> bool:
        return path in self.files or path in self.only_named

    def list_files(self, paths: Iterable[str], folder: str | None = None) -> None:
        """`folder`, if given, is the one that directly holds them all."""
        named = dict.fromkeys(paths)
        followed = self.files.keys() & named
        if self._marks:
            followed.update(filter(self._marks_on, named))
        if self.ran_programs:
            followed.update(filter(self._may_be_a_result, filterfalse(self.only_named.__contains__, named)))
        for path in sorted(followed):
            self.exists(path)
            del named[path]
        self.only_named |= named
        for above in {folder} if folder and named else {path.rpartition("/")[0] for path in named}:
            self._add_folder(above)

    def see_size(self, path: str, size: int) -> None:
        if size and path in self.only_named:
            self._sizes.setdefault(path, size)
        elif (text := self.exists(path).current) and text.sheet and not text.blur:
            text.sheet.size = text.sheet.size or size

    def _add_folder(self, folder: str) -> None:
        while folder and folder not in self.folders:
            self.folders.add(folder)
            folder = folder.rpartition("/")[0]

    def count_remaining(self, ordered: list[str]) -> int:
        """How many of these sorted paths are in the project, and not in a folder that was removed."""
        inside = below(ordered, self._prefix)
        marks = map(self._marks_on, inside) if self._removed_folders else ()
        return len(inside) - sum(any(mark is Mark.REMOVED for _, mark in own) for own in marks if own)

    def file(self, path: str) -> File:
        if (file := self.files.get(path)) is None:
            sheet = Sheet()
            file = self.files[path] = File(None, sheet, Text.of(sheet))
            if path in self.only_named:
                del self.only_named[path]
                file.existed = file.present = True
                sheet.size = self._sizes.pop(path, None)
            elif self._may_be_new(path):
                file.current, file.touched = Text.unknown(), True
        if file.clock < self._clock:
            self._catch_up(path, file)
        return file

    def _marks_on(self, path: str) -> list[tuple[int, Mark]]:
        if not self._marks:
            return []
        folder, _, name = path.rpartition("/")
        keys = self._marks.keys() & (path, name, *_folder_keys(folder))
        return [(clock, mark) for key in keys for mark, clock in self._marks[key].items()] if keys else []

    def _may_be_new(self, path: str) -> bool:
        for _, mark in self._marks_on(path):
            if mark is Mark.REPLACED or mark is Mark.REMOVED:
                return True
        return self.ran_programs and self._may_be_a_result(path)

    def _may_be_a_result(self, path: str) -> bool:
        child, listed = path, False
        for folder in ancestors(path) if self.listed else ():
            name = child.rpartition("/")[2]
            if folder in self.listed and not name.startswith("."):
                if name not in self.listed[folder]:
                    return True
                listed = listed or (child == path and (folder not in self.listed_late or names.looks_like_source(name)))
            child = folder
        if listed:
            return False
        inside = path.removeprefix(self.root)
        # Programs write their results near to where they are run.
        near = inside.count("/") <= 2 or not self.is_inside(path)
        return (near and not names.looks_like_source(path)) or bool(names.MADE_BY_TOOLS.search(inside))

    def _catch_up(self, path: str, file: File) -> None:
        for clock, mark in sorted(self._marks_on(path)):
            if clock <= file.clock:
                continue
            if mark is Mark.RESTORED:
                self.restore(file)
            elif mark is Mark.REMOVED:
                file.current, file.present, file.touched = None, False, True
            else:
                file.current, file.followed = Text.unknown(), False
        file.clock = self._clock

    def mark(self, key: str, mark: Mark) -> None:
        """The key is an absolute path, a file's bare name, or a folder's bare name and a slash."""
        self._clock += 1
        self._removed_folders |= mark is Mark.REMOVED
        self._marks.setdefault(key, {})[mark] = self._clock
        self.take_risk()

    def is_untouched(self) -> bool:
        return not self.changes and not self._marks

    def lose_track(self) -> None:
        """Any file may have been written or made."""
        self.mark("/", Mark.REPLACED)

    def repeat_unseen_changes(self) -> None:
        if len(self._marks) > MAX_REPEATED:
            self.mark("/", Mark.CHANGED)
            return
        for key, marks in self._marks.items():
            if Mark.CHANGED in marks or Mark.REPLACED in marks:
                self.mark(key, Mark.CHANGED)

    def dirty_paths(self) -> list[str]:
        return [path for path, file in self.files.items() if file.dirty]

    def take_risk(self) -> None:
        """Something happened at this step that replay may have misjudged."""
        self._risky_steps.append(self.step)

    def restore(self, file: File) -> None:
        if file.existed is False:
            file.current = file.current and Text.unknown() if self.staged else file.current
        elif self.commit_is_start and not file.dirty and not self.staged and (file.existed or not file.touched):
            file.current, file.edits, file.followed = Text.of(file.original), [], True
        else:
            file.current, file.followed = Text.unknown(), False

    def exists(self, path: str) -> File:
        file = self.file(path)
        if not file.present:
            file.present = True
            if file.existed is None and not file.touched:
                file.existed = True
            self._add_folder(path.rpartition("/")[0])
        if file.current is None:
            file.current, file.followed = Text.unknown(), False
        return file

    def missing(self, path: str) -> None:
        file = self.file(path)
        if file.existed is None and not file.touched and not self.may_have_removed:
            file.existed = False
        file.current, file.present = None, False

    def text(self, path: str) -> Text:
        return self.file(path).current or Text.unknown()

    def see(self, path: str, view: View) -> None:
        file = self.exists(path)
        text = file.current or Text.unknown()
        if (since := text.contradiction(view)) is not None:
            # The file changed unseen, perhaps a while ago: what was learnt since the first chance of that is void.
            chance = bisect_left(self._risky_steps, since)
            if chance < len(self._risky_steps) and any(piece.sheet is file.original for piece in text.pieces):
                file.original.forget_from(max(since + 1, self._risky_steps[chance]))
            text = file.current = Text.unknown()
            file.followed = False
        text.learn(view, self.step)

    def change(self, path: str, text: Text | None, wrote: Iterable[str] = (), edit: Hunk | None = None) -> File:
        file = self.file(path)
        file.current, file.present, file.touched = text, text is not None, True
        file.wrote.update(dict.fromkeys(wrote))
        if file.wrote and not file.existed:
            self.made[path.rpartition("/")[2]] = file
        self.changed.add(path)
        self.changes += 1
        if edit:
            file.edits.append(edit)
        else:
            file.followed = False
        self.take_risk()
        return file

    def distrust(self, word: str, cwd: str | None = None, wrote: Iterable[str] = ()) -> None:
        """Whatever this word names may have been written, in a way that cannot be followed."""
        if path := self.resolve(word, cwd):
            if path in self.folders:
                self.mark(path, Mark.CHANGED)
                return
            present = self.file(path).present
            self.change(path, Text.unknown(), wrote).present = present
            if not present and not names.looks_like_a_file(path):
                self.mark(path, Mark.REPLACED)
            return
        folder, _, name = word.rpartition("/")
        if name and not any(sign in name for sign in (UNKNOWN, "*", "?", "[")):
            self.mark(name, Mark.REPLACED)
            return
        while any(sign in folder for sign in (UNKNOWN, "*", "?", "[")):
            folder = folder.rpartition("/")[0]
        scope = self.resolve(folder or ".", cwd) if not word.startswith(UNKNOWN) else None
        self.mark(scope or "/", Mark.REPLACED if UNKNOWN in word else Mark.CHANGED)
