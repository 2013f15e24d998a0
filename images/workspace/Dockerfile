# The default workspace. Build it from the repository root.
ARG BASE=ubuntu:24.04
FROM ${BASE}

# Every snapshot scans the whole filesystem, so manuals and translations are left out.
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates git python-is-python3 python3 python3-pip python3-venv tmux \
 && rm -f /usr/lib/python3*/EXTERNALLY-MANAGED \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /usr/share/info/* /usr/share/locale/* \
 && find /usr/share/doc /usr/share/man ! -type d ! -name copyright -delete \
 && find /usr/share/doc -type d -empty -delete

# Behind a TLS proxy, give its CA bundle as the build secret `ca`. It does not stay in the image.
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then export PIP_CERT=/run/secrets/ca; fi \
 && python3 -m pip install --no-cache-dir "pytest>=9,<10"

COPY operator/terminal_universe/runner/bundle.py /.tu/bundle.py
RUN python3 -I -B /.tu/bundle.py /.tu/runner && rm /.tu/bundle.py

WORKDIR /app
