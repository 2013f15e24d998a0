"""Time and memory of finding neighbours among synthetic profiles, without the model's calls."""

import argparse
import itertools
import json
import random
import resource
import time

from terminal_universe.stages.neighbours import candidate_pairs

VOCABULARY = 30_000
WORDS = 80

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("profiles", type=int, nargs="?", default=40_000)
count = parser.parse_args().profiles

# Zipf's law, and a single language, which is the worst case.
draw, words = random.Random(0), [f"word{rank}" for rank in range(VOCABULARY)]
weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
texts = [" ".join(draw.choices(words, cum_weights=weights, k=WORDS)) for _ in range(count)]

started = time.monotonic()
pairs = candidate_pairs(["Python"] * count, texts, 5)
seconds, peak_mib = time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(json.dumps({"profiles": count, "candidates": len(pairs), "seconds": round(seconds, 1), "peak_mib": peak_mib}))
