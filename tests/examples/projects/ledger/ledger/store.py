"""Reads and writes the ledger file."""

import csv
import datetime
from dataclasses import dataclass

from ledger import LedgerError
from ledger.money import format_amount, parse_amount

COLUMNS = ["date", "category", "amount", "note"]


@dataclass(frozen=True)
class Expense:
    date: datetime.date
    category: str
    cents: int
    note: str = ""


def parse_expense(date, category, amount, note=""):
    try:
        day = datetime.date.fromisoformat(date)
    except ValueError:
        raise LedgerError(f"not a date: {date!r}") from None
    return Expense(day, category.strip().lower(), parse_amount(amount), note)


def load(path):
    """Every expense, oldest first. A ledger that does not exist yet is empty."""
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        expenses = [parse_expense(*(row[column] for column in COLUMNS)) for row in csv.DictReader(file)]
    return sorted(expenses, key=lambda expense: expense.date)


def append(path, expense):
    """Adds one row, and the header if the file is new."""
    is_new = not path.exists()
    with path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        if is_new:
            writer.writerow(COLUMNS)
        writer.writerow([expense.date, expense.category, format_amount(expense.cents), expense.note])
