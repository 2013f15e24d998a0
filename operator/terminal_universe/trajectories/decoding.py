"""JSON as agents really wrote it."""

import json
from typing import Any

import msgspec

LENIENT = json.JSONDecoder(strict=False)
_strict = msgspec.json.Decoder().decode


def decode(text: bytes | str) -> Any:
    """msgspec is several times quicker, but refuses NaN, lone surrogates and raw control characters."""
    try:
        return _strict(text)
    except (ValueError, msgspec.DecodeError):
        return LENIENT.decode(text if isinstance(text, str) else text.decode(errors="replace"))
