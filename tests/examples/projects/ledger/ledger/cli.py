"""The command line."""

import argparse
import sys
from pathlib import Path

from ledger import LedgerError, report, store
from ledger.money import format_amount


def run_add(options):
    store.append(options.file, store.parse_expense(options.date, options.category, options.amount, options.note))
    return 0


def run_list(options):
    for expense in report.in_month(store.load(options.file), options.month):
        print(f"{expense.date} {expense.category} {format_amount(expense.cents)} {expense.note}".rstrip())
    return 0


def run_summary(options):
    totals = report.totals(report.in_month(store.load(options.file), options.month))
    for category, cents in totals.items():
        print(f"{category} {format_amount(cents)}")
    print(f"total {format_amount(sum(totals.values()))}")
    return 0


def build_parser():
    parser = argparse.ArgumentParser(prog="ledger")
    parser.add_argument("--file", type=Path, default=Path("data/expenses.csv"))
    commands = parser.add_subparsers(dest="command", required=True)

    add = commands.add_parser("add", help="record an expense")
    add.add_argument("date")
    add.add_argument("category")
    add.add_argument("amount")
    add.add_argument("--note", default="")
    add.set_defaults(run=run_add)

    listing = commands.add_parser("list", help="print expenses, oldest first")
    listing.add_argument("--month")
    listing.set_defaults(run=run_list)

    summary = commands.add_parser("summary", help="print the total of each category")
    summary.add_argument("--month")
    summary.set_defaults(run=run_summary)
    return parser


def main(argv=None):
    options = build_parser().parse_args(argv)
    try:
        return options.run(options)
    except LedgerError as error:
        print(f"ledger: {error}", file=sys.stderr)
        return 2
