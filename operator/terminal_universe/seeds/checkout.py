"""The real project at a trajectory's start: which commit, what differed from it, and its files without secrets."""

import re
import stat
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from terminal_universe.api.documents import Checkout
from terminal_universe.api.seed import Seed, SeedFile, Span
from terminal_universe.config.settings import Limits, RepositorySettings
from terminal_universe.errors import Rejection, SetupError
from terminal_universe.redaction.fragments import CREDENTIAL_FILE
from terminal_universe.redaction.seeds import redact_seed
from terminal_universe.seeds.archives import LEFT_OUT, File, laid_file, pack
from terminal_universe.seeds.confirming import Comparison, compare, paths_to_read
from terminal_universe.seeds.git import COMMIT_ID, Item, Repository
from terminal_universe.seeds.merging import started
from terminal_universe.store.base import digest_of

CANDIDATES = 50
SUBMODULE = 0o160000
LFS_POINTER = b"version https://git-lfs"
BINARY = re.compile(rb"[\0-\x08]")
NAME_IT = "name the commit with URL#COMMIT, or with `commit`"


class Found(NamedTuple):
    commit: str
    tree: dict[str, Item]
    comparison: Comparison
    how: str


def named_commit(seed: Seed, mapping: RepositorySettings) -> str | None:
    commit = (seed.origin.commit or "").lower()
    return mapping.commit or (commit if COMMIT_ID.fullmatch(commit) else None)


def check_out(
    repository: Repository, mapping: RepositorySettings, seed: Seed, limits: Limits
) -> tuple[Checkout, bytes]:
    """The checkout, and its archive."""
    commit, tree, comparison, how = _Search(repository, mapping, seed).find()
    items = {path: item for path, item in tree.items() if path not in comparison.removed}
    ids = [item.id for item in items.values() if item.mode != SUBMODULE]
    if len(items) > limits.checkout_files or repository.size(ids) > limits.checkout_bytes:
        most = f"{limits.checkout_files:,} files, or limits.checkoutBytes, {limits.checkout_bytes:,} bytes"
        raise SetupError("CheckoutTooLarge", f"commit {commit[:10]} holds more than limits.checkoutFiles, {most}")
    blobs = repository.blobs(ids)
    files = {path: File(item.mode, blobs[item.id]) for path, item in items.items() if item.mode != SUBMODULE}
    submodules = sorted(items.keys() - files.keys())
    for path in comparison.modified + comparison.untracked:
        laid = laid_file(seed.files[path])
        files[path] = File(files[path].mode, laid.data) if path in files else laid
    stores = [path for path, file in files.items() if CREDENTIAL_FILE.search(path) and BINARY.search(file.data)]
    files = _redacted({path: file for path, file in files.items() if path not in stores}, seed, comparison)
    archive = pack(files | dict.fromkeys(submodules, File(stat.S_IFDIR, b"")))
    remarks = {
        "laid over the commit as the trajectory shows them": comparison.modified + comparison.untracked,
        "removed, since the trajectory found them absent": comparison.removed,
        "left out, since they are not in the commit and were seen only in part": comparison.left_out,
        "left out, since they may hold credentials and are not text that can be redacted": stores,
        "submodules, which stay empty": submodules,
        "Git LFS pointers, which stay so": [path for path, file in files.items() if file.data.startswith(LFS_POINTER)],
    }
    checkout = Checkout(
        commit=commit,
        archive=digest_of(archive),
        files=len(files),
        lines=sum(file.data.count(b"\n") for file in files.values() if file.is_text),
        notes=[how] * bool(how) + [f"{what}: {_some(paths)}" for what, paths in remarks.items() if paths],
    )
    return checkout, archive


def _some(paths: list[str]) -> str:
    shown = ", ".join(paths[:5]).encode(errors="replace").decode()
    return shown + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")


class _Search:
    def __init__(self, repository: Repository, mapping: RepositorySettings, seed: Seed) -> None:
        self._repository, self._mapping, self._seed = repository, mapping, seed
        self._blobs: dict[str, bytes] = {}
        root, directory = PurePosixPath(seed.root), mapping.directory or seed.root
        if not root.is_relative_to(directory):
            raise Rejection("RepositoryMismatch", f"the trajectory's folder, {root}, is not within {directory}")
        self._prefix = repository.prefix() + "".join(f"{part}/" for part in root.relative_to(directory).parts)

    def find(self) -> Found:
        if not (name := named_commit(self._seed, self._mapping)):
            return self._by_time() if started(self._seed) else self._by_content()
        if not (commit := self._repository.commit(name)):
            raise SetupError("CommitNotFound", f"{self._mapping.url} has no commit {name}: push it, or {NAME_IT}")
        return self._confirmed(self._look_at(commit), recorded=not self._mapping.commit)

    def _by_time(self) -> Found:
        """A work tree may have been behind its branch, so an earlier commit that needs nothing laid over it wins."""
        branch = self._branch()
        where = ("--first-parent", branch) if branch else ("--branches", "--remotes")
        commits = self._repository.history(f"--max-count={CANDIDATES}", f"--before={started(self._seed)}", *where)
        if exact := next(self._exact(commits), None):
            newest = branch and exact.commit == commits[0]
            return exact._replace(how="" if newest else f"{exact.commit[:10]} is the latest earlier commit that fits")
        if not branch or not commits:
            raise Rejection("CommitUnknown", f"no commit from before the trajectory's start fits it: {NAME_IT}")
        return self._confirmed(self._look_at(commits[0]), recorded=False)

    def _by_content(self) -> Found:
        """With no time to go by, a later commit that also fits could bring later history in."""
        commits = self._repository.history(f"--max-count={CANDIDATES + 1}", self._branch() or "--branches")
        fitting = self._exact(commits if len(commits) <= CANDIDATES else [])
        if not (first := next(fitting, None)) or any(other.tree != first.tree for other in fitting):
            message = f"the trajectory gives no commit and no time, and its lines do not single one out: {NAME_IT}"
            raise Rejection("CommitUnknown", message)
        return first._replace(how=f"{first.commit[:10]} is the only commit that fits")

    def _branch(self) -> str | None:
        names = [f"refs/{place}/{self._seed.origin.branch}" for place in ("heads", "remotes/origin")]
        return next(filter(None, map(self._repository.commit, names)), None) if self._seed.origin.branch else None

    def _exact(self, commits: list[str]) -> Iterator[Found]:
        for found in map(self._look_at, commits):
            if not found.comparison.modified and not _objection(found, recorded=False):
                yield found

    def _confirmed(self, found: Found, *, recorded: bool) -> Found:
        if objection := _objection(found, recorded=recorded):
            raise Rejection("RepositoryMismatch", f"commit {found.commit[:10]} does not fit: {objection}")
        return found

    def _look_at(self, commit: str) -> Found:
        whole = self._repository.tree(commit).items()
        inside = ((path.removeprefix(self._prefix), item) for path, item in whole if path.startswith(self._prefix))
        tree = {path: item for path, item in inside if {"", ".", "..", *LEFT_OUT}.isdisjoint(path.lower().split("/"))}
        needed = {tree[path].id for path in paths_to_read(self._seed, tree)}
        self._blobs = {each: self._blobs[each] for each in needed & self._blobs.keys()}
        self._blobs |= self._repository.blobs(needed - self._blobs.keys())
        return Found(commit, tree, compare(self._seed, tree, self._blobs), "")


def _objection(found: Found, *, recorded: bool) -> str:
    """A commit that the trajectory recorded needs less proof than one that was sought or given."""
    result = found.comparison
    if result.faults:
        return "; ".join(result.faults[:3])
    if not found.tree or ((result.untracked or result.left_out) and not (result.agreeing or result.modified)):
        return "it has none of the files that the trajectory shows"
    if recorded:
        return ""
    if result.holds_changes or result.removed:
        return "it already holds what the trajectory wrote"
    if len(result.agreeing) < max(1, len(result.modified)):
        return f"of the files that the trajectory shows, {len(result.agreeing)} agree and {len(result.modified)} differ"
    return ""


def _redacted(files: dict[str, File], seed: Seed, comparison: Comparison) -> dict[str, File]:
    """What was redacted in the trajectory is here too, where there may be less to know it by."""
    texts = {path: file.data.decode(errors="surrogateescape") for path, file in files.items() if file.is_text}
    for path, text in texts.items():
        hidden = comparison.hidden_lines.get(path, {}) | comparison.secrets
        for real in sorted((real for real in hidden if real in text), key=len, reverse=True):
            text = texts[path] = text.replace(real, hidden[real])
    as_seen = {
        path: SeedFile.model_construct(spans=[Span.model_construct(start=1, lines=[texts.get(path, "")], step=0)])
        for path in files
    }
    cleared = redact_seed(seed.model_copy(update={"files": as_seen})).files
    return {
        path: File(file.mode, "\n".join(new.spans[0].lines).encode(errors="surrogateescape")) if file.is_text else file
        for file, (path, new) in zip(files.values(), cleared.items(), strict=True)
    }
