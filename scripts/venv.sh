#!/usr/bin/env bash
# Makes .venv if there is none, and installs the project into it at the pinned versions: venv.sh '.[dev]'
set -euo pipefail
cd "$(dirname "$0")/.."

python() {
  for candidate in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' &>/dev/null; then echo "$candidate" && return; fi
  done
  echo "Python 3.11 or newer is needed. Install it, or name it: make PYTHON=/path/to/python" >&2
  exit 1
}

if [[ ! -x .venv/bin/pip ]]; then
  python=$(python)
  # Debian and Ubuntu ship Python without the part that makes virtual environments.
  "$python" -c 'import ensurepip' &>/dev/null ||
    scripts/apt-install.sh "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
  "$python" -m venv .venv
fi
echo "Installing the project into .venv"
# Most modules of the dependencies are never imported, so compiling them all would be wasted time.
.venv/bin/pip install -qq --disable-pip-version-check --no-compile --constraint constraints.txt --editable "$1"
