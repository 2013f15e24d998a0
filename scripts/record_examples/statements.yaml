about: >-
  A reader of bank statements in Python, which the agent sees whole. It makes no task of its own: it is here to be
  paired with another workspace, by tasks.yaml.
agent: mini-swe-agent
root: /srv/statements
tasks: []
requests:
  - Give `python3 -m statements` an option `--total`, which adds a last line `total <sum>` with two decimals.
replies:
  - say: First the layout.
    command: find . -type f | sort
  - say: Then the conventions.
    command: cat README.md
  - say: The option belongs in the command line.
    command: cat statements/__main__.py
  - say: I need to know the sign and the unit of the amounts.
    command: cat statements/reader.py
  - say: And what else is involved in a line.
    command: cat statements/categories.py
  - say: The package's root is short, but let me check it.
    command: cat statements/__init__.py
  - say: I'll try it on the sample.
    command: cat samples/march.csv
  - say: Now the change.
    command: |-
      sed -i 's/^    options = parser.parse_args()/    parser.add_argument("--total", action="store_true")\n&/' statements/__main__.py
  - say: And the last line.
    command: |-
      sed -i 's|^    return 0|    if options.total:\n        print(f"total {sum(booking.cents for booking in bookings) / 100:.2f}")\n&|' statements/__main__.py
  - say: Let me run it.
    command: python3 -m statements --total samples/march.csv
  - say: The total is right for the sample.
    command: echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT
