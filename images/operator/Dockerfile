# The operator. Build it from the repository root.
ARG BASE=ubuntu:24.04
FROM ${BASE}

# tini is the first process, so that the children of workers and of git are reaped.
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git python3 python3-venv tini \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 65532 operator-tu \
 && useradd --uid 65532 --gid 65532 --no-log-init --home-dir /tmp operator-tu \
 && python3 -m venv /opt/tu
ENV PATH=/opt/tu/bin:$PATH PYTHONUNBUFFERED=1

# Behind a TLS proxy, give its CA bundle as the build secret `ca`. It does not stay in the image.
COPY pyproject.toml constraints.txt /src/
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then export PIP_CERT=/run/secrets/ca; fi \
 && python -c 'import sys, tomllib; p = tomllib.load(sys.stdin.buffer); \
print(*p["project"]["dependencies"], *p["build-system"]["requires"], sep="\n")' </src/pyproject.toml >/src/requirements.txt \
 && pip install --no-cache-dir --constraint /src/constraints.txt --requirement /src/requirements.txt

COPY operator/terminal_universe/runner/bundle.py /src/
RUN python -I -B /src/bundle.py /.tu/runner

COPY . /src/
RUN pip install --no-cache-dir --no-index --no-deps --no-build-isolation /src && rm -rf /src

USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["tini", "--", "tu"]
