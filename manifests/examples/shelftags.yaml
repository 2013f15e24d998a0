# A shelf-label tool in bash, and a request for a vendor's binary format. The trajectory shows enough files to pass
# the size filter, but never the manual that defines the format, so the judge should reject the workspace as
# insufficient.
#
# The project, the requests and the agent's replies are model-written. mini-swe-agent 2.4.6 really ran the tools and
# recorded this, with its replies served by a script. It ran with short prompt templates in place of its own, and its
# file is unchanged.
apiVersion: terminaluniverse.dev/v1alpha1
kind: Environment
metadata:
  name: shelftags
spec:
  source:
    trajectories:
      - inline: |
          {
            "info": {
              "model_stats": {
                "instance_cost": 0.0,
                "api_calls": 10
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
                  "cwd": "/srv/shelftags",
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
                "content": "Our new electronic shelf labels have arrived. Add `bin/shelftags export --format tx4`, which writes the binary upload file for their TX4 base station to stdout. The file header, the record layout, the character table and the checksum must match sections 3 to 5 of the maker's manual, vendor/tx4-upload-format.txt, byte for byte: the base station silently drops a file that is off by one bit. `--aisle` should work as it does for the other formats."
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
                    "created": 1798912267,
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
                  "timestamp": 1798912267.2524953
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n./README.md\n./bin/shelftags\n./data/prices.tsv\n./lib/format_csv.sh\n./lib/format_text.sh\n./lib/prices.sh\n./tests/run.sh\n</output>",
                "extra": {
                  "raw_output": "./README.md\n./bin/shelftags\n./data/prices.tsv\n./lib/format_csv.sh\n./lib/format_text.sh\n./lib/prices.sh\n./tests/run.sh\n",
                  "returncode": 0,
                  "timestamp": 1798912267.2618108,
                  "exception_info": ""
                },
                "tool_call_id": "call_1",
                "role": "tool"
              },
              {
                "content": "The listing has no vendor folder. The README may say why.",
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
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The listing has no vendor folder. The README may say why.",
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
                  "timestamp": 1798912267.2695885
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n# shelftags\n\nTurns the shop's price list into shelf labels. It needs only bash.\n\n    bin/shelftags check\n    bin/shelftags changes last-week.tsv\n    bin/shelftags export --format text\n    bin/shelftags export --format csv --aisle 2\n\nThe price list is `data/prices.tsv`, or the file in `$SHELFTAGS_PRICES`. Its columns are the article number\n(six digits), the aisle, the price in cents and the name.\n\nEach format is a file `lib/format_<name>.sh` that defines `emit_header` and `emit_label`.\n\nThe label maker's manuals are under a non-disclosure agreement. They go in `vendor/`, which is not checked in.\n\nRun the tests with `bash tests/run.sh`.\n</output>",
                "extra": {
                  "raw_output": "# shelftags\n\nTurns the shop's price list into shelf labels. It needs only bash.\n\n    bin/shelftags check\n    bin/shelftags changes last-week.tsv\n    bin/shelftags export --format text\n    bin/shelftags export --format csv --aisle 2\n\nThe price list is `data/prices.tsv`, or the file in `$SHELFTAGS_PRICES`. Its columns are the article number\n(six digits), the aisle, the price in cents and the name.\n\nEach format is a file `lib/format_<name>.sh` that defines `emit_header` and `emit_label`.\n\nThe label maker's manuals are under a non-disclosure agreement. They go in `vendor/`, which is not checked in.\n\nRun the tests with `bash tests/run.sh`.\n",
                  "returncode": 0,
                  "timestamp": 1798912267.2724373,
                  "exception_info": ""
                },
                "tool_call_id": "call_2",
                "role": "tool"
              },
              {
                "content": "Let me see how a format is plugged in.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat bin/shelftags\"}",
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
                      "command": "cat bin/shelftags",
                      "tool_call_id": "call_3"
                    }
                  ],
                  "response": {
                    "id": "reply_3",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Let me see how a format is plugged in.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat bin/shelftags\"}",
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
                  "timestamp": 1798912267.2772377
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n#!/bin/bash\nset -euo pipefail\n\nroot=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\" && pwd)\nprices=${SHELFTAGS_PRICES:-$root/data/prices.tsv}\nsource \"$root/lib/prices.sh\"\n\nexport_labels() {\n    local format=text only_aisle=\n    while (($#)); do\n        case $1 in\n            --format) format=${2:?--format needs a name} ;;\n            --aisle) only_aisle=${2:?--aisle needs a number} ;;\n            *) fail \"unknown option $1\" ;;\n        esac\n        shift 2\n    done\n    [[ $format =~ ^[a-z0-9]+$ && -f $root/lib/format_$format.sh ]] || fail \"unknown format $format\"\n    source \"$root/lib/format_$format.sh\"\n\n    check_prices \"$prices\" >/dev/null\n    emit_header\n    local article aisle cents name\n    while IFS=$'\\t' read -r article aisle cents name; do\n        if [[ -z $only_aisle || $aisle == \"$only_aisle\" ]]; then\n            emit_label \"$article\" \"$aisle\" \"$cents\" \"$name\"\n        fi\n    done <\"$prices\"\n}\n\ncase ${1:-} in\n    check) check_prices \"$prices\" ;;\n    changes) changed_prices \"${2:?changes needs the old price list}\" \"$prices\" ;;\n    export) export_labels \"${@:2}\" ;;\n    *) fail \"usage: shelftags check | changes OLD | export [--format NAME] [--aisle N]\" ;;\nesac\n</output>",
                "extra": {
                  "raw_output": "#!/bin/bash\nset -euo pipefail\n\nroot=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\" && pwd)\nprices=${SHELFTAGS_PRICES:-$root/data/prices.tsv}\nsource \"$root/lib/prices.sh\"\n\nexport_labels() {\n    local format=text only_aisle=\n    while (($#)); do\n        case $1 in\n            --format) format=${2:?--format needs a name} ;;\n            --aisle) only_aisle=${2:?--aisle needs a number} ;;\n            *) fail \"unknown option $1\" ;;\n        esac\n        shift 2\n    done\n    [[ $format =~ ^[a-z0-9]+$ && -f $root/lib/format_$format.sh ]] || fail \"unknown format $format\"\n    source \"$root/lib/format_$format.sh\"\n\n    check_prices \"$prices\" >/dev/null\n    emit_header\n    local article aisle cents name\n    while IFS=$'\\t' read -r article aisle cents name; do\n        if [[ -z $only_aisle || $aisle == \"$only_aisle\" ]]; then\n            emit_label \"$article\" \"$aisle\" \"$cents\" \"$name\"\n        fi\n    done <\"$prices\"\n}\n\ncase ${1:-} in\n    check) check_prices \"$prices\" ;;\n    changes) changed_prices \"${2:?changes needs the old price list}\" \"$prices\" ;;\n    export) export_labels \"${@:2}\" ;;\n    *) fail \"usage: shelftags check | changes OLD | export [--format NAME] [--aisle N]\" ;;\nesac\n",
                  "returncode": 0,
                  "timestamp": 1798912267.2801595,
                  "exception_info": ""
                },
                "tool_call_id": "call_3",
                "role": "tool"
              },
              {
                "content": "And what the shared helpers guarantee about each row.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat lib/prices.sh\"}",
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
                      "command": "cat lib/prices.sh",
                      "tool_call_id": "call_4"
                    }
                  ],
                  "response": {
                    "id": "reply_4",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "And what the shared helpers guarantee about each row.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat lib/prices.sh\"}",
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
                  "timestamp": 1798912267.2847507
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n# Checks and formats the price list.\n\nfail() {\n    echo \"shelftags: $*\" >&2\n    exit 2\n}\n\n# format_price CENTS\nformat_price() {\n    printf '%d.%02d' $(($1 / 100)) $(($1 % 100))\n}\n\n# check_prices FILE: prints the number of articles, or stops at the first bad line.\ncheck_prices() {\n    [[ -r $1 ]] || fail \"cannot read $1\"\n    local -A seen=()\n    local line=0 article aisle cents name\n    while IFS=$'\\t' read -r article aisle cents name; do\n        line=$((line + 1))\n        [[ $article =~ ^[0-9]{6}$ ]] || fail \"line $line: bad article number\"\n        [[ -z ${seen[$article]:-} ]] || fail \"line $line: article $article is repeated\"\n        [[ $aisle =~ ^[1-9][0-9]?$ ]] || fail \"line $line: bad aisle\"\n        [[ $cents =~ ^[1-9][0-9]*$ ]] || fail \"line $line: bad price\"\n        [[ -n $name ]] || fail \"line $line: no name\"\n        seen[$article]=1\n    done <\"$1\"\n    echo \"$line articles\"\n}\n\n# changed_prices OLD NEW: prints the articles whose labels must be replaced.\nchanged_prices() {\n    check_prices \"$1\" >/dev/null\n    check_prices \"$2\" >/dev/null\n    local -A before=()\n    local article aisle cents name\n    while IFS=$'\\t' read -r article aisle cents name; do\n        before[$article]=$cents\n    done <\"$1\"\n    while IFS=$'\\t' read -r article aisle cents name; do\n        if [[ ${before[$article]:-} != \"$cents\" ]]; then\n            echo \"$article $(format_price \"$cents\") $name\"\n        fi\n    done <\"$2\"\n}\n</output>",
                "extra": {
                  "raw_output": "# Checks and formats the price list.\n\nfail() {\n    echo \"shelftags: $*\" >&2\n    exit 2\n}\n\n# format_price CENTS\nformat_price() {\n    printf '%d.%02d' $(($1 / 100)) $(($1 % 100))\n}\n\n# check_prices FILE: prints the number of articles, or stops at the first bad line.\ncheck_prices() {\n    [[ -r $1 ]] || fail \"cannot read $1\"\n    local -A seen=()\n    local line=0 article aisle cents name\n    while IFS=$'\\t' read -r article aisle cents name; do\n        line=$((line + 1))\n        [[ $article =~ ^[0-9]{6}$ ]] || fail \"line $line: bad article number\"\n        [[ -z ${seen[$article]:-} ]] || fail \"line $line: article $article is repeated\"\n        [[ $aisle =~ ^[1-9][0-9]?$ ]] || fail \"line $line: bad aisle\"\n        [[ $cents =~ ^[1-9][0-9]*$ ]] || fail \"line $line: bad price\"\n        [[ -n $name ]] || fail \"line $line: no name\"\n        seen[$article]=1\n    done <\"$1\"\n    echo \"$line articles\"\n}\n\n# changed_prices OLD NEW: prints the articles whose labels must be replaced.\nchanged_prices() {\n    check_prices \"$1\" >/dev/null\n    check_prices \"$2\" >/dev/null\n    local -A before=()\n    local article aisle cents name\n    while IFS=$'\\t' read -r article aisle cents name; do\n        before[$article]=$cents\n    done <\"$1\"\n    while IFS=$'\\t' read -r article aisle cents name; do\n        if [[ ${before[$article]:-} != \"$cents\" ]]; then\n            echo \"$article $(format_price \"$cents\") $name\"\n        fi\n    done <\"$2\"\n}\n",
                  "returncode": 0,
                  "timestamp": 1798912267.2873073,
                  "exception_info": ""
                },
                "tool_call_id": "call_4",
                "role": "tool"
              },
              {
                "content": "The existing formats show the interface.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat lib/format_csv.sh\"}",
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
                      "command": "cat lib/format_csv.sh",
                      "tool_call_id": "call_5"
                    }
                  ],
                  "response": {
                    "id": "reply_5",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The existing formats show the interface.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat lib/format_csv.sh\"}",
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
                  "timestamp": 1798912267.2920272
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n# For the till's import screen.\n\nemit_header() {\n    echo \"article,aisle,price,name\"\n}\n\n# emit_label ARTICLE AISLE CENTS NAME\nemit_label() {\n    local name=$4\n    if [[ $name == *[,\\\"]* ]]; then\n        name=\\\"${name//\\\"/\\\"\\\"}\\\"\n    fi\n    echo \"$1,$2,$(format_price \"$3\"),$name\"\n}\n</output>",
                "extra": {
                  "raw_output": "# For the till's import screen.\n\nemit_header() {\n    echo \"article,aisle,price,name\"\n}\n\n# emit_label ARTICLE AISLE CENTS NAME\nemit_label() {\n    local name=$4\n    if [[ $name == *[,\\\"]* ]]; then\n        name=\\\"${name//\\\"/\\\"\\\"}\\\"\n    fi\n    echo \"$1,$2,$(format_price \"$3\"),$name\"\n}\n",
                  "returncode": 0,
                  "timestamp": 1798912267.2946541,
                  "exception_info": ""
                },
                "tool_call_id": "call_5",
                "role": "tool"
              },
              {
                "content": "Now the text format.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat lib/format_text.sh\"}",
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
                      "command": "cat lib/format_text.sh",
                      "tool_call_id": "call_6"
                    }
                  ],
                  "response": {
                    "id": "reply_6",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Now the text format.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat lib/format_text.sh\"}",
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
                  "timestamp": 1798912267.2989552
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n# Paper labels, 28 columns wide, for the office printer.\n\nrule=+--------------------------+\n\nemit_header() {\n    echo \"$rule\"\n}\n\n# emit_label ARTICLE AISLE CENTS NAME\nemit_label() {\n    printf '| %-24.24s |\\n' \"$4\"\n    printf '| %s  A%-2s %12s |\\n' \"$1\" \"$2\" \"$(format_price \"$3\")\"\n    echo \"$rule\"\n}\n</output>",
                "extra": {
                  "raw_output": "# Paper labels, 28 columns wide, for the office printer.\n\nrule=+--------------------------+\n\nemit_header() {\n    echo \"$rule\"\n}\n\n# emit_label ARTICLE AISLE CENTS NAME\nemit_label() {\n    printf '| %-24.24s |\\n' \"$4\"\n    printf '| %s  A%-2s %12s |\\n' \"$1\" \"$2\" \"$(format_price \"$3\")\"\n    echo \"$rule\"\n}\n",
                  "returncode": 0,
                  "timestamp": 1798912267.3014977,
                  "exception_info": ""
                },
                "tool_call_id": "call_6",
                "role": "tool"
              },
              {
                "content": "The tests might hold a sample of the binary format.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat tests/run.sh\"}",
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
                      "command": "cat tests/run.sh",
                      "tool_call_id": "call_7"
                    }
                  ],
                  "response": {
                    "id": "reply_7",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "The tests might hold a sample of the binary format.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat tests/run.sh\"}",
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
                  "timestamp": 1798912267.3056011
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n#!/bin/bash\ncd \"$(dirname \"$0\")/..\" || exit\nfailures=0\n\n# expect NAME EXPECTED COMMAND...\nexpect() {\n    local actual\n    actual=$(\"${@:3}\" 2>&1)\n    if [[ $actual == \"$2\" ]]; then\n        echo \"ok: $1\"\n    else\n        echo \"FAILED: $1: got $actual\"\n        failures=$((failures + 1))\n    fi\n}\n\nexpect \"the price list is valid\" \"6 articles\" bin/shelftags check\nexpect \"csv quotes commas\" 'article,aisle,price,name\n204410,2,10.99,Olive oil 750 ml\n204466,2,0.95,\"Tomatoes, chopped\"' bin/shelftags export --format csv --aisle 2\nexpect \"an unchanged list needs no labels\" \"\" bin/shelftags changes data/prices.tsv\nexpect \"an unknown format is refused\" \"shelftags: unknown format pdf\" bin/shelftags export --format pdf\n\n((failures == 0))\n</output>",
                "extra": {
                  "raw_output": "#!/bin/bash\ncd \"$(dirname \"$0\")/..\" || exit\nfailures=0\n\n# expect NAME EXPECTED COMMAND...\nexpect() {\n    local actual\n    actual=$(\"${@:3}\" 2>&1)\n    if [[ $actual == \"$2\" ]]; then\n        echo \"ok: $1\"\n    else\n        echo \"FAILED: $1: got $actual\"\n        failures=$((failures + 1))\n    fi\n}\n\nexpect \"the price list is valid\" \"6 articles\" bin/shelftags check\nexpect \"csv quotes commas\" 'article,aisle,price,name\n204410,2,10.99,Olive oil 750 ml\n204466,2,0.95,\"Tomatoes, chopped\"' bin/shelftags export --format csv --aisle 2\nexpect \"an unchanged list needs no labels\" \"\" bin/shelftags changes data/prices.tsv\nexpect \"an unknown format is refused\" \"shelftags: unknown format pdf\" bin/shelftags export --format pdf\n\n((failures == 0))\n",
                  "returncode": 0,
                  "timestamp": 1798912267.3080544,
                  "exception_info": ""
                },
                "tool_call_id": "call_7",
                "role": "tool"
              },
              {
                "content": "They don't. The data might carry fields meant for the labels.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"cat data/prices.tsv\"}",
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
                      "command": "cat data/prices.tsv",
                      "tool_call_id": "call_8"
                    }
                  ],
                  "response": {
                    "id": "reply_8",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "They don't. The data might carry fields meant for the labels.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"cat data/prices.tsv\"}",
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
                  "timestamp": 1798912267.3128743
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\n100231\t1\t249\tRolled oats 500 g\n100587\t1\t189\tPlain flour 1 kg\n204410\t2\t1099\tOlive oil 750 ml\n204466\t2\t95\tTomatoes, chopped\n310072\t3\t459\tGreen tea, 40 bags\n310118\t3\t725\tGround coffee 250 g\n</output>",
                "extra": {
                  "raw_output": "100231\t1\t249\tRolled oats 500 g\n100587\t1\t189\tPlain flour 1 kg\n204410\t2\t1099\tOlive oil 750 ml\n204466\t2\t95\tTomatoes, chopped\n310072\t3\t459\tGreen tea, 40 bags\n310118\t3\t725\tGround coffee 250 g\n",
                  "returncode": 0,
                  "timestamp": 1798912267.3153825,
                  "exception_info": ""
                },
                "tool_call_id": "call_8",
                "role": "tool"
              },
              {
                "content": "Nothing there either. I'll look for a copy of the manual, or a sample upload file, elsewhere.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"find /srv /home -iname '*tx4*'; grep -rli tx4 . || echo 'no mention of tx4'\"}",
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
                      "command": "find /srv /home -iname '*tx4*'; grep -rli tx4 . || echo 'no mention of tx4'",
                      "tool_call_id": "call_9"
                    }
                  ],
                  "response": {
                    "id": "reply_9",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "Nothing there either. I'll look for a copy of the manual, or a sample upload file, elsewhere.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"find /srv /home -iname '*tx4*'; grep -rli tx4 . || echo 'no mention of tx4'\"}",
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
                  "timestamp": 1798912267.319508
                }
              },
              {
                "content": "<returncode>0</returncode>\n<output>\nno mention of tx4\n</output>",
                "extra": {
                  "raw_output": "no mention of tx4\n",
                  "returncode": 0,
                  "timestamp": 1798912267.3236306,
                  "exception_info": ""
                },
                "tool_call_id": "call_9",
                "role": "tool"
              },
              {
                "content": "I can't write this format yet, and have changed nothing. vendor/tx4-upload-format.txt is not in this checkout, and nothing else here describes the header, the records, the character table or the checksum. A guess would give files that the base station drops silently. Once the manual is in vendor/, the format can go in lib/format_tx4.sh.",
                "role": "assistant",
                "tool_calls": [
                  {
                    "function": {
                      "arguments": "{\"command\": \"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\"}",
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
                      "command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
                      "tool_call_id": "call_10"
                    }
                  ],
                  "response": {
                    "id": "reply_10",
                    "created": 1798912267,
                    "model": "scripted",
                    "object": "chat.completion",
                    "choices": [
                      {
                        "finish_reason": "tool_calls",
                        "index": 0,
                        "message": {
                          "content": "I can't write this format yet, and have changed nothing. vendor/tx4-upload-format.txt is not in this checkout, and nothing else here describes the header, the records, the character table or the checksum. A guess would give files that the base station drops silently. Once the manual is in vendor/, the format can go in lib/format_tx4.sh.",
                          "role": "assistant",
                          "tool_calls": [
                            {
                              "function": {
                                "arguments": "{\"command\": \"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\"}",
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
                  "timestamp": 1798912267.327694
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
