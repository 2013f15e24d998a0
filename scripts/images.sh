#!/usr/bin/env bash
# Builds the operator and workspace images, and with the argument `push` pushes them too.
#
#   REGISTRY   host and path that the images' names begin with (needed to push)
#   TAG        default: the project's version
#   BASE       default: ubuntu:24.04
#   CA_BUNDLE  a PEM file to trust while building, behind a TLS proxy (default: $SSL_CERT_FILE)
#   BUILDER    docker, podman or buildah (default: the first that answers)
set -euo pipefail

fail() {
  echo "$1" >&2
  exit 1
}

builder() {
  for candidate in ${BUILDER:-docker podman buildah}; do
    if "$candidate" info &>/dev/null; then echo "$candidate" && return; fi
  done
  fail "No image builder answers. Tried: ${BUILDER:-docker, podman and buildah}."
}

push=${1:-}
[[ ! $push || ${REGISTRY:-} ]] || fail "Say where to push: make push REGISTRY=HOST/PATH"
root=$(readlink -f "$(dirname "$0")/..")
builder=$(builder)
prefix=${REGISTRY:+${REGISTRY%/}/}terminal-universe
tag=${TAG:-$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/pyproject.toml")}
bundle=${CA_BUNDLE:-${SSL_CERT_FILE:-}}

options=()
[[ ! ${BASE:-} ]] || options+=(--build-arg "BASE=$BASE")
[[ ! $bundle ]] || options+=(--secret "id=ca,src=$bundle")
[[ $builder == docker ]] || options+=(--layers)

for image in operator workspace; do
  "$builder" build ${options[@]+"${options[@]}"} --file "$root/images/$image/Dockerfile" --tag "$prefix-$image:$tag" "$root"
  [[ ! $push ]] || "$builder" push "$prefix-$image:$tag"
done

echo
echo "Helm values for these images:"
echo "  --set-string image.repository=$prefix-operator,image.tag=$tag,workspaceImage=$prefix-workspace:$tag"
