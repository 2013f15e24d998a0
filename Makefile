BIN := .venv/bin

.PHONY: run test lint test-peers bench-rollouts generate lock images push sandbox

# The bundled examples through every stage, with recorded model replies: no key and no cluster.
# Where bubblewrap works it goes first, since it has no image to fetch or build.
run: .venv/installed sandbox
	$(BIN)/tu run manifests/examples --playback manifests/recordings --out out \
	  $$(bwrap --unshare-all --ro-bind / / true 2>/dev/null && echo --sandbox bubblewrap)

test: lint sandbox
	$(BIN)/python -m pytest --ignore tests/peers --numprocesses 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict operator scripts/*.py
	$(BIN)/lint-imports

test-peers: .venv/installed-dev sandbox
	$(BIN)/python -m pytest tests/peers

# Verified rollouts a minute on the test cluster, beside Harbor's and the platform's limit. Harbor needs Python 3.12.
bench-rollouts: .venv/installed-dev
	$(BIN)/python -m benchmarks.rollouts

generate: .venv/installed
	$(BIN)/python -m scripts.generate

# Pins what pyproject.toml newly asks for. `make lock LOCK=--upgrade` moves every pin.
lock: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 --no-annotate \
	  --custom-compile-command "make lock" --output-file constraints.txt $(LOCK)

# scripts/images.sh lists the variables that these two take.
images:
	@scripts/images.sh

push:
	@scripts/images.sh push

sandbox:
	@command -v bwrap >/dev/null || scripts/apt-install.sh bubblewrap slirp4netns \
	  || docker info >/dev/null 2>&1 || podman info >/dev/null 2>&1 \
	  || { echo "Commands that a model wrote need a sandbox: bubblewrap, Docker or Podman." >&2; exit 1; }

.venv/installed: pyproject.toml constraints.txt
	@scripts/venv.sh .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	@scripts/venv.sh '.[dev]'
	@touch $@ .venv/installed
