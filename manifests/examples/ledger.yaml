# An expense ledger in Python, and a request for a new command. The agent sees ledger/store.py only in part and
# ledger/money.py only in a listing, so completion has to supply both.
#
# The project, the requests and the agent's replies are model-written. mini-swe-agent 2.4.6 really ran the tools and
# recorded this, with its replies served by a script. It ran with short prompt templates in place of its own, and its
# file is unchanged.
apiVersion: terminaluniverse.dev/v1alpha1
kind: Environment
metadata:
  name: ledger
spec:
  source:
    trajectories:
      - inline: |
          {
            "info": {
              "model_stats": {
                "instance_cost": 0.0,
                "api_calls": 14
              },
              "config": {
                "agent": {
                  "system_template": "You work on a software project through a bash tool, one command at a time.\nWhen you are done, run `echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT`.\n",
                  "instance_template": "{{ task }}",
                  "step_limit": 0,
                  "cost_limit": 3.0,
                  "wall_time_limit_seconds": 0,
                  "max_consecutive_format_errors": 3,
                  "output_path": "/out/trajectory"
                },
                "agent_type": "minisweagent.agents.default.DefaultAgent",
                "model": {
                  "model_name": "openai/scripted",
                  "model_kwargs": {},
                  "litellm_model_registry": null,
                  "set_cache_control": null,
                  "cost_tracking": "ignore_errors",
                  "format_error_template": "{{ error }}",
                  "observation_template": "{% if output.exception_info %}<exception>{{output.exception_info}}</exception>\n{% endif %}<returncode>{{output.returncode}}</returncode>\n<output>\n{{output.output}}</output>",
                  "multimodal_regex": ""
                },
                "model_type": "minisweagent.models.litellm_model.LitellmModel",
                "environment": {
                  "cwd": "/srv/ledger",
                  "env": {},
                  "timeout": 30
                },
                "environment_type": "minisweagent.environments.local.LocalEnvironment"
              },
              "mini_version": "2.4.6",
              "exit_status": "Submitted",
              "submission": ""
            },
            "messages": [
              {
                "role": "system",
                "content": "You work on a software project through a bash tool, one command at a time.\nWhen you are done, run `echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT`."
              },
              {
                "role": "user",
                "content": "Add a `budget` command to the ledger: `python3 -m ledger [--file FILE] budget --month YYYY-MM --limits LIMITS`. Both options are required.\n\nLIMITS is a CSV file with the header `category,limit`, where a limit is an amount like those in the ledger. Category names match whatever their case, and are printed in lower case.\n\nFor each category in LIMITS, in alphabetical order, print `<category> <spent> of <limit> ok`, or `<category> <spent> of <limit> over by <excess>` if that month's spending is more than the limit. Spending exactly the limit is ok. Amounts have two decimals, refunds reduce spending, and a category with no expenses has spent 0.00. Categories without a limit are not printed.\n\nExit with 1 if any category is over, otherwise 0. A missing LIMITS file, a limit that is not an amount or a bad month is reported like other bad input: `ledger: <reason>` on stderr, nothing on stdout, exit status 2."
              },
              {
                "content": "I'll start with the layout of the project.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"find . -type f | sort\"}",
                      "name": "bash"
                    },
                    "id": "call_1",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "find . -type f | sort",
                      "tool_call_id": "call_1"
                    }
                  ],
                  "response": {
                    "id": "reply_1",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I'll start with the layout of the project.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"find . -type f | sort\"}",
                                "name": "bash"
                              },
                              "id": "call_1",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.459833
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n./README.md\n./data/expenses.csv\n./ledger/__init__.py\n./ledger/__main__.py\n./ledger/cli.py\n./ledger/money.py\n./ledger/report.py\n./ledger/store.py\n./tests/test_ledger.py\n</output>",
                "extra": {
                  "raw_output": "./README.md\n./data/expenses.csv\n./ledger/__init__.py\n./ledger/__main__.py\n./ledger/cli.py\n./ledger/money.py\n./ledger/report.py\n./ledger/store.py\n./tests/test_ledger.py\n",
                  "returncode": 0,
                  "timestamp": 1798912240.46628,
                  "exception_info": ""
                },
                "tool_call_id": "call_1",
                "role": "tool"
              },
              {
                "content": "The README should give the conventions.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat README.md\"}",
                      "name": "bash"
                    },
                    "id": "call_2",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat README.md",
                      "tool_call_id": "call_2"
                    }
                  ],
                  "response": {
                    "id": "reply_2",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The README should give the conventions.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat README.md\"}",
                                "name": "bash"
                              },
                              "id": "call_2",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.4734902
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n# ledger\n\nKeeps expenses in a CSV file and sums them up. It needs only Python 3.\n\n    python3 -m ledger add 2026-03-14 groceries 23.80 --note \"market\"\n    python3 -m ledger list --month 2026-03\n    python3 -m ledger summary --month 2026-03\n\nThe ledger is `data/expenses.csv`, or the file given with `--file` before the command. Its columns are\n`date,category,amount,note`. Categories are stored in lower case. A refund is a negative amount.\n\nBad input prints `ledger: <reason>` to stderr and exits with status 2.\n\nRun the tests with `python3 -m unittest discover -s tests`.\n</output>",
                "extra": {
                  "raw_output": "# ledger\n\nKeeps expenses in a CSV file and sums them up. It needs only Python 3.\n\n    python3 -m ledger add 2026-03-14 groceries 23.80 --note \"market\"\n    python3 -m ledger list --month 2026-03\n    python3 -m ledger summary --month 2026-03\n\nThe ledger is `data/expenses.csv`, or the file given with `--file` before the command. Its columns are\n`date,category,amount,note`. Categories are stored in lower case. A refund is a negative amount.\n\nBad input prints `ledger: <reason>` to stderr and exits with status 2.\n\nRun the tests with `python3 -m unittest discover -s tests`.\n",
                  "returncode": 0,
                  "timestamp": 1798912240.476608,
                  "exception_info": ""
                },
                "tool_call_id": "call_2",
                "role": "tool"
              },
              {
                "content": "Next, how the existing commands are wired up.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat ledger/cli.py\"}",
                      "name": "bash"
                    },
                    "id": "call_3",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat ledger/cli.py",
                      "tool_call_id": "call_3"
                    }
                  ],
                  "response": {
                    "id": "reply_3",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Next, how the existing commands are wired up.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat ledger/cli.py\"}",
                                "name": "bash"
                              },
                              "id": "call_3",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.4812121
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"The command line.\"\"\"\n\nimport argparse\nimport sys\nfrom pathlib import Path\n\nfrom ledger import LedgerError, report, store\nfrom ledger.money import format_amount\n\n\ndef run_add(options):\n    store.append(options.file, store.parse_expense(options.date, options.category, options.amount, options.note))\n    return 0\n\n\ndef run_list(options):\n    for expense in report.in_month(store.load(options.file), options.month):\n        print(f\"{expense.date} {expense.category} {format_amount(expense.cents)} {expense.note}\".rstrip())\n    return 0\n\n\ndef run_summary(options):\n    totals = report.totals(report.in_month(store.load(options.file), options.month))\n    for category, cents in totals.items():\n        print(f\"{category} {format_amount(cents)}\")\n    print(f\"total {format_amount(sum(totals.values()))}\")\n    return 0\n\n\ndef build_parser():\n    parser = argparse.ArgumentParser(prog=\"ledger\")\n    parser.add_argument(\"--file\", type=Path, default=Path(\"data/expenses.csv\"))\n    commands = parser.add_subparsers(dest=\"command\", required=True)\n\n    add = commands.add_parser(\"add\", help=\"record an expense\")\n    add.add_argument(\"date\")\n    add.add_argument(\"category\")\n    add.add_argument(\"amount\")\n    add.add_argument(\"--note\", default=\"\")\n    add.set_defaults(run=run_add)\n\n    listing = commands.add_parser(\"list\", help=\"print expenses, oldest first\")\n    listing.add_argument(\"--month\")\n    listing.set_defaults(run=run_list)\n\n    summary = commands.add_parser(\"summary\", help=\"print the total of each category\")\n    summary.add_argument(\"--month\")\n    summary.set_defaults(run=run_summary)\n    return parser\n\n\ndef main(argv=None):\n    options = build_parser().parse_args(argv)\n    try:\n        return options.run(options)\n    except LedgerError as error:\n        print(f\"ledger: {error}\", file=sys.stderr)\n        return 2\n</output>",
                "extra": {
                  "raw_output": "\"\"\"The command line.\"\"\"\n\nimport argparse\nimport sys\nfrom pathlib import Path\n\nfrom ledger import LedgerError, report, store\nfrom ledger.money import format_amount\n\n\ndef run_add(options):\n    store.append(options.file, store.parse_expense(options.date, options.category, options.amount, options.note))\n    return 0\n\n\ndef run_list(options):\n    for expense in report.in_month(store.load(options.file), options.month):\n        print(f\"{expense.date} {expense.category} {format_amount(expense.cents)} {expense.note}\".rstrip())\n    return 0\n\n\ndef run_summary(options):\n    totals = report.totals(report.in_month(store.load(options.file), options.month))\n    for category, cents in totals.items():\n        print(f\"{category} {format_amount(cents)}\")\n    print(f\"total {format_amount(sum(totals.values()))}\")\n    return 0\n\n\ndef build_parser():\n    parser = argparse.ArgumentParser(prog=\"ledger\")\n    parser.add_argument(\"--file\", type=Path, default=Path(\"data/expenses.csv\"))\n    commands = parser.add_subparsers(dest=\"command\", required=True)\n\n    add = commands.add_parser(\"add\", help=\"record an expense\")\n    add.add_argument(\"date\")\n    add.add_argument(\"category\")\n    add.add_argument(\"amount\")\n    add.add_argument(\"--note\", default=\"\")\n    add.set_defaults(run=run_add)\n\n    listing = commands.add_parser(\"list\", help=\"print expenses, oldest first\")\n    listing.add_argument(\"--month\")\n    listing.set_defaults(run=run_list)\n\n    summary = commands.add_parser(\"summary\", help=\"print the total of each category\")\n    summary.add_argument(\"--month\")\n    summary.set_defaults(run=run_summary)\n    return parser\n\n\ndef main(argv=None):\n    options = build_parser().parse_args(argv)\n    try:\n        return options.run(options)\n    except LedgerError as error:\n        print(f\"ledger: {error}\", file=sys.stderr)\n        return 2\n",
                  "returncode": 0,
                  "timestamp": 1798912240.4839554,
                  "exception_info": ""
                },
                "tool_call_id": "call_3",
                "role": "tool"
              },
              {
                "content": "`summary` already sums a month by category, so I can probably reuse that.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat ledger/report.py\"}",
                      "name": "bash"
                    },
                    "id": "call_4",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat ledger/report.py",
                      "tool_call_id": "call_4"
                    }
                  ],
                  "response": {
                    "id": "reply_4",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "`summary` already sums a month by category, so I can probably reuse that.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat ledger/report.py\"}",
                                "name": "bash"
                              },
                              "id": "call_4",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.4887009
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"Selects and sums expenses.\"\"\"\n\nimport re\nfrom collections import Counter\n\nfrom ledger import LedgerError\n\n\ndef in_month(expenses, month):\n    \"\"\"The expenses of a month given as YYYY-MM, or all of them for None.\"\"\"\n    if month is None:\n        return list(expenses)\n    if not re.fullmatch(r\"\\d{4}-(0[1-9]|1[0-2])\", month):\n        raise LedgerError(f\"not a month: {month!r}\")\n    return [expense for expense in expenses if expense.date.strftime(\"%Y-%m\") == month]\n\n\ndef totals(expenses):\n    \"\"\"Cents by category, in alphabetical order.\"\"\"\n    sums = Counter()\n    for expense in expenses:\n        sums[expense.category] += expense.cents\n    return dict(sorted(sums.items()))\n</output>",
                "extra": {
                  "raw_output": "\"\"\"Selects and sums expenses.\"\"\"\n\nimport re\nfrom collections import Counter\n\nfrom ledger import LedgerError\n\n\ndef in_month(expenses, month):\n    \"\"\"The expenses of a month given as YYYY-MM, or all of them for None.\"\"\"\n    if month is None:\n        return list(expenses)\n    if not re.fullmatch(r\"\\d{4}-(0[1-9]|1[0-2])\", month):\n        raise LedgerError(f\"not a month: {month!r}\")\n    return [expense for expense in expenses if expense.date.strftime(\"%Y-%m\") == month]\n\n\ndef totals(expenses):\n    \"\"\"Cents by category, in alphabetical order.\"\"\"\n    sums = Counter()\n    for expense in expenses:\n        sums[expense.category] += expense.cents\n    return dict(sorted(sums.items()))\n",
                  "returncode": 0,
                  "timestamp": 1798912240.4914005,
                  "exception_info": ""
                },
                "tool_call_id": "call_4",
                "role": "tool"
              },
              {
                "content": "I need to know how categories are normalised when the ledger is read.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"sed -n '1,35p' ledger/store.py\"}",
                      "name": "bash"
                    },
                    "id": "call_5",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "sed -n '1,35p' ledger/store.py",
                      "tool_call_id": "call_5"
                    }
                  ],
                  "response": {
                    "id": "reply_5",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I need to know how categories are normalised when the ledger is read.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"sed -n '1,35p' ledger/store.py\"}",
                                "name": "bash"
                              },
                              "id": "call_5",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.496253
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"Reads and writes the ledger file.\"\"\"\n\nimport csv\nimport datetime\nfrom dataclasses import dataclass\n\nfrom ledger import LedgerError\nfrom ledger.money import format_amount, parse_amount\n\nCOLUMNS = [\"date\", \"category\", \"amount\", \"note\"]\n\n\n@dataclass(frozen=True)\nclass Expense:\n    date: datetime.date\n    category: str\n    cents: int\n    note: str = \"\"\n\n\ndef parse_expense(date, category, amount, note=\"\"):\n    try:\n        day = datetime.date.fromisoformat(date)\n    except ValueError:\n        raise LedgerError(f\"not a date: {date!r}\") from None\n    return Expense(day, category.strip().lower(), parse_amount(amount), note)\n\n\ndef load(path):\n    \"\"\"Every expense, oldest first. A ledger that does not exist yet is empty.\"\"\"\n    if not path.exists():\n        return []\n    with path.open(newline=\"\", encoding=\"utf-8\") as file:\n        expenses = [parse_expense(*(row[column] for column in COLUMNS)) for row in csv.DictReader(file)]\n    return sorted(expenses, key=lambda expense: expense.date)\n</output>",
                "extra": {
                  "raw_output": "\"\"\"Reads and writes the ledger file.\"\"\"\n\nimport csv\nimport datetime\nfrom dataclasses import dataclass\n\nfrom ledger import LedgerError\nfrom ledger.money import format_amount, parse_amount\n\nCOLUMNS = [\"date\", \"category\", \"amount\", \"note\"]\n\n\n@dataclass(frozen=True)\nclass Expense:\n    date: datetime.date\n    category: str\n    cents: int\n    note: str = \"\"\n\n\ndef parse_expense(date, category, amount, note=\"\"):\n    try:\n        day = datetime.date.fromisoformat(date)\n    except ValueError:\n        raise LedgerError(f\"not a date: {date!r}\") from None\n    return Expense(day, category.strip().lower(), parse_amount(amount), note)\n\n\ndef load(path):\n    \"\"\"Every expense, oldest first. A ledger that does not exist yet is empty.\"\"\"\n    if not path.exists():\n        return []\n    with path.open(newline=\"\", encoding=\"utf-8\") as file:\n        expenses = [parse_expense(*(row[column] for column in COLUMNS)) for row in csv.DictReader(file)]\n    return sorted(expenses, key=lambda expense: expense.date)\n",
                  "returncode": 0,
                  "timestamp": 1798912240.4990602,
                  "exception_info": ""
                },
                "tool_call_id": "call_5",
                "role": "tool"
              },
              {
                "content": "The tests should show what the amount helpers accept.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat tests/test_ledger.py\"}",
                      "name": "bash"
                    },
                    "id": "call_6",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat tests/test_ledger.py",
                      "tool_call_id": "call_6"
                    }
                  ],
                  "response": {
                    "id": "reply_6",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The tests should show what the amount helpers accept.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat tests/test_ledger.py\"}",
                                "name": "bash"
                              },
                              "id": "call_6",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.503927
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\nimport subprocess\nimport sys\nimport tempfile\nimport unittest\nfrom pathlib import Path\n\nfrom ledger import LedgerError\nfrom ledger.money import format_amount, parse_amount\n\n\ndef ledger(*arguments):\n    return subprocess.run([sys.executable, \"-m\", \"ledger\", *arguments], capture_output=True, text=True)\n\n\nclass MoneyTest(unittest.TestCase):\n    def test_amounts_are_read_as_cents(self):\n        self.assertEqual([parse_amount(text) for text in (\"12\", \"12.5\", \" 0.07\", \"-3.20\")], [1200, 1250, 7, -320])\n\n    def test_amounts_are_printed_with_two_decimals(self):\n        self.assertEqual([format_amount(cents) for cents in (0, 123456, -5)], [\"0.00\", \"1234.56\", \"-0.05\"])\n\n    def test_other_text_is_refused(self):\n        for text in (\"\", \"1.234\", \"1,50\", \"ten\"):\n            with self.assertRaisesRegex(LedgerError, \"not an amount\"):\n                parse_amount(text)\n\n\nclass CommandTest(unittest.TestCase):\n    def test_an_added_expense_is_listed(self):\n        with tempfile.TemporaryDirectory() as folder:\n            file = str(Path(folder) / \"new.csv\")\n            ledger(\"--file\", file, \"add\", \"2026-01-05\", \"Coffee\", \"3.5\", \"--note\", \"flat white\")\n            self.assertEqual(ledger(\"--file\", file, \"list\").stdout, \"2026-01-05 coffee 3.50 flat white\\n\")\n\n    def test_a_summary_covers_one_month(self):\n        self.assertEqual(\n            ledger(\"summary\", \"--month\", \"2026-02\").stdout, \"groceries 61.35\\nrent 950.00\\ntotal 1011.35\\n\"\n        )\n</output>",
                "extra": {
                  "raw_output": "import subprocess\nimport sys\nimport tempfile\nimport unittest\nfrom pathlib import Path\n\nfrom ledger import LedgerError\nfrom ledger.money import format_amount, parse_amount\n\n\ndef ledger(*arguments):\n    return subprocess.run([sys.executable, \"-m\", \"ledger\", *arguments], capture_output=True, text=True)\n\n\nclass MoneyTest(unittest.TestCase):\n    def test_amounts_are_read_as_cents(self):\n        self.assertEqual([parse_amount(text) for text in (\"12\", \"12.5\", \" 0.07\", \"-3.20\")], [1200, 1250, 7, -320])\n\n    def test_amounts_are_printed_with_two_decimals(self):\n        self.assertEqual([format_amount(cents) for cents in (0, 123456, -5)], [\"0.00\", \"1234.56\", \"-0.05\"])\n\n    def test_other_text_is_refused(self):\n        for text in (\"\", \"1.234\", \"1,50\", \"ten\"):\n            with self.assertRaisesRegex(LedgerError, \"not an amount\"):\n                parse_amount(text)\n\n\nclass CommandTest(unittest.TestCase):\n    def test_an_added_expense_is_listed(self):\n        with tempfile.TemporaryDirectory() as folder:\n            file = str(Path(folder) / \"new.csv\")\n            ledger(\"--file\", file, \"add\", \"2026-01-05\", \"Coffee\", \"3.5\", \"--note\", \"flat white\")\n            self.assertEqual(ledger(\"--file\", file, \"list\").stdout, \"2026-01-05 coffee 3.50 flat white\\n\")\n\n    def test_a_summary_covers_one_month(self):\n        self.assertEqual(\n            ledger(\"summary\", \"--month\", \"2026-02\").stdout, \"groceries 61.35\\nrent 950.00\\ntotal 1011.35\\n\"\n        )\n",
                  "returncode": 0,
                  "timestamp": 1798912240.5062525,
                  "exception_info": ""
                },
                "tool_call_id": "call_6",
                "role": "tool"
              },
              {
                "content": "Let me check the error type.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat ledger/__init__.py\"}",
                      "name": "bash"
                    },
                    "id": "call_7",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat ledger/__init__.py",
                      "tool_call_id": "call_7"
                    }
                  ],
                  "response": {
                    "id": "reply_7",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Let me check the error type.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat ledger/__init__.py\"}",
                                "name": "bash"
                              },
                              "id": "call_7",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.5110118
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"An expense ledger in a CSV file.\"\"\"\n\n\nclass LedgerError(Exception):\n    \"\"\"Bad input. The message is shown to the user.\"\"\"\n</output>",
                "extra": {
                  "raw_output": "\"\"\"An expense ledger in a CSV file.\"\"\"\n\n\nclass LedgerError(Exception):\n    \"\"\"Bad input. The message is shown to the user.\"\"\"\n",
                  "returncode": 0,
                  "timestamp": 1798912240.5132155,
                  "exception_info": ""
                },
                "tool_call_id": "call_7",
                "role": "tool"
              },
              {
                "content": "And that the status returned by `main` reaches the shell.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat ledger/__main__.py\"}",
                      "name": "bash"
                    },
                    "id": "call_8",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat ledger/__main__.py",
                      "tool_call_id": "call_8"
                    }
                  ],
                  "response": {
                    "id": "reply_8",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "And that the status returned by `main` reaches the shell.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat ledger/__main__.py\"}",
                                "name": "bash"
                              },
                              "id": "call_8",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.518084
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\nimport sys\n\nfrom ledger.cli import main\n\nsys.exit(main())\n</output>",
                "extra": {
                  "raw_output": "import sys\n\nfrom ledger.cli import main\n\nsys.exit(main())\n",
                  "returncode": 0,
                  "timestamp": 1798912240.5208943,
                  "exception_info": ""
                },
                "tool_call_id": "call_8",
                "role": "tool"
              },
              {
                "content": "I'll try the command on the sample data, so let me see it.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat data/expenses.csv\"}",
                      "name": "bash"
                    },
                    "id": "call_9",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat data/expenses.csv",
                      "tool_call_id": "call_9"
                    }
                  ],
                  "response": {
                    "id": "reply_9",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I'll try the command on the sample data, so let me see it.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat data/expenses.csv\"}",
                                "name": "bash"
                              },
                              "id": "call_9",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.5251122
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\ndate,category,amount,note\n2026-02-01,rent,950.00,\n2026-02-11,groceries,61.35,\n2026-03-01,rent,950.00,\n2026-03-03,groceries,84.10,weekly shop\n2026-03-07,transport,49.00,monthly pass\n2026-03-12,books,31.50,\"atlas, second hand\"\n2026-03-17,groceries,132.45,\n2026-03-19,books,-12.00,refund\n</output>",
                "extra": {
                  "raw_output": "date,category,amount,note\n2026-02-01,rent,950.00,\n2026-02-11,groceries,61.35,\n2026-03-01,rent,950.00,\n2026-03-03,groceries,84.10,weekly shop\n2026-03-07,transport,49.00,monthly pass\n2026-03-12,books,31.50,\"atlas, second hand\"\n2026-03-17,groceries,132.45,\n2026-03-19,books,-12.00,refund\n",
                  "returncode": 0,
                  "timestamp": 1798912240.527569,
                  "exception_info": ""
                },
                "tool_call_id": "call_9",
                "role": "tool"
              },
              {
                "content": "Reading the limits gets a module of its own.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat > ledger/budget.py <<'EOF'\\n\\\"\\\"\\\"Monthly limits by category.\\\"\\\"\\\"\\n\\nimport csv\\n\\nfrom ledger import LedgerError\\nfrom ledger.money import parse_amount\\n\\n\\ndef load_limits(path):\\n    \\\"\\\"\\\"Cents by lower-case category, in alphabetical order.\\\"\\\"\\\"\\n    try:\\n        with path.open(newline=\\\"\\\", encoding=\\\"utf-8\\\") as file:\\n            reader = csv.DictReader(file, restval=\\\"\\\")\\n            if reader.fieldnames != [\\\"category\\\", \\\"limit\\\"]:\\n                raise LedgerError(f\\\"{path} must start with category,limit\\\")\\n            limits = {row[\\\"category\\\"].strip().lower(): parse_amount(row[\\\"limit\\\"]) for row in reader}\\n    except OSError as error:\\n        raise LedgerError(f\\\"cannot read {path}: {error.strerror}\\\") from None\\n    return dict(sorted(limits.items()))\\nEOF\"}",
                      "name": "bash"
                    },
                    "id": "call_10",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "cat > ledger/budget.py <<'EOF'\n\"\"\"Monthly limits by category.\"\"\"\n\nimport csv\n\nfrom ledger import LedgerError\nfrom ledger.money import parse_amount\n\n\ndef load_limits(path):\n    \"\"\"Cents by lower-case category, in alphabetical order.\"\"\"\n    try:\n        with path.open(newline=\"\", encoding=\"utf-8\") as file:\n            reader = csv.DictReader(file, restval=\"\")\n            if reader.fieldnames != [\"category\", \"limit\"]:\n                raise LedgerError(f\"{path} must start with category,limit\")\n            limits = {row[\"category\"].strip().lower(): parse_amount(row[\"limit\"]) for row in reader}\n    except OSError as error:\n        raise LedgerError(f\"cannot read {path}: {error.strerror}\") from None\n    return dict(sorted(limits.items()))\nEOF",
                      "tool_call_id": "call_10"
                    }
                  ],
                  "response": {
                    "id": "reply_10",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Reading the limits gets a module of its own.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat > ledger/budget.py <<'EOF'\\n\\\"\\\"\\\"Monthly limits by category.\\\"\\\"\\\"\\n\\nimport csv\\n\\nfrom ledger import LedgerError\\nfrom ledger.money import parse_amount\\n\\n\\ndef load_limits(path):\\n    \\\"\\\"\\\"Cents by lower-case category, in alphabetical order.\\\"\\\"\\\"\\n    try:\\n        with path.open(newline=\\\"\\\", encoding=\\\"utf-8\\\") as file:\\n            reader = csv.DictReader(file, restval=\\\"\\\")\\n            if reader.fieldnames != [\\\"category\\\", \\\"limit\\\"]:\\n                raise LedgerError(f\\\"{path} must start with category,limit\\\")\\n            limits = {row[\\\"category\\\"].strip().lower(): parse_amount(row[\\\"limit\\\"]) for row in reader}\\n    except OSError as error:\\n        raise LedgerError(f\\\"cannot read {path}: {error.strerror}\\\") from None\\n    return dict(sorted(limits.items()))\\nEOF\"}",
                                "name": "bash"
                              },
                              "id": "call_10",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.5316448
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n</output>",
                "extra": {
                  "raw_output": "",
                  "returncode": 0,
                  "timestamp": 1798912240.5341468,
                  "exception_info": ""
                },
                "tool_call_id": "call_10",
                "role": "tool"
              },
              {
                "content": "Now the command itself.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"python3 - <<'EOF'\\nfrom pathlib import Path\\n\\npath = Path(\\\"ledger/cli.py\\\")\\ntext = path.read_text()\\ntext = text.replace(\\\"LedgerError, report, store\\\", \\\"LedgerError, budget, report, store\\\")\\ntext = text.replace(\\\"def build_parser():\\\", '''def run_budget(options):\\n    limits = budget.load_limits(options.limits)\\n    spending = report.totals(report.in_month(store.load(options.file), options.month))\\n    any_over = False\\n    for category, limit in limits.items():\\n        spent = spending.get(category, 0)\\n        verdict = f\\\"over by {format_amount(spent - limit)}\\\" if spent > limit else \\\"ok\\\"\\n        print(f\\\"{category} {format_amount(spent)} of {format_amount(limit)} {verdict}\\\")\\n        any_over = any_over or spent > limit\\n    return 1 if any_over else 0\\n\\n\\ndef build_parser():''')\\ntext = text.replace(\\\"    return parser\\\\n\\\", '''\\n    check = commands.add_parser(\\\"budget\\\", help=\\\"compare a month's spending with limits\\\")\\n    check.add_argument(\\\"--month\\\", required=True)\\n    check.add_argument(\\\"--limits\\\", type=Path, required=True)\\n    check.set_defaults(run=run_budget)\\n    return parser\\n''')\\npath.write_text(text)\\nEOF\"}",
                      "name": "bash"
                    },
                    "id": "call_11",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "python3 - <<'EOF'\nfrom pathlib import Path\n\npath = Path(\"ledger/cli.py\")\ntext = path.read_text()\ntext = text.replace(\"LedgerError, report, store\", \"LedgerError, budget, report, store\")\ntext = text.replace(\"def build_parser():\", '''def run_budget(options):\n    limits = budget.load_limits(options.limits)\n    spending = report.totals(report.in_month(store.load(options.file), options.month))\n    any_over = False\n    for category, limit in limits.items():\n        spent = spending.get(category, 0)\n        verdict = f\"over by {format_amount(spent - limit)}\" if spent > limit else \"ok\"\n        print(f\"{category} {format_amount(spent)} of {format_amount(limit)} {verdict}\")\n        any_over = any_over or spent > limit\n    return 1 if any_over else 0\n\n\ndef build_parser():''')\ntext = text.replace(\"    return parser\\n\", '''\n    check = commands.add_parser(\"budget\", help=\"compare a month's spending with limits\")\n    check.add_argument(\"--month\", required=True)\n    check.add_argument(\"--limits\", type=Path, required=True)\n    check.set_defaults(run=run_budget)\n    return parser\n''')\npath.write_text(text)\nEOF",
                      "tool_call_id": "call_11"
                    }
                  ],
                  "response": {
                    "id": "reply_11",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Now the command itself.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"python3 - <<'EOF'\\nfrom pathlib import Path\\n\\npath = Path(\\\"ledger/cli.py\\\")\\ntext = path.read_text()\\ntext = text.replace(\\\"LedgerError, report, store\\\", \\\"LedgerError, budget, report, store\\\")\\ntext = text.replace(\\\"def build_parser():\\\", '''def run_budget(options):\\n    limits = budget.load_limits(options.limits)\\n    spending = report.totals(report.in_month(store.load(options.file), options.month))\\n    any_over = False\\n    for category, limit in limits.items():\\n        spent = spending.get(category, 0)\\n        verdict = f\\\"over by {format_amount(spent - limit)}\\\" if spent > limit else \\\"ok\\\"\\n        print(f\\\"{category} {format_amount(spent)} of {format_amount(limit)} {verdict}\\\")\\n        any_over = any_over or spent > limit\\n    return 1 if any_over else 0\\n\\n\\ndef build_parser():''')\\ntext = text.replace(\\\"    return parser\\\\n\\\", '''\\n    check = commands.add_parser(\\\"budget\\\", help=\\\"compare a month's spending with limits\\\")\\n    check.add_argument(\\\"--month\\\", required=True)\\n    check.add_argument(\\\"--limits\\\", type=Path, required=True)\\n    check.set_defaults(run=run_budget)\\n    return parser\\n''')\\npath.write_text(text)\\nEOF\"}",
                                "name": "bash"
                              },
                              "id": "call_11",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.538522
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n</output>",
                "extra": {
                  "raw_output": "",
                  "returncode": 0,
                  "timestamp": 1798912240.560682,
                  "exception_info": ""
                },
                "tool_call_id": "call_11",
                "role": "tool"
              },
              {
                "content": "I'll try a category that is over, one exactly at its limit, one with a refund and one unused, then a missing file.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"printf 'category,limit\\\\nRent,950\\\\ngroceries,200\\\\nbooks,20\\\\ngifts,15.5\\\\n' > /tmp/limits.csv\\npython3 -m ledger budget --month 2026-03 --limits /tmp/limits.csv; echo \\\"status $?\\\"\\npython3 -m ledger budget --month 2026-03 --limits /tmp/none.csv; echo \\\"status $?\\\"\"}",
                      "name": "bash"
                    },
                    "id": "call_12",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "printf 'category,limit\\nRent,950\\ngroceries,200\\nbooks,20\\ngifts,15.5\\n' > /tmp/limits.csv\npython3 -m ledger budget --month 2026-03 --limits /tmp/limits.csv; echo \"status $?\"\npython3 -m ledger budget --month 2026-03 --limits /tmp/none.csv; echo \"status $?\"",
                      "tool_call_id": "call_12"
                    }
                  ],
                  "response": {
                    "id": "reply_12",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I'll try a category that is over, one exactly at its limit, one with a refund and one unused, then a missing file.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"printf 'category,limit\\\\nRent,950\\\\ngroceries,200\\\\nbooks,20\\\\ngifts,15.5\\\\n' > /tmp/limits.csv\\npython3 -m ledger budget --month 2026-03 --limits /tmp/limits.csv; echo \\\"status $?\\\"\\npython3 -m ledger budget --month 2026-03 --limits /tmp/none.csv; echo \\\"status $?\\\"\"}",
                                "name": "bash"
                              },
                              "id": "call_12",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.5668929
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\nbooks 19.50 of 20.00 ok\ngifts 0.00 of 15.50 ok\ngroceries 216.55 of 200.00 over by 16.55\nrent 950.00 of 950.00 ok\nstatus 1\nledger: cannot read /tmp/none.csv: No such file or directory\nstatus 2\n</output>",
                "extra": {
                  "raw_output": "books 19.50 of 20.00 ok\ngifts 0.00 of 15.50 ok\ngroceries 216.55 of 200.00 over by 16.55\nrent 950.00 of 950.00 ok\nstatus 1\nledger: cannot read /tmp/none.csv: No such file or directory\nstatus 2\n",
                  "returncode": 0,
                  "timestamp": 1798912240.6276608,
                  "exception_info": ""
                },
                "tool_call_id": "call_12",
                "role": "tool"
              },
              {
                "content": "Those are right. The existing tests should still pass.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"python3 -m unittest discover -s tests\"}",
                      "name": "bash"
                    },
                    "id": "call_13",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "python3 -m unittest discover -s tests",
                      "tool_call_id": "call_13"
                    }
                  ],
                  "response": {
                    "id": "reply_13",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Those are right. The existing tests should still pass.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"python3 -m unittest discover -s tests\"}",
                                "name": "bash"
                              },
                              "id": "call_13",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.6347187
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n.....\n----------------------------------------------------------------------\nRan 5 tests in 0.087s\n\nOK\n</output>",
                "extra": {
                  "raw_output": ".....\n----------------------------------------------------------------------\nRan 5 tests in 0.087s\n\nOK\n",
                  "returncode": 0,
                  "timestamp": 1798912240.7601714,
                  "exception_info": ""
                },
                "tool_call_id": "call_13",
                "role": "tool"
              },
              {
                "content": "The `budget` command is in place, and the existing tests pass.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\"}",
                      "name": "bash"
                    },
                    "id": "call_14",
                    "type": "function"
                  }
                ],
                "function_call": null,
                "provider_specific_fields": null,
                "extra": {
                  "actions": [
                    {
                      "command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
                      "tool_call_id": "call_14"
                    }
                  ],
                  "response": {
                    "id": "reply_14",
                    "created": 1798912240,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The `budget` command is in place, and the existing tests pass.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\"}",
                                "name": "bash"
                              },
                              "id": "call_14",
                              "type": "function"
                            }
                          ],
                          "function_call": null
                        },
                        "provider_specific_fields": {}
                      }
                    ],
                    "usage": {
                      "completion_tokens": 0,
                      "prompt_tokens": 0,
                      "total_tokens": 0,
                      "completion_tokens_details": null,
                      "prompt_tokens_details": null
                    }
                  },
                  "cost": 0.0,
                  "timestamp": 1798912240.767208
                }
              },
              {
                "role": "exit",
                "content": "",
                "extra": {
                  "exit_status": "Submitted",
                  "submission": ""
                }
              }
            ],
            "trajectory_format": "mini-swe-agent-1.1"
          }
  tasks:
    - mode: Intent
    - mode: SingleWorkspace
