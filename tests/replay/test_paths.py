"""A listing resolved all at once, against each of its rows resolved alone."""

from itertools import product

from terminal_universe.replay.workspace import Workspace

PIECES = ["", ".", "..", "/", "~", "a", ".b", "C:", "\0", "\n"]


def test_the_rows_of_a_listing_resolve_as_each_would_alone():
    workspace = Workspace("/app", starts_clean=True)
    for pieces, folder in product(product(PIECES, repeat=4), ["/app/src", "/"]):
        rows = ["./x.py", "".join(pieces)]
        assert workspace.resolve_rows(rows, folder) == [p for row in rows if (p := workspace.resolve(row, folder))]
