"""Selects and sums expenses."""

import re
from collections import Counter

from ledger import LedgerError


def in_month(expenses, month):
    """The expenses of a month given as YYYY-MM, or all of them for None."""
    if month is None:
        return list(expenses)
    if not re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", month):
        raise LedgerError(f"not a month: {month!r}")
    return [expense for expense in expenses if expense.date.strftime("%Y-%m") == month]


def totals(expenses):
    """Cents by category, in alphabetical order."""
    sums = Counter()
    for expense in expenses:
        sums[expense.category] += expense.cents
    return dict(sorted(sums.items()))
