#!/usr/bin/env bash
# Installs Debian packages where that needs no password, and otherwise says what to install.
set -euo pipefail

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo -n "${as_root[@]}")
if ! type apt-get &>/dev/null || ! "${as_root[@]}" true &>/dev/null; then
  echo "Please install with your package manager: $*" >&2
  exit 1
fi

echo "Installing with apt: $*"
# One unreachable source makes the update fail, though the packages may come from another.
"${as_root[@]}" apt-get update -qq || true
"${as_root[@]}" apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >/dev/null
