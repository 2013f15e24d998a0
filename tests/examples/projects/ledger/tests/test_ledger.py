import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from ledger import LedgerError
from ledger.money import format_amount, parse_amount


def ledger(*arguments):
    return subprocess.run([sys.executable, "-m", "ledger", *arguments], capture_output=True, text=True)


class MoneyTest(unittest.TestCase):
    def test_amounts_are_read_as_cents(self):
        self.assertEqual([parse_amount(text) for text in ("12", "12.5", " 0.07", "-3.20")], [1200, 1250, 7, -320])

    def test_amounts_are_printed_with_two_decimals(self):
        self.assertEqual([format_amount(cents) for cents in (0, 123456, -5)], ["0.00", "1234.56", "-0.05"])

    def test_other_text_is_refused(self):
        for text in ("", "1.234", "1,50", "ten"):
            with self.assertRaisesRegex(LedgerError, "not an amount"):
                parse_amount(text)


class CommandTest(unittest.TestCase):
    def test_an_added_expense_is_listed(self):
        with tempfile.TemporaryDirectory() as folder:
            file = str(Path(folder) / "new.csv")
            ledger("--file", file, "add", "2026-01-05", "Coffee", "3.5", "--note", "flat white")
            self.assertEqual(ledger("--file", file, "list").stdout, "2026-01-05 coffee 3.50 flat white\n")

    def test_a_summary_covers_one_month(self):
        self.assertEqual(
            ledger("summary", "--month", "2026-02").stdout, "groceries 61.35\nrent 950.00\ntotal 1011.35\n"
        )
