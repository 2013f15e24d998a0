about: >-
  An expense ledger in Python, and a request for a new command. The agent sees ledger/store.py only in part and
  ledger/money.py only in a listing, so completion has to supply both.
agent: mini-swe-agent
root: /srv/ledger
requests:
  - |-
    Add a `budget` command to the ledger: `python3 -m ledger [--file FILE] budget --month YYYY-MM --limits LIMITS`. Both options are required.

    LIMITS is a CSV file with the header `category,limit`, where a limit is an amount like those in the ledger. Category names match whatever their case, and are printed in lower case.

    For each category in LIMITS, in alphabetical order, print `<category> <spent> of <limit> ok`, or `<category> <spent> of <limit> over by <excess>` if that month's spending is more than the limit. Spending exactly the limit is ok. Amounts have two decimals, refunds reduce spending, and a category with no expenses has spent 0.00. Categories without a limit are not printed.

    Exit with 1 if any category is over, otherwise 0. A missing LIMITS file, a limit that is not an amount or a bad month is reported like other bad input: `ledger: <reason>` on stderr, nothing on stdout, exit status 2.
replies:
  - say: I'll start with the layout of the project.
    command: find . -type f | sort
  - say: The README should give the conventions.
    command: cat README.md
  - say: Next, how the existing commands are wired up.
    command: cat ledger/cli.py
  - say: "`summary` already sums a month by category, so I can probably reuse that."
    command: cat ledger/report.py
  - say: I need to know how categories are normalised when the ledger is read.
    command: sed -n '1,35p' ledger/store.py
  - say: The tests should show what the amount helpers accept.
    command: cat tests/test_ledger.py
  - say: Let me check the error type.
    command: cat ledger/__init__.py
  - say: And that the status returned by `main` reaches the shell.
    command: cat ledger/__main__.py
  - say: I'll try the command on the sample data, so let me see it.
    command: cat data/expenses.csv
  - say: Reading the limits gets a module of its own.
    command: |-
      cat > ledger/budget.py <<'EOF'
      """Monthly limits by category."""

      import csv

      from ledger import LedgerError
      from ledger.money import parse_amount


      def load_limits(path):
          """Cents by lower-case category, in alphabetical order."""
          try:
              with path.open(newline="", encoding="utf-8") as file:
                  reader = csv.DictReader(file, restval="")
                  if reader.fieldnames != ["category", "limit"]:
                      raise LedgerError(f"{path} must start with category,limit")
                  limits = {row["category"].strip().lower(): parse_amount(row["limit"]) for row in reader}
          except OSError as error:
              raise LedgerError(f"cannot read {path}: {error.strerror}") from None
          return dict(sorted(limits.items()))
      EOF
  - say: Now the command itself.
    command: |-
      python3 - <<'EOF'
      from pathlib import Path

      path = Path("ledger/cli.py")
      text = path.read_text()
      text = text.replace("LedgerError, report, store", "LedgerError, budget, report, store")
      text = text.replace("def build_parser():", '''def run_budget(options):
          limits = budget.load_limits(options.limits)
          spending = report.totals(report.in_month(store.load(options.file), options.month))
          any_over = False
          for category, limit in limits.items():
              spent = spending.get(category, 0)
              verdict = f"over by {format_amount(spent - limit)}" if spent > limit else "ok"
              print(f"{category} {format_amount(spent)} of {format_amount(limit)} {verdict}")
              any_over = any_over or spent > limit
          return 1 if any_over else 0


      def build_parser():''')
      text = text.replace("    return parser\n", '''
          check = commands.add_parser("budget", help="compare a month's spending with limits")
          check.add_argument("--month", required=True)
          check.add_argument("--limits", type=Path, required=True)
          check.set_defaults(run=run_budget)
          return parser
      ''')
      path.write_text(text)
      EOF
  - say: I'll try a category that is over, one exactly at its limit, one with a refund and one unused, then a missing file.
    command: |-
      printf 'category,limit\nRent,950\ngroceries,200\nbooks,20\ngifts,15.5\n' > /tmp/limits.csv
      python3 -m ledger budget --month 2026-03 --limits /tmp/limits.csv; echo "status $?"
      python3 -m ledger budget --month 2026-03 --limits /tmp/none.csv; echo "status $?"
  - say: Those are right. The existing tests should still pass.
    command: python3 -m unittest discover -s tests
  - say: The `budget` command is in place, and the existing tests pass.
    command: echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT
