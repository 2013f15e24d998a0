"""What a file's name suggests, for the cases in which nothing better is known."""

import re
from collections.abc import Iterable


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SOURCE_ENDINGS = word_set(
    "py pyi pyx pxd c h cc cpp cxx hpp hh rs go java kt kts scala js jsx mjs cjs ts tsx vue svelte rb php pl pm lua "
    "swift m mm cs fs ml mli hs ex exs erl clj r jl dart zig pony sh bash zsh bat ps1 sql proto css scss less md rst "
    "adoc tex toml cfg ini yaml yml gradle cmake mk in cbl cob f90 s asm tf j2 jinja tpl mod"
)
DATA_ENDINGS = word_set(
    "txt json jsonl csv tsv xml html htm log out dat lock sum conf env properties po pot svg png jpg jpeg gif ico pdf "
    "ipynb patch diff gz zip db sqlite"
)
FILE_ENDINGS = SOURCE_ENDINGS | DATA_ENDINGS
PLAIN_NAMES = word_set(
    "Makefile Dockerfile LICENSE README COPYING NOTICE AUTHORS CHANGELOG Gemfile Rakefile .gitignore .gitattributes "
    ".editorconfig .dockerignore .env"
)
MADE_BY_TOOLS = re.compile(
    r"/(?:__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.hypothesis|\.tox|\.eggs|node_modules|\.?venv|_?build|dist"
    r"|target|htmlcov|\.next|[^/]*\.egg-info)/|\.(?:pyc|o|so|class|orig|rej|bak|log|out|tmp)$|/migrations/\d"
)
USES_TABS = re.compile(r"(?:/(?:GNU)?[Mm]akefile[^/]*|\.(?:go|mk|mak|tsv|tab)|/go\.mod|/\.gitmodules)$")


def ending(path: str) -> str:
    stem, _, last = path.rpartition("/")[2].rpartition(".")
    return last.lower() if stem else ""


def looks_like_a_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    stem, _, last = name.rpartition(".")
    return (stem != "" and last.lower() in FILE_ENDINGS) or name in PLAIN_NAMES


def files_among(paths: Iterable[str]) -> list[str]:
    """The first tests are short cuts for the usual file, and for the usual folder, which has no dot or capital."""
    return [
        path
        for path in paths
        if ((split := path.rpartition("."))[2] in FILE_ENDINGS and split[0][-1:] not in "/")
        or ((split[1] or not path.islower()) and looks_like_a_file(path))
    ]


def looks_like_source(path: str) -> bool:
    return ending(path) in SOURCE_ENDINGS or path.rpartition("/")[2] in PLAIN_NAMES
