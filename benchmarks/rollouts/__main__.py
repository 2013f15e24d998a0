"""Verified rollouts a minute: ours, Harbor's and the platform's limit, one after another on one cluster."""

import argparse
import json
import sys

from benchmarks.rollouts import harbor, limit, ours
from tests.support.cluster import connect
from tests.support.images import Images
from tests.support.installed import eventually

CONTESTANTS = {"ours": ours, "harbor": harbor, "limit": limit}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rollouts", type=int, default=48)
parser.add_argument("--concurrency", type=int, default=16)
parser.add_argument("--only", action="append", choices=CONTESTANTS)
arguments = parser.parse_args()

rates = {}
with connect() as cluster:
    images = Images(cluster)
    for name in arguments.only or CONTESTANTS:
        eventually(lambda: "Terminating" not in cluster.kubectl("get", "namespaces"), 300)
        result = CONTESTANTS[name].measure(cluster, images, arguments.rollouts, arguments.concurrency)
        print(name, {key: round(value, 1) for key, value in result.items()}, file=sys.stderr)
        rates[name] = round(60 * result["passed"] / result["seconds"], 1)
print(json.dumps(rates))
