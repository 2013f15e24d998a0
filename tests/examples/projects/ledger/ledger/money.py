"""Amounts are whole cents, so that sums are exact."""

import re

from ledger import LedgerError

AMOUNT = re.compile(r"(-?)(\d+)(?:\.(\d{1,2}))?")


def parse_amount(text):
    match = AMOUNT.fullmatch(text.strip())
    if not match:
        raise LedgerError(f"not an amount: {text!r}")
    sign, units, fraction = match.groups("")
    cents = int(units) * 100 + int(fraction.ljust(2, "0"))
    return -cents if sign else cents


def format_amount(cents):
    units, fraction = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units}.{fraction:02d}"
