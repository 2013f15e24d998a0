"""What quick JSON decoders refuse or alter, and real trajectories hold."""

import pytest

from terminal_universe.trajectories.decoding import decode


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"[NaN, -Infinity, 1e999]", "[nan, -inf, inf]"),
        (b"123456789012345678901234567890", "123456789012345678901234567890"),
        (rb'"cut \ud83d"', r"'cut \ud83d'"),
        (b'"raw\ttab"', r"'raw\ttab'"),
        (b'"caf\xe9"', r"'caf\ufffd'"),
        ('"cut \ud83d"', r"'cut \ud83d'"),
    ],
    ids=ascii,
)
def test_odd_values_are_read_as_they_were_written(text, expected):
    assert ascii(decode(text)) == expected
