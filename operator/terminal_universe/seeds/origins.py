"""What a row's own metadata says of its project and its task."""

import hashlib
import re
from pathlib import PurePosixPath

from terminal_universe.api.seed import Seed
from terminal_universe.errors import Rejection

SWE_BENCH_VERIFIED = frozenset(
    {
        *("astropy/astropy", "django/django", "matplotlib/matplotlib", "mwaskom/seaborn", "pallets/flask"),
        *("psf/requests", "pydata/xarray", "pylint-dev/pylint", "pytest-dev/pytest", "scikit-learn/scikit-learn"),
        *("sphinx-doc/sphinx", "sympy/sympy"),
    }
)
TERMINAL_BENCH = re.compile(r"terminal[-_ ]?bench|\bt-?bench\b", re.I)
CANARY = "terminal-bench-canary"
# As SWE-bench and its kin name a task (`psf__requests-2931`, `pudo__dataset.5c2dc8d3.pr_1`) and a folder.
INSTANCE = re.compile(r"([\w-]+?)__([\w.-]+?)(?:\.[0-9a-f]{8}\..*|-\d+(?:_\d+)?)")
FOLDER = re.compile(r"([a-zA-Z0-9-]+)__([\w.-]+?)(?:__[\w.]+)?")
ADDRESS = re.compile(r"([\w.-]+)/([\w.-]+?)(?:\.git)?/?$")


def repository_of(seed: Seed) -> str | None:
    """As `owner/name`, in lower case."""
    origin = seed.origin
    found = (
        INSTANCE.fullmatch(origin.instance_id or "")
        or ADDRESS.search((origin.repository or "")[-200:])
        or (None if origin.branch else FOLDER.fullmatch(PurePosixPath(seed.root).name))  # not a person's own folder
    )
    return f"{found[1]}/{found[2]}".lower() if found else None


def problem_of(seed: Seed) -> bytes | None:
    """Equal for runs that were given one problem in one repository."""
    if not (repository := repository_of(seed)):
        return None
    statement = "".join(seed.requests[0].replace(seed.root, "").split())
    return hashlib.sha256(f"{repository}\0{statement}".encode()).digest()


def commits_differ(first: str | None, second: str | None) -> bool:
    return bool(first and second and not (first.startswith(second) or second.startswith(first)))


def same_instance(first: Seed, second: Seed) -> bool:
    """Runs of one benchmark task each start from a fresh copy of its image."""
    return bool(first.origin.instance_id) and first.origin.instance_id == second.origin.instance_id


def refuse_benchmarks(seed: Seed, place: str) -> None:
    """Many scaffolds record their task only in the name of the file or of its folder."""
    origin = seed.origin
    files = [*seed.files.values(), *seed.outside_files.values()]
    texts = [*seed.requests, *(line for file in files for span in file.spans for line in span.lines)]
    if TERMINAL_BENCH.search(f"{origin.repository} {origin.instance_id}") or any(CANARY in text for text in texts):
        raise Rejection("TerminalBench", "it is derived from Terminal-Bench")
    named, names = repository_of(seed), "/".join(PurePosixPath(place).parts[-2:]).lower()
    for repository in sorted(SWE_BENCH_VERIFIED):
        if repository == named or re.search(rf"{repository.replace('/', '__')}-\d", names):
            raise Rejection("SweBenchVerified", f"{repository} is one of SWE-bench Verified's repositories")
