"""The command line."""

import argparse
import sys
from pathlib import Path

from statements import StatementError
from statements.categories import categorise
from statements.reader import read_statement


def main():
    parser = argparse.ArgumentParser(prog="statements")
    parser.add_argument("statement", type=Path)
    options = parser.parse_args()
    try:
        bookings = read_statement(options.statement)
    except StatementError as error:
        print(f"statements: {error}", file=sys.stderr)
        return 2
    for booking in bookings:
        print(f"{booking.date} {categorise(booking.payee)} {booking.cents / 100:.2f} {booking.payee}")
    return 0


sys.exit(main())
