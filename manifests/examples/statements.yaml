# A reader of bank statements in Python, which the agent sees whole. It makes no task of its own: it is here to be
# paired with another workspace, by tasks.yaml.
#
# The project, the requests and the agent's replies are model-written. mini-swe-agent 2.4.6 really ran the tools and
# recorded this, with its replies served by a script. It ran with short prompt templates in place of its own, and its
# file is unchanged.
apiVersion: terminaluniverse.dev/v1alpha1
kind: Environment
metadata:
  name: statements
spec:
  source:
    trajectories:
      - inline: |
          {
            "info": {
              "model_stats": {
                "instance_cost": 0.0,
                "api_calls": 11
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
                  "cwd": "/srv/statements",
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
                "content": "Give `python3 -m statements` an option `--total`, which adds a last line `total <sum>` with two decimals."
              },
              {
                "content": "First the layout.",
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
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "First the layout.",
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
                  "timestamp": 1798915181.480247
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n./README.md\n./samples/march.csv\n./statements/__init__.py\n./statements/__main__.py\n./statements/categories.py\n./statements/reader.py\n</output>",
                "extra": {
                  "raw_output": "./README.md\n./samples/march.csv\n./statements/__init__.py\n./statements/__main__.py\n./statements/categories.py\n./statements/reader.py\n",
                  "returncode": 0,
                  "timestamp": 1798915181.4862392,
                  "exception_info": ""
                },
                "tool_call_id": "call_1",
                "role": "tool"
              },
              {
                "content": "Then the conventions.",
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
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Then the conventions.",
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
                  "timestamp": 1798915181.494799
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n# statements\n\nTurns a bank's exported statement into a clean list of expenses. It needs only Python 3.\n\n    python3 -m statements samples/march.csv\n\nIt prints one line for each expense: the date, the category, the amount and the payee. A statement that cannot be\nread prints `statements: <reason>` to stderr and exits with status 2.\n</output>",
                "extra": {
                  "raw_output": "# statements\n\nTurns a bank's exported statement into a clean list of expenses. It needs only Python 3.\n\n    python3 -m statements samples/march.csv\n\nIt prints one line for each expense: the date, the category, the amount and the payee. A statement that cannot be\nread prints `statements: <reason>` to stderr and exits with status 2.\n",
                  "returncode": 0,
                  "timestamp": 1798915181.4981365,
                  "exception_info": ""
                },
                "tool_call_id": "call_2",
                "role": "tool"
              },
              {
                "content": "The option belongs in the command line.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat statements/__main__.py\"}",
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
                      "command": "cat statements/__main__.py",
                      "tool_call_id": "call_3"
                    }
                  ],
                  "response": {
                    "id": "reply_3",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The option belongs in the command line.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat statements/__main__.py\"}",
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
                  "timestamp": 1798915181.5034816
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"The command line.\"\"\"\n\nimport argparse\nimport sys\nfrom pathlib import Path\n\nfrom statements import StatementError\nfrom statements.categories import categorise\nfrom statements.reader import read_statement\n\n\ndef main():\n    parser = argparse.ArgumentParser(prog=\"statements\")\n    parser.add_argument(\"statement\", type=Path)\n    options = parser.parse_args()\n    try:\n        bookings = read_statement(options.statement)\n    except StatementError as error:\n        print(f\"statements: {error}\", file=sys.stderr)\n        return 2\n    for booking in bookings:\n        print(f\"{booking.date} {categorise(booking.payee)} {booking.cents / 100:.2f} {booking.payee}\")\n    return 0\n\n\nsys.exit(main())\n</output>",
                "extra": {
                  "raw_output": "\"\"\"The command line.\"\"\"\n\nimport argparse\nimport sys\nfrom pathlib import Path\n\nfrom statements import StatementError\nfrom statements.categories import categorise\nfrom statements.reader import read_statement\n\n\ndef main():\n    parser = argparse.ArgumentParser(prog=\"statements\")\n    parser.add_argument(\"statement\", type=Path)\n    options = parser.parse_args()\n    try:\n        bookings = read_statement(options.statement)\n    except StatementError as error:\n        print(f\"statements: {error}\", file=sys.stderr)\n        return 2\n    for booking in bookings:\n        print(f\"{booking.date} {categorise(booking.payee)} {booking.cents / 100:.2f} {booking.payee}\")\n    return 0\n\n\nsys.exit(main())\n",
                  "returncode": 0,
                  "timestamp": 1798915181.5059705,
                  "exception_info": ""
                },
                "tool_call_id": "call_3",
                "role": "tool"
              },
              {
                "content": "I need to know the sign and the unit of the amounts.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat statements/reader.py\"}",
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
                      "command": "cat statements/reader.py",
                      "tool_call_id": "call_4"
                    }
                  ],
                  "response": {
                    "id": "reply_4",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I need to know the sign and the unit of the amounts.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat statements/reader.py\"}",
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
                  "timestamp": 1798915181.511674
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"The bank's export format.\"\"\"\n\nimport csv\nimport datetime\nimport re\nfrom typing import NamedTuple\n\nfrom statements import StatementError\n\nHEADER = [\"Booked\", \"Status\", \"Text\", \"Amount\"]\nAMOUNT = re.compile(r\"(\\d{1,3}(?:\\.\\d{3})*),(\\d\\d)(-?)\")\nCARD_PREFIX = re.compile(r\"^(CARD|DEBIT) \\d{4} \")\n\n\nclass Booking(NamedTuple):\n    date: datetime.date\n    payee: str\n    cents: int\n\n\ndef parse_amount(text):\n    \"\"\"Cents spent. The bank marks money that left the account with a trailing minus.\"\"\"\n    match = AMOUNT.fullmatch(text.strip())\n    if not match:\n        raise StatementError(f\"not an amount: {text!r}\")\n    cents = int(match[1].replace(\".\", \"\") + match[2])\n    return cents if match[3] else -cents\n\n\ndef parse_booking(booked, text, amount):\n    try:\n        date = datetime.datetime.strptime(booked, \"%d.%m.%Y\").date()\n    except ValueError:\n        raise StatementError(f\"not a date: {booked!r}\") from None\n    return Booking(date, CARD_PREFIX.sub(\"\", \" \".join(text.split())).title(), parse_amount(amount))\n\n\ndef read_statement(path):\n    \"\"\"Settled expenses and refunds, oldest first. Other income is left out.\"\"\"\n    try:\n        rows = list(csv.reader(path.read_text(encoding=\"latin-1\").splitlines(), delimiter=\";\"))\n    except OSError as error:\n        raise StatementError(f\"cannot read {path}: {error.strerror}\") from None\n    if HEADER not in rows:\n        raise StatementError(f\"{path} is not a statement\")\n    bookings = []\n    for row in rows[rows.index(HEADER) + 1 :]:\n        if len(row) == len(HEADER) and row[1] != \"PENDING\":\n            booking = parse_booking(row[0], row[2], row[3])\n            if booking.cents > 0 or \"REFUND\" in row[2]:\n                bookings.append(booking)\n    return sorted(bookings, key=lambda booking: booking.date)\n</output>",
                "extra": {
                  "raw_output": "\"\"\"The bank's export format.\"\"\"\n\nimport csv\nimport datetime\nimport re\nfrom typing import NamedTuple\n\nfrom statements import StatementError\n\nHEADER = [\"Booked\", \"Status\", \"Text\", \"Amount\"]\nAMOUNT = re.compile(r\"(\\d{1,3}(?:\\.\\d{3})*),(\\d\\d)(-?)\")\nCARD_PREFIX = re.compile(r\"^(CARD|DEBIT) \\d{4} \")\n\n\nclass Booking(NamedTuple):\n    date: datetime.date\n    payee: str\n    cents: int\n\n\ndef parse_amount(text):\n    \"\"\"Cents spent. The bank marks money that left the account with a trailing minus.\"\"\"\n    match = AMOUNT.fullmatch(text.strip())\n    if not match:\n        raise StatementError(f\"not an amount: {text!r}\")\n    cents = int(match[1].replace(\".\", \"\") + match[2])\n    return cents if match[3] else -cents\n\n\ndef parse_booking(booked, text, amount):\n    try:\n        date = datetime.datetime.strptime(booked, \"%d.%m.%Y\").date()\n    except ValueError:\n        raise StatementError(f\"not a date: {booked!r}\") from None\n    return Booking(date, CARD_PREFIX.sub(\"\", \" \".join(text.split())).title(), parse_amount(amount))\n\n\ndef read_statement(path):\n    \"\"\"Settled expenses and refunds, oldest first. Other income is left out.\"\"\"\n    try:\n        rows = list(csv.reader(path.read_text(encoding=\"latin-1\").splitlines(), delimiter=\";\"))\n    except OSError as error:\n        raise StatementError(f\"cannot read {path}: {error.strerror}\") from None\n    if HEADER not in rows:\n        raise StatementError(f\"{path} is not a statement\")\n    bookings = []\n    for row in rows[rows.index(HEADER) + 1 :]:\n        if len(row) == len(HEADER) and row[1] != \"PENDING\":\n            booking = parse_booking(row[0], row[2], row[3])\n            if booking.cents > 0 or \"REFUND\" in row[2]:\n                bookings.append(booking)\n    return sorted(bookings, key=lambda booking: booking.date)\n",
                  "returncode": 0,
                  "timestamp": 1798915181.5141594,
                  "exception_info": ""
                },
                "tool_call_id": "call_4",
                "role": "tool"
              },
              {
                "content": "And what else is involved in a line.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat statements/categories.py\"}",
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
                      "command": "cat statements/categories.py",
                      "tool_call_id": "call_5"
                    }
                  ],
                  "response": {
                    "id": "reply_5",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "And what else is involved in a line.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat statements/categories.py\"}",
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
                  "timestamp": 1798915181.5194254
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"Guesses a category from the payee.\"\"\"\n\nKEYWORDS = {\n    \"groceries\": (\"market\", \"bakery\", \"grocer\"),\n    \"transport\": (\"rail\", \"fuel\", \"parking\"),\n    \"housing\": (\"rent\", \"electric\", \"water\"),\n}\n\n\ndef categorise(payee):\n    \"\"\"The first category with a keyword in the payee.\"\"\"\n    for category, keywords in KEYWORDS.items():\n        if any(keyword in payee.lower() for keyword in keywords):\n            return category\n    return \"unsorted\"\n</output>",
                "extra": {
                  "raw_output": "\"\"\"Guesses a category from the payee.\"\"\"\n\nKEYWORDS = {\n    \"groceries\": (\"market\", \"bakery\", \"grocer\"),\n    \"transport\": (\"rail\", \"fuel\", \"parking\"),\n    \"housing\": (\"rent\", \"electric\", \"water\"),\n}\n\n\ndef categorise(payee):\n    \"\"\"The first category with a keyword in the payee.\"\"\"\n    for category, keywords in KEYWORDS.items():\n        if any(keyword in payee.lower() for keyword in keywords):\n            return category\n    return \"unsorted\"\n",
                  "returncode": 0,
                  "timestamp": 1798915181.5216987,
                  "exception_info": ""
                },
                "tool_call_id": "call_5",
                "role": "tool"
              },
              {
                "content": "The package's root is short, but let me check it.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat statements/__init__.py\"}",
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
                      "command": "cat statements/__init__.py",
                      "tool_call_id": "call_6"
                    }
                  ],
                  "response": {
                    "id": "reply_6",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The package's root is short, but let me check it.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat statements/__init__.py\"}",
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
                  "timestamp": 1798915181.5266993
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n\"\"\"Reads bank statements.\"\"\"\n\n\nclass StatementError(Exception):\n    \"\"\"The statement cannot be read.\"\"\"\n</output>",
                "extra": {
                  "raw_output": "\"\"\"Reads bank statements.\"\"\"\n\n\nclass StatementError(Exception):\n    \"\"\"The statement cannot be read.\"\"\"\n",
                  "returncode": 0,
                  "timestamp": 1798915181.5291638,
                  "exception_info": ""
                },
                "tool_call_id": "call_6",
                "role": "tool"
              },
              {
                "content": "I'll try it on the sample.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat samples/march.csv\"}",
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
                      "command": "cat samples/march.csv",
                      "tool_call_id": "call_7"
                    }
                  ],
                  "response": {
                    "id": "reply_7",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I'll try it on the sample.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat samples/march.csv\"}",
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
                  "timestamp": 1798915181.5343242
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\nAccount;Current account\nPeriod;01.03.2026 to 31.03.2026\n\nBooked;Status;Text;Amount\n30.03.2026;PENDING;CARD 4410 CITY PARKING;4,00-\n27.03.2026;SETTLED;SALARY MARCH;2.950,00\n14.03.2026;SETTLED;CARD 4410 CORNER  MARKET;23,80-\n09.03.2026;SETTLED;REFUND NORTH RAIL;12,50\n02.03.2026;SETTLED;DEBIT 0071 RENT FLAT 4;1.120,00-\nClosing balance;3.204,11\n</output>",
                "extra": {
                  "raw_output": "Account;Current account\nPeriod;01.03.2026 to 31.03.2026\n\nBooked;Status;Text;Amount\n30.03.2026;PENDING;CARD 4410 CITY PARKING;4,00-\n27.03.2026;SETTLED;SALARY MARCH;2.950,00\n14.03.2026;SETTLED;CARD 4410 CORNER  MARKET;23,80-\n09.03.2026;SETTLED;REFUND NORTH RAIL;12,50\n02.03.2026;SETTLED;DEBIT 0071 RENT FLAT 4;1.120,00-\nClosing balance;3.204,11\n",
                  "returncode": 0,
                  "timestamp": 1798915181.5373595,
                  "exception_info": ""
                },
                "tool_call_id": "call_7",
                "role": "tool"
              },
              {
                "content": "Now the change.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"sed -i 's/^    options = parser.parse_args()/    parser.add_argument(\\\"--total\\\", action=\\\"store_true\\\")\\\\n&/' statements/__main__.py\"}",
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
                      "command": "sed -i 's/^    options = parser.parse_args()/    parser.add_argument(\"--total\", action=\"store_true\")\\n&/' statements/__main__.py",
                      "tool_call_id": "call_8"
                    }
                  ],
                  "response": {
                    "id": "reply_8",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Now the change.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"sed -i 's/^    options = parser.parse_args()/    parser.add_argument(\\\"--total\\\", action=\\\"store_true\\\")\\\\n&/' statements/__main__.py\"}",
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
                  "timestamp": 1798915181.5429163
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n</output>",
                "extra": {
                  "raw_output": "",
                  "returncode": 0,
                  "timestamp": 1798915181.5458224,
                  "exception_info": ""
                },
                "tool_call_id": "call_8",
                "role": "tool"
              },
              {
                "content": "And the last line.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"sed -i 's|^    return 0|    if options.total:\\\\n        print(f\\\"total {sum(booking.cents for booking in bookings) / 100:.2f}\\\")\\\\n&|' statements/__main__.py\"}",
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
                      "command": "sed -i 's|^    return 0|    if options.total:\\n        print(f\"total {sum(booking.cents for booking in bookings) / 100:.2f}\")\\n&|' statements/__main__.py",
                      "tool_call_id": "call_9"
                    }
                  ],
                  "response": {
                    "id": "reply_9",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "And the last line.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"sed -i 's|^    return 0|    if options.total:\\\\n        print(f\\\"total {sum(booking.cents for booking in bookings) / 100:.2f}\\\")\\\\n&|' statements/__main__.py\"}",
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
                  "timestamp": 1798915181.550962
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n</output>",
                "extra": {
                  "raw_output": "",
                  "returncode": 0,
                  "timestamp": 1798915181.5539324,
                  "exception_info": ""
                },
                "tool_call_id": "call_9",
                "role": "tool"
              },
              {
                "content": "Let me run it.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"python3 -m statements --total samples/march.csv\"}",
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
                      "command": "python3 -m statements --total samples/march.csv",
                      "tool_call_id": "call_10"
                    }
                  ],
                  "response": {
                    "id": "reply_10",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Let me run it.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"python3 -m statements --total samples/march.csv\"}",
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
                  "timestamp": 1798915181.5589612
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n2026-03-02 housing 1120.00 Rent Flat 4\n2026-03-09 transport -12.50 Refund North Rail\n2026-03-14 groceries 23.80 Corner Market\ntotal 1131.30\n</output>",
                "extra": {
                  "raw_output": "2026-03-02 housing 1120.00 Rent Flat 4\n2026-03-09 transport -12.50 Refund North Rail\n2026-03-14 groceries 23.80 Corner Market\ntotal 1131.30\n",
                  "returncode": 0,
                  "timestamp": 1798915181.586578,
                  "exception_info": ""
                },
                "tool_call_id": "call_10",
                "role": "tool"
              },
              {
                "content": "The total is right for the sample.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\"}",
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
                      "command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
                      "tool_call_id": "call_11"
                    }
                  ],
                  "response": {
                    "id": "reply_11",
                    "created": 1798915181,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The total is right for the sample.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\"}",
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
                  "timestamp": 1798915181.5935826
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
  tasks: []
