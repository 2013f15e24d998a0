"""Validation errors, worded for people."""

from pydantic import ValidationError


def explain(error: ValidationError) -> str:
    """One line that names each field at fault. It leaves the values out, because they may be secret."""
    faults = (
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
        for fault in error.errors()
    )
    return "; ".join(faults)
