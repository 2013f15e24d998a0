"""The bank's export format."""

import csv
import datetime
import re
from typing import NamedTuple

from statements import StatementError

HEADER = ["Booked", "Status", "Text", "Amount"]
AMOUNT = re.compile(r"(\d{1,3}(?:\.\d{3})*),(\d\d)(-?)")
CARD_PREFIX = re.compile(r"^(CARD|DEBIT) \d{4} ")


class Booking(NamedTuple):
    date: datetime.date
    payee: str
    cents: int


def parse_amount(text):
    """Cents spent. The bank marks money that left the account with a trailing minus."""
    match = AMOUNT.fullmatch(text.strip())
    if not match:
        raise StatementError(f"not an amount: {text!r}")
    cents = int(match[1].replace(".", "") + match[2])
    return cents if match[3] else -cents


def parse_booking(booked, text, amount):
    try:
        date = datetime.datetime.strptime(booked, "%d.%m.%Y").date()
    except ValueError:
        raise StatementError(f"not a date: {booked!r}") from None
    return Booking(date, CARD_PREFIX.sub("", " ".join(text.split())).title(), parse_amount(amount))


def read_statement(path):
    """Settled expenses and refunds, oldest first. Other income is left out."""
    try:
        rows = list(csv.reader(path.read_text(encoding="latin-1").splitlines(), delimiter=";"))
    except OSError as error:
        raise StatementError(f"cannot read {path}: {error.strerror}") from None
    if HEADER not in rows:
        raise StatementError(f"{path} is not a statement")
    bookings = []
    for row in rows[rows.index(HEADER) + 1 :]:
        if len(row) == len(HEADER) and row[1] != "PENDING":
            booking = parse_booking(row[0], row[2], row[3])
            if booking.cents > 0 or "REFUND" in row[2]:
                bookings.append(booking)
    return sorted(bookings, key=lambda booking: booking.date)
